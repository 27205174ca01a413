//===- LinalgToQuantOps.cpp - Recognize quantization in linalg ------------===//

#include "Conversion/LinalgToQuantOps/Raising.h"
#include "quant-ops/Conversion/Passes.h"

namespace mlir::quant_ops {
#define GEN_PASS_DEF_CONVERTLINALGTOQUANTOPSPASS
#include "quant-ops/Conversion/Passes.h.inc"
} // namespace mlir::quant_ops

using namespace mlir;
using namespace mlir::quant_ops;

static void raiseElementwise(Sweep &sweep, Operation *op) {
  if (op->getNumResults() != 1)
    return;
  auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  if (!type || type.getEncoding())
    return;
  Element result = Element::of(op->getResult(0));
  if (!result.getOp() || !op->isAncestor(result.getOp()) ||
      !isMemoryEffectFree(op))
    return;
  ImplicitLocOpBuilder b = sweep.at(op->getLoc());
  Value raised = raiseQuantize(b, result);
  if (raised || (raised = raiseDequantize(b, result)))
    sweep.replace(op, raised);
}

namespace {
struct ConvertLinalgToQuantOps
    : quant_ops::impl::ConvertLinalgToQuantOpsPassBase<
          ConvertLinalgToQuantOps> {
  void getDependentDialects(DialectRegistry &registry) const override {
    addRewriteDependencies(registry);
  }

  void runOnOperation() override {
    Sweep sweep(getOperation());
    sweep.forEach([&](Operation *op) { raiseElementwise(sweep, op); });
    sweep.forEach<linalg::LinalgOp>(
        [&](linalg::LinalgOp op) { raiseProduct(sweep, op); });
  }
};
} // namespace
