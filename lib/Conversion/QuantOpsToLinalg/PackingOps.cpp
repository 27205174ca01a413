//===- PackingOps.cpp - Lowering of pack and unpack -----------------------===//

#include "Conversion/QuantOpsToLinalg/Lookups.h"
#include "Conversion/QuantOpsToLinalg/PartsPattern.h"
#include "Lowering/Packing.h"
#include "Numerics/Scalars.h"
#include "Transforms/Rewrites.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "quant-ops/Conversion/QuantOpsToLinalg.h"

using namespace mlir;
using namespace mlir::quant_ops;

/// Builds a word for each group of the codes in `flat`.
static Value buildWords(ImplicitLocOpBuilder &b, Value flat) {
  Type element = getElementTypeOrSelf(flat);
  int64_t perGroup = Packing(element).codes;
  flat = padToMultiple(b, flat, 0, perGroup);
  Index count = getSize(b, flat, 0) / perGroup;
  return buildElementwise(b, count, [&](GenericBody &body) {
    Value word = createInteger(b, getWordType(element), 0);
    for (int64_t i = 0; i < perGroup; ++i) {
      Value code = body.read(flat, b.getAffineDimExpr(0) * perGroup + i);
      word = b.createOrFold<arith::OrIOp>(shiftIntoField(b, code, i), word);
    }
    return word;
  });
}

static Value buildPacked(ImplicitLocOpBuilder &b, PackOp op, Value input) {
  Packing packing(getElementTypeOrSelf(input));
  Value flat = flattenTensor(b, input);
  Value words = withHostAttributes(op, buildWords(b, flat));
  if (packing.bytes == 1)
    return words;
  Value bytes = buildElementwise(
      b, {getSize(b, words, 0), packing.bytes}, [&](GenericBody &body) {
        Value word = body.read(words, b.getAffineDimExpr(0));
        return extractByte(b, word, body.getIndex(1));
      });
  return sliceTensor(b, mergeDims(b, bytes, 0), Index(0),
                     packing.countBytes(getSize(b, flat, 0)), Index(1));
}

/// Builds a word for each group of `bytes`, in a tensor of the given `sizes`.
static Value joinGroups(ImplicitLocOpBuilder &b, Value bytes, Packing packing,
                        ArrayRef<Index> sizes) {
  bytes = padToMultiple(b, bytes, 0, packing.bytes);
  bytes = castTensor(
      b, bytes,
      RankedTensorType::get(getStaticShape(getProduct(sizes) * packing.bytes),
                            b.getI8Type()));
  SmallVector<Index> rows(sizes);
  rows.back() = rows.back() * packing.bytes;
  if (rows.size() > 1)
    bytes = reshapeTensor(b, bytes, rows);
  if (packing.bytes == 1)
    return bytes;
  bytes = splitInner(b, bytes, rows.size() - 1, packing.bytes);
  return buildElementwise(b, sizes, [&](GenericBody &body) {
    AffineMap group = b.getMultiDimIdentityMap(sizes.size());
    auto parts = llvm::map_to_vector(llvm::seq(packing.bytes), [&](int64_t i) {
      return body.read(
          bytes, group.insertResult(b.getAffineConstantExpr(i), sizes.size()));
    });
    return joinBytes(b, parts);
  });
}

/// The codes of a group get a loop of their own, so that the words are a plain
/// operand and the generic vectorizes.
static Value buildUnpacked(ImplicitLocOpBuilder &b, UnpackOp op, Value bytes,
                           ArrayRef<Index> sizes) {
  Type element = op.getType().getElementType();
  Packing packing(element);
  Index count = getProduct(sizes);
  bool keepsRows = op.getType().hasStaticShape() && !sizes.empty() &&
                   (sizes.back() % packing.codes).is(0);
  SmallVector<Index> loops(keepsRows ? sizes : ArrayRef(count));
  loops.back() = loops.back().ceilDiv(packing.codes);
  Value words = joinGroups(b, bytes, packing, loops);
  unsigned field = loops.size();
  loops.push_back(packing.codes);
  Value codes = buildElementwise(b, loops, [&](GenericBody &body) {
    Value word =
        body.read(words, b.getMultiDimIdentityMap(field + 1).dropResult(field));
    return extractField(b, word, body.getIndex(field), element);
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
    return {buildPacked(b, op, adaptor.getInput().front())};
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
