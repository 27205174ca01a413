//===- GenerateLoops.cpp - Ops on buffers to vector code ------------------===//

#include "CPU/Kernels/Algorithms.h"
#include "CPU/Kernels/Attention/Attention.h"
#include "CPU/Passes.h"
#include "CPU/Vectorization/Vectorize.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_GENERATELOOPSPASS
#include "CPU/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops::cpu;

namespace {
struct GenerateLoops
    : quant_ops::cpu::impl::GenerateLoopsPassBase<GenerateLoops> {
  using Base::Base;

  void runOnOperation() override {
    const Target *linalgTarget = Target::lookup(
        target, [&] { return emitError(getOperation().getLoc()); });
    if (!linalgTarget)
      return signalPassFailure();
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      auto kernel = dyn_cast<KernelOp>(op);
      auto attention = dyn_cast<AttentionOp>(op);
      auto structured = dyn_cast<linalg::LinalgOp>(op);
      if (op->getNumResults() ||
          !(kernel || attention || (structured && canVectorize(structured))))
        return WalkResult::advance();

      VectorBuilder b(op, kernel      ? kernel.getTarget()
                          : attention ? attention.getTarget()
                                      : *linalgTarget);
      // The region keeps a layer together, to be outlined and timed as one op.
      auto layer = scf::ExecuteRegionOp::create(b, TypeRange());
      layer.setNoInline(true);
      b.createBlock(&layer.getRegion());
      if (kernel)
        emitKernel(b, kernel);
      else if (attention)
        emitAttention(b, attention);
      else
        vectorize(b, structured, std::max<unsigned>(threads, 1));
      scf::YieldOp::create(b);
      op->erase();
      return WalkResult::skip();
    });
  }
};
} // namespace
