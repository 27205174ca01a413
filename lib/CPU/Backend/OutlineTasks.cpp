//===- OutlineTasks.cpp - A function for each parallel loop ---------------===//

#include "Builder/Index.h"
#include "CPU/Backend/Buffers.h"
#include "CPU/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_OUTLINETASKSPASS
#include "CPU/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops;

namespace {
/// The outermost dimension of a loop, cut into at least one equal share.
struct Shares {
  Shares(ImplicitLocOpBuilder &b, scf::ParallelOp loop, int64_t threads)
      : lower(b, loop.getLowerBound().front()), step(b, loop.getStep().front()),
        trips((Index(b, loop.getUpperBound().front()) - lower)
                  .max(0)
                  .ceilDiv(step)),
        count(trips.min(threads).max(1)) {}

  Index getStart(Index share) const {
    return lower + trips * share / count * step;
  }

  Index lower, step, trips, count;
};
} // namespace

static void keepShare(scf::ParallelOp loop, Value number, int64_t threads) {
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  Shares shares(b, loop, threads);
  Index share(b, number);
  loop.getLowerBoundMutable()[0].set(shares.getStart(share).get(b));
  loop.getUpperBoundMutable()[0].set(shares.getStart(share + 1).get(b));
}

namespace {
struct OutlineTasksPass : cpu::impl::OutlineTasksPassBase<OutlineTasksPass> {
  using Base::Base;

  void runOnOperation() override {
    SmallVector<scf::ParallelOp> loops;
    getOperation().walk<WalkOrder::PreOrder>([&](scf::ParallelOp loop) {
      if (loop.getNumResults() != 0)
        return WalkResult::advance();
      loops.push_back(loop);
      return WalkResult::skip();
    });

    SymbolTable symbols(getOperation());
    for (auto [number, loop] : llvm::enumerate(loops)) {
      ImplicitLocOpBuilder b(loop.getLoc(), loop);
      SmallVector<Value> arguments = {Shares(b, loop, threads).count.get(b)};
      func::FuncOp task = cpu::cloneIntoFunction(loop, arguments);
      task.setName((cpu::taskFunctionPrefix + Twine(number)).str());
      std::ignore = task.insertArgument(0, b.getIndexType(), {}, b.getLoc());
      keepShare(*task.getOps<scf::ParallelOp>().begin(), task.getArgument(0),
                threads);
      symbols.insert(task);
      func::CallOp::create(b, task, arguments);
      loop.erase();
    }
  }
};
} // namespace
