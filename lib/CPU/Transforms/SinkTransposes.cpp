//===- SinkTransposes.cpp - Staying channels-last -------------------------===//

#include "Transforms/Layout/SinkTransposes.h"
#include "CPU/Passes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_SINKTRANSPOSESPASS
#include "CPU/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops;

namespace {
struct SinkTransposes : cpu::impl::SinkTransposesPassBase<SinkTransposes> {
  void runOnOperation() override {
    // In program order, so that each op is visited once. New ops are not.
    SmallVector<Operation *> ops;
    getOperation().walk<WalkOrder::PreOrder>(
        [&](Operation *op) { ops.push_back(op); });
    llvm::for_each(ops, sinkTransposesThrough);
  }
};
} // namespace
