//===- WarnOfFloats.cpp - What --integer-only leaves in floats ------------===//

#include "Analysis/Elements.h"
#include "Dialect/Shapes.h"
#include "Runtime/Entry.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "quant-ops/Dialect/QuantOps.h"

using namespace mlir;
using namespace mlir::quant_ops;

static bool isFloatArithmetic(Operation *op) {

  bool computes =
      isa<ProductOpInterface, linalg::SoftmaxOp>(op) ||
      (isa_and_nonnull<arith::ArithDialect, math::MathDialect>(
           op->getDialect()) &&
       !isa<arith::ConstantOp, arith::BitcastOp, arith::SelectOp>(op));
  return computes && (llvm::any_of(op->getOperandTypes(), hasFloats) ||
                      llvm::any_of(op->getResultTypes(), hasFloats));
}

namespace {
struct WarnOfFloatsPass
    : PassWrapper<WarnOfFloatsPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(WarnOfFloatsPass)

  void runOnOperation() override {
    markAllAnalysesPreserved();
    SmallVector<Operation *> left;
    for (auto function : getOperation().getOps<func::FuncOp>())
      llvm::copy_if(
          getVaryingOps(function), std::back_inserter(left),
          [](Operation *op) { return containsOp(op, isFloatArithmetic); });
    if (left.empty())
      return;
    emitWarning(left.front()->getLoc())
        << "--integer-only leaves float arithmetic in " << left.size()
        << (left.size() == 1 ? " op" : " ops")
        << ", starting here; it converts only what lies between a dequantize "
           "and a quantize";
  }
};
} // namespace

std::unique_ptr<Pass> quant_ops::createWarnOfFloatsPass() {
  return std::make_unique<WarnOfFloatsPass>();
}
