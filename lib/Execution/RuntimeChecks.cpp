//===- RuntimeChecks.cpp - Asserting what the verifier cannot see ---------===//

#include "Execution/Entry.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/RuntimeVerifiableOpInterface.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;

static bool needsCheck(Operation *op) {
  if (op->getName().getDialectNamespace() == "quant_ops")
    return true;
  if (op->getParentOfType<linalg::LinalgOp>() ||
      isa<tensor::GenerateOp, tensor::PadOp>(op->getParentOp()))
    return false;
  // The verifier has checked everything else.
  return llvm::any_of(op->getOperandTypes(), [](Type type) {
    auto shaped = dyn_cast<ShapedType>(type);
    return type.isIndex() || (shaped && !shaped.hasStaticShape());
  });
}

static std::string describeFailure(Operation *op, StringRef rule) {
  return llvm::formatv("{0}: '{1}' {2}", describeLocation(op->getLoc()),
                       op->getName(), rule);
}

/// Upstream has no check for arith and math ops on tensors.
static void checkElementwise(Operation *op) {
  auto tensors = llvm::filter_to_vector(op->getOperands(), [](Value operand) {
    return isa<RankedTensorType>(operand.getType());
  });
  if (tensors.size() < 2)
    return;
  ImplicitLocOpBuilder b(op->getLoc(), op);
  int64_t rank = cast<ShapedType>(tensors.front().getType()).getRank();
  for (Value other : llvm::drop_begin(tensors)) {
    for (int64_t axis = 0; axis < rank; ++axis) {
      Value same =
          arith::CmpIOp::create(b, arith::CmpIPredicate::eq,
                                tensor::DimOp::create(b, tensors.front(), axis),
                                tensor::DimOp::create(b, other, axis));
      cf::AssertOp::create(
          b, same,
          describeFailure(op, "needs operands of one size in dimension " +
                                  std::to_string(axis)));
    }
  }
}

void quant_ops::insertRuntimeChecks(ModuleOp module) {
  module.getContext()
      ->loadDialect<affine::AffineDialect, arith::ArithDialect,
                    cf::ControlFlowDialect, scf::SCFDialect,
                    tensor::TensorDialect>();
  SmallVector<Operation *> ops;
  module.getBodyRegion().walk([&](Operation *op) {
    if (needsCheck(op))
      ops.push_back(op);
  });
  for (Operation *op : ops) {
    OpBuilder b(op);
    if (auto verifiable = dyn_cast<RuntimeVerifiableOpInterface>(op))
      verifiable.generateRuntimeVerification(b, op->getLoc(), describeFailure);
    else if (op->hasTrait<OpTrait::Elementwise>())
      checkElementwise(op);
  }
}

std::optional<std::string> quant_ops::findCertainFailure(ModuleOp module) {
  for (auto assertion : getEntry(module).front().getOps<cf::AssertOp>())
    if (matchPattern(assertion.getArg(), m_Zero()))
      return assertion.getMsg().str();
  return std::nullopt;
}
