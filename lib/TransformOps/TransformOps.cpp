//===- TransformOps.cpp - The patterns, for transform scripts -------------===//

#include "quant-ops/TransformOps/TransformOps.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"
#include "quant-ops/Conversion/LinalgToQuantOps.h"
#include "quant-ops/Conversion/QuantOpsToLinalg.h"
#include "quant-ops/Dialect/QuantOps.h"
#include "quant-ops/Transforms/Patterns.h"

using namespace mlir;
using namespace mlir::quant_ops;

static std::unique_ptr<TypeConverter> createTypeConverter() {
  auto converter = std::make_unique<TypeConverter>();
  converter->addConversion([](Type type) { return type; });
  populateQuantOpsTypeConversions(*converter);
  return converter;
}

/// Makes the dialects that the lowerings build legal.
static void allowLoweredOps(MLIRContext *, const TypeConverter &,
                            ConversionTarget &target) {
  target.addLegalDialect<arith::ArithDialect, linalg::LinalgDialect,
                         math::MathDialect, scf::SCFDialect,
                         tensor::TensorDialect>();
}

#define GET_OP_CLASSES
#include "TransformOps/TransformOps.h.inc"
#define GET_OP_CLASSES
#include "TransformOps/TransformOps.cpp.inc"

namespace {
/// Lets a handle follow a product that becomes sums and a `dequantize`.
struct FollowDequantize
    : transform::FindPayloadReplacementOpInterface::ExternalModel<
          FollowDequantize, DequantizeOp> {
  SmallVector<Value> getNextOperands(Operation *op) const {
    return op->getOperands();
  }
};

struct Extension : transform::TransformDialectExtension<Extension> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Extension)

  void init() {
    declareGeneratedDialect<QuantOpsDialect>();
    declareGeneratedDialect<linalg::LinalgDialect>();
    declareGeneratedDialect<scf::SCFDialect>();
    registerTransformOps<
#define GET_OP_LIST
#include "TransformOps/TransformOps.cpp.inc"
        >();
  }
};
} // namespace

void quant_ops::registerTransformDialectExtension(DialectRegistry &registry) {
  registerPatternDependencies(registry);
  registry.addExtensions<Extension>();
  registry.addExtension(+[](MLIRContext *context, QuantOpsDialect *) {
    DequantizeOp::attachInterface<FollowDequantize>(*context);
  });
}
