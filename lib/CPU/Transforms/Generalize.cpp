//===- Generalize.cpp - Named ops to generics -----------------------------===//

#include "CPU/Passes.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_GENERALIZEPASS
#include "CPU/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;

namespace {
struct Generalize : quant_ops::cpu::impl::GeneralizePassBase<Generalize> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](linalg::SoftmaxOp op) {
      if (!op.hasPureTensorSemantics())
        return;
      FailureOr<SmallVector<Value>> results = op.decomposeOperation(rewriter);
      if (succeeded(results))
        rewriter.replaceOp(op, *results);
    });
    getOperation().walk([&](linalg::LinalgOp op) {
      rewriter.setInsertionPoint(op);
      if (!isa<linalg::GenericOp, linalg::FillOp>(op))
        (void)linalg::generalizeNamedOp(rewriter, op);
    });
  }
};
} // namespace
