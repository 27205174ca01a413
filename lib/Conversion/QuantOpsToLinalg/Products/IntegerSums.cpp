//===- IntegerSums.cpp - Products of integer codes ------------------------===//
//
// Hosts have kernels for products of signed bytes, and `q - z` does not fit
// one. So the codes are multiplied as they are, with the sign bit of unsigned
// ones flipped, and the zero points are taken out afterwards:
//
//   sum((x - zx) * (w - zw)) = sum(x * w) - zw * sum(x) - zx * sum(w - zw)
//
// For constant weights and a constant `zx`, the last term joins the bias. The
// input is padded with `zx`. If no one code stands for zero in all of it, it is
// padded with 0, and the last sum leaves out the taps that meet the padding.
//
// A weight with an offset `o` has no zero point, and adds one more term:
//
//   sx * sw * sum((x - zx) * w) + sx * o * sum(x - zx)
//
//===----------------------------------------------------------------------===//

#include "Analysis/Bounds.h"
#include "Conversion/QuantOpsToLinalg/Products/Factor.h"
#include "Conversion/QuantOpsToLinalg/Products/Sums.h"
#include "Conversion/QuantOpsToLinalg/Products/Weights.h"
#include "Dialect/HostAttributes.h"
#include "Eval/Folding.h"
#include "Numerics/Scalars.h"

using namespace mlir;
using namespace mlir::quant_ops;

/// IREE copies what a loop carries, and clears its scratch memory, in every
/// iteration. So each adds this many blocks.
static constexpr int64_t kBlocksPerIteration = 16;

namespace {
/// What the zero points add to the sums of one nest.
struct Corrections {
  View lhsZeroPoint, rhsZeroPoint;
  /// `sum(x)` and `sum(w - zw)`. Each is null if it is not needed.
  View inputSums, weightSums;
  /// `bias - zx * sum(w - zw)`, in place of the latter if `zx` is a scalar.
  View columnTerms;
};

/// What turns the integer sums of one nest into real values.
struct Scaling {
  View lhsScale, rhsScale;
  /// Their products, if those are constant.
  View products;
  /// The weight's offset and `sum(x - zx)`, if there is an offset.
  View offset, centredSums;
};

class IntegerSums {
public:
  IntegerSums(ImplicitLocOpBuilder &b, Product &product,
              const ProductLoweringOptions &options);
  Value build();

private:
  Value sumNest(ProductNest nest);
  Value sumBlocks(const ProductNest &nest, ArrayRef<unsigned> outer, View input,
                  Weights &weights, const Corrections &corrections,
                  const Scaling &scaling);
  View multiply(const ProductNest &nest, View input, Weights &weights,
                const View &zeroPoint, ArrayRef<unsigned> kept);
  View sumWeights(const ProductNest &nest, Weights &weights,
                  const View &zeroPoint, ArrayRef<unsigned> summed);
  Corrections getCorrections(const ProductNest &nest, const View &input,
                             Weights &weights, ArrayRef<unsigned> summed);
  Value correct(NestBody &body, Value sum, const Corrections &corrections);
  Scaling getScaling(const ProductNest &nest, const View &centred,
                     const Weights &weights, ArrayRef<unsigned> summed);
  Value scale(NestBody &body, Value sum, const Scaling &scaling);

  ImplicitLocOpBuilder &b;
  Product &product;
  bool allowLoops, inBlocks;
  Factor lhs, rhs;
  /// The types of `sum(x * w)`, and of the integer corrections.
  Type rawType, wideType;
  /// That of what `build` gives: f32 if it applies the scales.
  Type resultType;
  Value lhsCodes, rhsCodes;
  /// `x - zx`, if the weight has an offset and `lhsCodes` is something else.
  Value centredInput;
  /// The integer that stands for a real zero in the input, if one does in all
  /// of it.
  Value padding;
};
} // namespace

static double getBound(const Product &product, CodeRange lhs, CodeRange rhs) {
  SumBound bound(product.op, lhs, rhs);
  return product.blockSize
             ? bound.getForTerms(static_cast<double>(product.blockSize))
             : bound.get();
}

/// Whether i64 surely holds the corrections, short of what a zero point outside
/// the input's range adds.
static bool canCorrect(const Product &product) {
  if (product.sumType.isInteger())
    return true;
  int64_t input = int64_t(1) << product.lhs.type.getStorageWidth();
  int64_t weight = getMagnitude(product.rhs.getCentredRange()) +
                   (int64_t(1) << product.rhs.type.getStorageWidth());
  return getBound(product, {0, input}, {0, weight}) < 0x1p62;
}

/// Whether a convolution's windows meet several zero points in one channel.
static bool variesAlongImage(const Product &product) {
  if (isa<MatmulOp>(product.op) || !product.lhs.zeroPoint)
    return false;
  ConvGeometry conv(product.op);
  return llvm::any_of(llvm::seq<unsigned>(conv.spatialRank), [&](unsigned i) {
    return product.lhs.type.getRunLength(conv.getSpatialDim(i)).has_value();
  });
}

IntegerSums::IntegerSums(ImplicitLocOpBuilder &b, Product &product,
                         const ProductLoweringOptions &options)
    : b(b), product(product), allowLoops(options.allowLoops),
      inBlocks(product.blockSize != 0),
      lhs(product.lhs, options.centreOperands || !canCorrect(product) ||
                           variesAlongImage(product)),
      rhs(product.rhs, options.centreOperands || !canCorrect(product)),
      rawType(product.sumType), wideType(product.sumType),
      resultType(product.method == Product::Method::Integer ? product.sumType
                                                            : b.getF32Type()) {
  // Sums may wrap in the type that holds the result, since they wrap back.
  if ((lhs.hasRemainder || rhs.hasRemainder) &&
      !product.sumType.isInteger(32)) {
    wideType = b.getI64Type();
    rawType = getBound(product, lhs.getRange(), rhs.getRange()) <= INT32_MAX
                  ? b.getI32Type()
                  : wideType;
  }
}

//===----------------------------------------------------------------------===//
// Corrections
//===----------------------------------------------------------------------===//

/// Converts an integer to `type`, which is an integer that holds it or f32.
static Value convertInteger(ImplicitLocOpBuilder &b, Value value, Type type) {
  if (type.isInteger())
    return resizeInteger(b, value, type);
  return arith::SIToFPOp::create(b, type, value);
}

/// Builds the sums of `input` over the `summed` loops, as `type`.
static View sumInput(const ProductNest &nest, const View &input,
                     ArrayRef<unsigned> summed, Type type) {
  Loops loops = intersect(nest.order, input.getLoops());
  Loops kept =
      intersect(join(subtract(nest.getSummed(), summed), nest.result), loops);
  return nest.sum(loops, kept, type, [&](NestBody &body) {
    return convertInteger(nest.b, body.read(input), type);
  });
}

/// Builds `sum(w - zw)`, over the weights that meet real elements of the input.
View IntegerSums::sumWeights(const ProductNest &nest, Weights &weights,
                             const View &zeroPoint, ArrayRef<unsigned> summed) {
  bool skipsPadding = nest.hasPadding && !padding && !inBlocks;
  // There is a sum for each block, so they should be no wider than its scale.
  Type type =
      getBound(product, {0, 1}, product.rhs.getCentredRange()) <= INT32_MAX
          ? b.getI32Type()
          : wideType;
  Loops inner = weights.getInnerLoops();
  Loops kept = subtract(nest.weight, skipsPadding ? inner : summed);
  ProductNest fields = weights.splitGroups(nest);
  View sums = fields.sum(fields.weight, kept, type, [&](NestBody &body) {
    Value w = weights.read(b, body);
    Value z =
        rhs.hasRemainder || rhs.isCentred ? body.read(zeroPoint) : Value();
    w = resizeInteger(
        b, rhsCodes == product.rhs.storage ? rhs.convert(b, w, z) : w, type);
    if (rhs.hasRemainder)
      w = arith::SubIOp::create(b, w, rhs.getRemainder(b, z, type));
    return body.zeroOutOfBounds(w, inner);
  });
  sums.tensor = foldTensor(b, sums.tensor);
  if (!skipsPadding)
    return sums;
  Loops loops = subtract(nest.order, join(inner, nest.result.front()));
  return nest.sum(loops, intersect(nest.result, loops), type,
                  [&](NestBody &body) {
                    return body.zeroOutOfBounds(body.read(sums), loops);
                  });
}

Corrections IntegerSums::getCorrections(const ProductNest &nest,
                                        const View &input, Weights &weights,
                                        ArrayRef<unsigned> summed) {
  Corrections result;
  result.rhsZeroPoint = nest.viewParameter(1, product.rhs.zeroPoint);
  if (rhs.hasRemainder)
    result.inputSums = sumInput(nest, input, summed, rawType);
  if (!lhs.hasRemainder)
    return result;
  result.lhsZeroPoint = nest.viewParameter(0, product.lhs.zeroPoint);
  View sums = sumWeights(nest, weights, result.rhsZeroPoint, summed);
  if (isTensor(product.lhs.zeroPoint) || !product.sumType.isInteger() ||
      (inBlocks && !wideType.isInteger(32))) {
    result.weightSums = sums;
    return result;
  }
  // Only some elements of a transposed convolution may belong to any phase.
  View bias;
  if (product.isAccumulatorForm() && product.bias &&
      !isa<ConvTransposeOp>(product.op))
    bias = nest.viewChannels(std::exchange(product.bias, {}));
  Value remainder = lhs.getRemainder(b, product.lhs.zeroPoint, wideType);
  result.columnTerms =
      nest.compute(sums.getLoops(), [&](NestBody &body) -> Value {
        Value term = arith::MulIOp::create(
            b, resizeInteger(b, body.read(sums), wideType), remainder);
        return arith::SubIOp::create(
            b, bias ? body.read(bias) : createZero(b, wideType), term);
      });
  result.columnTerms.tensor = foldTensor(b, result.columnTerms.tensor);
  return result;
}

/// Turns `sum(x * w)` into `sum((x - zx) * (w - zw))`.
Value IntegerSums::correct(NestBody &body, Value sum,
                           const Corrections &corrections) {
  if (!lhs.hasRemainder && !rhs.hasRemainder)
    return sum;
  auto takeOut = [&](Value remainder, Value total) {
    sum = arith::SubIOp::create(
        b, sum,
        arith::MulIOp::create(b, remainder, resizeInteger(b, total, wideType)));
  };
  sum = resizeInteger(b, sum, wideType);
  if (rhs.hasRemainder) {
    Value remainder =
        rhs.getRemainder(b, body.read(corrections.rhsZeroPoint), wideType);
    takeOut(remainder, body.read(corrections.inputSums));
  }
  if (corrections.columnTerms)
    return arith::AddIOp::create(b, sum, body.read(corrections.columnTerms));

  Value excess, total = body.read(corrections.weightSums);
  if (lhs.hasRemainder) {
    Value remainder = lhs.getRemainder(b, body.read(corrections.lhsZeroPoint),
                                       wideType),
          near = remainder;
    // What a zero point has beyond the range of the codes may overflow i64. It
    // adds to each `x - zx` with the same sign, so f32 loses nothing to
    // cancellation.
    if (!product.sumType.isInteger()) {
      near = withConstant<arith::MaxSIOp>(b, near, lhs.getRange().first);
      near = withConstant<arith::MinSIOp>(b, near, lhs.getRange().second);
      excess = arith::SubIOp::create(b, remainder, near);
    }
    takeOut(near, total);
  }
  if (product.sumType.isInteger())
    return sum;
  auto toFloat = [&](Value x) -> Value {
    return arith::SIToFPOp::create(b, b.getF32Type(), x);
  };
  sum = toFloat(sum);
  if (!excess)
    return sum;
  excess = toFloat(excess);
  return arith::SubFOp::create(
      b, sum, arith::MulFOp::create(b, excess, toFloat(total)));
}

//===----------------------------------------------------------------------===//
// Scales and offsets
//===----------------------------------------------------------------------===//

static Value multiplyScales(ImplicitLocOpBuilder &b, NestBody &body,
                            const View &lhs, const View &rhs) {
  Value first = widenToF32(b, body.read(lhs));
  return arith::MulFOp::create(b, first, widenToF32(b, body.read(rhs)));
}

/// Returns the products of the scales as a constant, or null if they are not
/// known or would take more memory than those of the weight.
static View multiplyConstantScales(const ProductNest &nest, const View &lhs,
                                   const View &rhs) {
  if (isTensor(lhs.tensor) || !isTensor(rhs.tensor) || rhs.isGathered ||
      !getElementTypeOrSelf(rhs.tensor).isF32() ||
      !isConstantExpression(lhs.tensor) || !isConstantExpression(rhs.tensor) ||
      isExpandedConstant(rhs.tensor))
    return {};
  View products = nest.compute(rhs.getLoops(), [&](NestBody &body) {
    return multiplyScales(nest.b, body, lhs, rhs);
  });
  products.tensor = foldTensor(nest.b, products.tensor);
  return products;
}

/// `centred` is the view of `x - zx`.
Scaling IntegerSums::getScaling(const ProductNest &nest, const View &centred,
                                const Weights &weights,
                                ArrayRef<unsigned> summed) {
  const Operand &x = product.lhs;
  Scaling result;
  result.rhsScale = nest.viewParameter(1, product.rhs.scale);
  if (nest.isMatmul() || x.type.isPerTensor() || !inBlocks) {
    result.lhsScale = nest.viewParameter(0, x.scale);
  } else {
    // These scales may vary along the image, so they go through the windows
    // too.
    result.lhsScale =
        nest.viewLhs(spreadParameter(b, x, x.scale, product.getDepthDim(0),
                                     product.blockSize),
                     {});
    if (nest.depth && !weights.hasBlocks())
      llvm::replace(result.lhsScale.indices, b.getAffineDimExpr(*nest.depth),
                    b.getAffineConstantExpr(0));
  }
  result.products =
      multiplyConstantScales(nest, result.lhsScale, result.rhsScale);
  if (product.rhs.offset) {
    result.offset = nest.viewParameter(1, product.rhs.offset);
    result.centredSums = sumInput(nest, centred, summed, product.sumType);
  }
  return result;
}

/// Builds the real value of a corrected `sum`.
Value IntegerSums::scale(NestBody &body, Value sum, const Scaling &scaling) {
  auto toFloat = [&](Value x) {
    return isFloat(x) ? x : convertInteger(b, x, b.getF32Type());
  };
  sum = toFloat(sum);
  Value real = arith::MulFOp::create(
      b, sum,
      scaling.products
          ? body.read(scaling.products)
          : multiplyScales(b, body, scaling.lhsScale, scaling.rhsScale));
  if (!scaling.offset)
    return real;
  Value total = toFloat(body.read(scaling.centredSums));
  Value term = arith::MulFOp::create(
      b, total, multiplyScales(b, body, scaling.lhsScale, scaling.offset));
  return arith::AddFOp::create(b, real, term);
}

//===----------------------------------------------------------------------===//
// Sums
//===----------------------------------------------------------------------===//

/// Builds `sum(x * w)` over all loops but `kept`.
View IntegerSums::multiply(const ProductNest &nest, View input,
                           Weights &weights, const View &zeroPoint,
                           ArrayRef<unsigned> kept) {
  if (rhsCodes != product.rhs.storage ||
      (!product.rhs.type.isUnsigned() &&
       rhs.type == product.rhs.type.getStorageType()))
    return nest.contract(input, weights.getCodes(), kept, rawType);
  auto convert = [&](NestBody &body, Value code) {
    return rhs.convert(b, code, rhs.isCentred ? body.read(zeroPoint) : Value());
  };
  if (!weights.isPacked() || !decodesInSum(nest) || !rawType.isInteger())
    return nest.contract(input, weights.map(nest, convert), kept, rawType);

  auto multiplyCodes = [&](NestBody &body, Value x, Value code) -> Value {
    x = resizeInteger(b, x, rawType);
    return arith::MulIOp::create(
        b, x, resizeInteger(b, convert(body, code), rawType));
  };
  View sums =
      weights.sumTerms(nest, nest.slice(input), kept, rawType, multiplyCodes);
  withHostAttributes(product.op, sums.tensor);
  return sums;
}

/// Whether the sums of all blocks would take more memory than the weights.
static bool areTooMany(const ProductNest &nest, ArrayRef<unsigned> kept,
                       const Weights &weights) {
  auto count = [&](ArrayRef<unsigned> loops) {
    return countElements(getStaticShape(nest.getSizes(loops)));
  };
  unsigned width = nest.product.rhs.type.getStorageWidth();
  bool unpacksAll = width < 8 && (!weights.isPacked() || !decodesInSum(nest));
  return unpacksAll || !(32 * count(kept) <= width * count(nest.weight));
}

/// `outer` are the loops over the blocks.
Value IntegerSums::sumBlocks(const ProductNest &nest, ArrayRef<unsigned> outer,
                             View input, Weights &weights,
                             const Corrections &corrections,
                             const Scaling &scaling) {
  Type f32 = b.getF32Type();
  Loops taps = nest.hasPadding && !padding && lhs.hasRemainder
                   ? subtract(outer, nest.depth ? Loops{*nest.depth} : Loops())
                   : Loops();
  auto getTerm = [&](NestBody &body, const View &sums) -> Value {
    Value sum = correct(body, body.read(sums), corrections);
    return scale(body, body.zeroOutOfBounds(sum, taps), scaling);
  };

  Loops kept = join(outer, nest.result);
  if (!allowLoops || !areTooMany(nest, kept, weights)) {
    View sums = multiply(nest, input, weights, corrections.rhsZeroPoint, kept);
    return nest
        .sum(join(nest.result, outer), nest.result, f32,
             [&](NestBody &body) { return getTerm(body, sums); })
        .tensor;
  }
  // Each block of the input is then contiguous.
  if (nest.isMatmul() && !hasOneRow(nest))
    input = nest.transpose(input, nest.order);
  auto addBlock = [&](Index number, Value total) {
    ProductNest block = nest;
    for (auto [loop, index] :
         llvm::zip(outer, delinearize(number, nest.getSizes(outer))))
      block.fix(loop, index);
    View sums = multiply(block, input, weights, corrections.rhsZeroPoint, kept);
    return block
        .accumulate(nest.result, block.getView(total, nest.result),
                    [&](NestBody &body) { return getTerm(body, sums); })
        .tensor;
  };
  Value zeros = createFilled(b, nest.getSizes(nest.result), createZero(b, f32));
  return buildLoop(b, getProduct(nest.getSizes(outer)), kBlocksPerIteration,
                   zeros, addBlock);
}

Value IntegerSums::sumNest(ProductNest nest) {
  View input = nest.viewLhs(lhsCodes, padding);
  View centred;
  SmallVector<View *> inputs = {&input};
  if (centredInput) {
    centred = nest.viewLhs(centredInput, {});
    inputs.push_back(&centred);
  }
  Weights weights(nest, rhsCodes, inputs);
  Loops summed = inBlocks ? weights.getInnerLoops() : nest.getSummed();
  // Each block is then a product of its own, in a batch.
  Loops outer = subtract(nest.getSummed(), summed);
  for (Loops *list : {&nest.order, &nest.weight})
    *list = join(outer, subtract(*list, outer));
  weights.arrange(nest);
  Corrections corrections = getCorrections(nest, input, weights, summed);
  std::optional<Scaling> scaling;
  if (product.method == Product::Method::IntegerBlocks)
    scaling = getScaling(nest, centred ? centred : input, weights, summed);
  if (inBlocks)
    return sumBlocks(nest, outer, input, weights, corrections, *scaling);

  auto sumColumns = [&](const ProductNest &part) {
    View sums =
        multiply(part, input, weights, corrections.rhsZeroPoint, nest.result);
    if (!lhs.hasRemainder && !rhs.hasRemainder && !scaling)
      return sums;
    return part.compute(nest.result, [&](NestBody &body) {
      Value sum = correct(body, body.read(sums), corrections);
      return scaling ? scale(body, sum, *scaling) : sum;
    });
  };
  if (allowLoops && product.rhs.type.getStorageWidth() < 8 &&
      !decodesInSum(nest))
    if (Value sums =
            weights.sumInChunks(nest, rhs.type, resultType, sumColumns))
      return sums;
  return sumColumns(nest).tensor;
}

Value IntegerSums::build() {
  lhsCodes = lhs.convertTensor(b);
  if (lhs.hasRemainder && product.lhs.hasOneZeroCode())
    padding = resizeInteger(
        b, lhs.getRemainder(b, product.lhs.zeroPoint, b.getI32Type()),
        lhs.type);
  if (product.rhs.offset && lhs.hasRemainder)
    centredInput = centreTensor(b, product.lhs);
  // Weights that would grow are converted where they are used.
  rhsCodes = rhs.type.getWidth() == product.rhs.type.getStorageWidth()
                 ? rhs.convertTensor(b)
                 : product.rhs.storage;
  return buildProductNests(b, product, resultType, [&](ProductNest nest) {
    return sumNest(std::move(nest));
  });
}

Value quant_ops::buildIntegerSums(ImplicitLocOpBuilder &b, Product &product,
                                  const ProductLoweringOptions &options) {
  // An offset alone is no reason to cut a sum into blocks.
  if (product.rhs.offset && product.hasOneScalePerSum())
    product.blockSize = 0;
  return IntegerSums(b, product, options).build();
}
