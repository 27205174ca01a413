//===- ProductOps.cpp - Lowering of convolutions and matmuls --------------===//

#include "Conversion/QuantOpsToLinalg/PartsPattern.h"
#include "Conversion/QuantOpsToLinalg/Products/Sums.h"
#include "Transforms/Rewrites.h"

using namespace mlir;
using namespace mlir::quant_ops;

static Operand getOperand(ImplicitLocOpBuilder &b, Value value,
                          ValueRange parts) {
  QuantizedTensorType type = getQuantizedType(value);
  if (!type || type.getIndexMap())
    return {value, parts};
  // Only a handler can decode this granularity.
  Value real = DequantizeOp::create(b, value);
  return {real, real};
}

/// The bytes that the storage of `weight` is unpacked from, or null.
static Value getPackedBytes(Value weight) {
  Operation *make = weight.getDefiningOp();
  if (!isa_and_present<MakePerTensorOp, MakePerChannelOp, MakePerBlockOp,
                       MakeCustomOp>(make))
    return {};
  auto unpack = make->getOperand(0).getDefiningOp<UnpackOp>();
  return unpack ? unpack.getInput() : Value();
}

namespace {
template <typename OpTy>
struct LowerProduct : PartsPattern<OpTy> {
  LowerProduct(const TypeConverter &converter, MLIRContext *context,
               ProductLoweringOptions options)
      : PartsPattern<OpTy>(converter, context), options(options) {}

  Parts lower(ImplicitLocOpBuilder &b, OpTy op,
              typename LowerProduct::Adaptor adaptor) const override {
    Product product{op, getOperand(b, op.getLhs(), adaptor.getLhs()),
                    getOperand(b, op.getRhs(), adaptor.getRhs()),
                    getOptional(adaptor.getBias())};
    product.packedRhs = getPackedBytes(op.getRhs());
    Value sums = product.method == Product::Method::Float
                     ? buildFloatSums(b, product, options)
                     : buildIntegerSums(b, product, options);
    return finishProduct(b, product, sums);
  }

  ProductLoweringOptions options;
};
} // namespace

void quant_ops::populateQuantOpsProductPatterns(
    const TypeConverter &converter, RewritePatternSet &patterns,
    const ProductLoweringOptions &options) {
  loadPatternDependencies(patterns.getContext());
  patterns.add<LowerProduct<ConvOp>, LowerProduct<ConvTransposeOp>,
               LowerProduct<MatmulOp>>(converter, patterns.getContext(),
                                       options);
}
