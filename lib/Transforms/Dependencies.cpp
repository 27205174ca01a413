//===- Dependencies.cpp - The dialects that patterns build with -----------===//

#include "Transforms/Rewrites.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/TensorInferTypeOpInterfaceImpl.h"
#include "quant-ops/Dialect/QuantOps.h"
#include "quant-ops/Transforms/StorageOpInterface.h"

using namespace mlir;
using namespace mlir::quant_ops;

void quant_ops::registerPatternDependencies(DialectRegistry &registry) {
  registry.insert<QuantOpsDialect, arith::ArithDialect, linalg::LinalgDialect,
                  math::MathDialect, scf::SCFDialect, tensor::TensorDialect>();
  tensor::registerInferTypeOpInterfaceExternalModels(registry);
  registerStorageOpModels(registry);
}

void quant_ops::loadPatternDependencies(MLIRContext *context) {
  DialectRegistry registry;
  registerPatternDependencies(registry);
  context->appendDialectRegistry(registry);
  context->loadDialect<QuantOpsDialect, linalg::LinalgDialect,
                       math::MathDialect, scf::SCFDialect>();
}
