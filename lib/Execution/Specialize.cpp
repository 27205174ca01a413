//===- Specialize.cpp - Compiling for known shapes ------------------------===//

#include "CPU/Passes.h"
#include "Execution/Entry.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace mlir::quant_ops;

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

void quant_ops::specialize(OwningOpRef<ModuleOp> &module,
                           ArrayRef<ArrayRef<int64_t>> shapes) {
  if (llvm::all_of(getEntry(*module).getArgumentTypes(), [](Type type) {
        return cast<ShapedType>(type).hasStaticShape();
      }))
    return;
  OwningOpRef<ModuleOp> copy = module->clone();
  setArgumentShapes(getEntry(*copy), shapes);

  PassManager pm(copy->getContext());
  pm.addPass(cpu::createCleanUpPass());
  ScopedDiagnosticHandler silence(copy->getContext(),
                                  [](Diagnostic &) { return success(); });
  if (succeeded(pm.run(*copy)))
    module = std::move(copy);
}
