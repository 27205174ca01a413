//===- PackingOps.cpp - Lowering of pack and unpack -----------------------===//

#include "Conversion/QuantOpsToLinalg/Lookups.h"
#include "Conversion/QuantOpsToLinalg/PartsPattern.h"
#include "Numerics/Scalars.h"
#include "Transforms/Rewrites.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "quant-ops/Conversion/QuantOpsToLinalg.h"

using namespace mlir;
using namespace mlir::quant_ops;

static Value buildPacked(ImplicitLocOpBuilder &b, Value input) {
  auto type = cast<RankedTensorType>(input.getType());
  int64_t width = type.getElementTypeBitWidth(), perByte = 8 / width;
  Value flat = padToMultiple(b, flattenTensor(b, input), 0, perByte);

  Index count = getSize(b, flat, 0) / perByte;
  return buildElementwise(b, count, [&](GenericBody &body) {
    Value byte = createInteger(b, b.getI8Type(), 0);
    for (int64_t i = 0; i < perByte; ++i) {
      Value element = body.read(flat, b.getAffineDimExpr(0) * perByte + i);
      byte = b.createOrFold<arith::OrIOp>(shiftIntoByte(b, element, i * width),
                                          byte);
    }
    return byte;
  });
}

/// The codes of a byte get a loop of their own, so that the bytes are a plain
/// operand and the generic vectorizes.
static Value buildUnpacked(ImplicitLocOpBuilder &b, UnpackOp op, Value bytes,
                           ArrayRef<Index> sizes) {
  Type element = op.getType().getElementType();
  int64_t perByte = 8 / element.getIntOrFloatBitWidth();
  Index count = getProduct(sizes);
  bool keepsRows = op.getType().hasStaticShape() && !sizes.empty() &&
                   (sizes.back() % perByte).is(0);
  SmallVector<Index> loops(keepsRows ? sizes : ArrayRef(count));
  loops.back() = loops.back().ceilDiv(perByte);
  bytes = castTensor(
      b, bytes,
      RankedTensorType::get(getStaticShape(getProduct(loops)), b.getI8Type()));
  if (keepsRows)
    bytes = reshapeTensor(b, bytes, loops);
  unsigned field = loops.size();
  loops.push_back(perByte);
  Value codes = buildElementwise(b, loops, [&](GenericBody &body) {
    Value byte =
        body.read(bytes, b.getMultiDimIdentityMap(field + 1).dropResult(field));
    return extractField(b, byte, body.getIndex(field), element);
  });
  codes = mergeDims(b, withHostAttributes(op, codes), field - 1);
  if (keepsRows)
    return codes;
  codes = sliceTensor(b, codes, Index(0), count, Index(1));
  return sizes.size() == 1 ? codes : reshapeTensor(b, codes, sizes);
}

namespace {
struct LowerPack : PartsPattern<PackOp> {
  using PartsPattern::PartsPattern;
  Parts lower(ImplicitLocOpBuilder &b, PackOp op,
              Adaptor adaptor) const override {
    return {withHostAttributes(op, buildPacked(b, adaptor.getInput().front()))};
  }
};

/// Unpacks the whole tensor only for the users that are not lookups.
struct LowerUnpack : OpConversionPattern<UnpackOp> {
  using OpConversionPattern::OpConversionPattern;
  LogicalResult
  matchAndRewrite(UnpackOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    RankedTensorType type = op.getType();
    SmallVector<Index> sizes =
        getIndices(b, type.getShape(), adaptor.getDynamicSizes());
    auto readCode = [&](ArrayRef<Index> indices) {
      return extractPacked(b, adaptor.getInput(), linearize(indices, sizes),
                           type.getElementType());
    };
    if (replacePackedLookups(rewriter, b, op, sizes, readCode)) {
      rewriter.eraseOp(op);
      return success();
    }
    Value codes = buildUnpacked(b, op, adaptor.getInput(), sizes);
    rewriter.replaceOp(op, castTensor(b, codes, type));
    return success();
  }
};
} // namespace

void quant_ops::populateQuantOpsPackingPatterns(const TypeConverter &converter,
                                                RewritePatternSet &patterns) {
  loadPatternDependencies(patterns.getContext());
  patterns.add<LowerPack, LowerUnpack>(converter, patterns.getContext());
}
