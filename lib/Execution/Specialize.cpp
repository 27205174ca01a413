//===- Specialize.cpp - Run-time checks and static shapes -----------------===//

#include "Execution/Entry.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/RuntimeVerifiableOpInterface.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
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

static void setArgumentShapes(func::FuncOp entry,
                              ArrayRef<ArrayRef<int64_t>> shapes) {
  OpBuilder b(entry.getBody());
  for (auto [argument, shape] : llvm::zip_equal(entry.getArguments(), shapes)) {
    auto type = cast<RankedTensorType>(argument.getType());
    if (type.hasStaticShape())
      continue;
    argument.setType(type.clone(shape));
    auto cast = tensor::CastOp::create(b, entry.getLoc(), type, argument);
    argument.replaceAllUsesExcept(cast, cast);
  }
  entry.setType(b.getFunctionType(entry.front().getArgumentTypes(),
                                  entry.getResultTypes()));
}

/// Upstream's canonicalization takes the shape that enters an `scf.for` for
/// that of every iteration, which is wrong if the loop changes it.
static bool carriesDynamicShape(ModuleOp module) {
  auto isDynamic = [](Type type) {
    auto shaped = dyn_cast<ShapedType>(type);
    return !type.isIntOrIndexOrFloat() && !(shaped && shaped.hasStaticShape());
  };
  return module
      .walk([&](scf::ForOp loop) {
        return WalkResult(
            failure(llvm::any_of(loop.getResultTypes(), isDynamic)));
      })
      .wasInterrupted();
}

void quant_ops::specialize(OwningOpRef<ModuleOp> &module,
                           ArrayRef<ArrayRef<int64_t>> shapes) {
  if (llvm::all_of(
          getEntry(*module).getArgumentTypes(),
          [](Type type) { return cast<ShapedType>(type).hasStaticShape(); }) ||
      carriesDynamicShape(*module))
    return;
  OwningOpRef<ModuleOp> copy = module->clone();
  setArgumentShapes(getEntry(*copy), shapes);

  PassManager pm(copy->getContext());
  pm.addPass(createCanonicalizerPass());
  ScopedDiagnosticHandler silence(copy->getContext(),
                                  [](Diagnostic &) { return success(); });
  if (succeeded(pm.run(*copy)))
    module = std::move(copy);
}

std::optional<std::string> quant_ops::findCertainFailure(ModuleOp module) {
  for (auto assertion : getEntry(module).front().getOps<cf::AssertOp>())
    if (matchPattern(assertion.getArg(), m_Zero()))
      return assertion.getMsg().str();
  return std::nullopt;
}
