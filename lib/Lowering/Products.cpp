//===- Products.cpp - What all lowerings of products share ----------------===//

#include "Lowering/Products.h"

#include "Analysis/Bounds.h"
#include "Dialect/Constants.h"
#include "Dialect/Constraints.h"
#include "Eval/Folding.h"
#include "Numerics/Scalars.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

#include <numeric>

using namespace mlir;
using namespace mlir::quant_ops;

//===----------------------------------------------------------------------===//
// Choosing a method
//===----------------------------------------------------------------------===//

unsigned Product::getDepthDim(unsigned operandNumber) const {
  if (auto matmul = dyn_cast<MatmulOp>(*op))
    return getShapeOf(op->getOperand(operandNumber)).size() -
           (operandNumber == 1 && !matmul.getTransposeB() ? 2 : 1);
  ConvGeometry conv(op);
  return operandNumber == 0 ? conv.getChannelDim() : !conv.transposed;
}

static Type getSumType(MLIRContext *context, double bound) {
  // The margin below 2^63 covers the rounding of `bound`.
  if (bound > 0x1.ffffp62)
    return Float32Type::get(context);
  return IntegerType::get(context, bound > INT32_MAX ? 64 : 32);
}

/// No block straddles two groups.
static int64_t getCommonBlockSize(const Product &product) {
  auto getRun = [&](QuantizedTensorType type, unsigned operand) {
    return type ? type.getRunLength(product.getDepthDim(operand)).value_or(0)
                : 0;
  };
  int64_t size =
      std::gcd(getRun(product.lhs.type, 0), getRun(product.rhs.type, 1));
  int64_t channels = getShapeOf(product.rhs.storage)[product.getDepthDim(1)];
  int64_t groups = 1;
  if (!isa<MatmulOp>(product.op))
    groups = ConvGeometry(product.op).groups;
  if (size && groups == 1)
    return size;
  if (channels <= 0)
    return 1;
  return std::gcd(size, isa<ConvTransposeOp>(product.op) ? channels / groups
                                                         : channels);
}

/// Why `lhs` and `rhs` are not both integer codes.
static StringRef explainFloats(const Operand &lhs, const Operand &rhs) {
  if (!lhs.type && !rhs.type)
    return "no operand is quantized";
  if (!lhs.type || !rhs.type)
    return lhs.type ? "the weight is float" : "the input is float";
  if (!lhs.type.hasIntegerStorage() || !rhs.type.hasIntegerStorage())
    return "its codes are floats";
  if (lhs.type.hasFloatZeroPoint() || rhs.type.hasFloatZeroPoint())
    return "a zero point is float";
  return lhs.offset ? "the input has an offset" : "a table holds floats";
}

Product::Product(ProductOpInterface op, Operand lhs, Operand rhs, Value bias)
    : op(op), lhs(lhs), rhs(rhs), bias(bias),
      sumType(Float32Type::get(op->getContext())) {
  if (isAccumulatorForm()) {
    for (Operand *operand : {&this->lhs, &this->rhs}) {
      int64_t min = operand->type.getStorageMin();
      int64_t max = operand->type.getStorageMax();
      operand->minZeroPoint = std::clamp(operand->minZeroPoint, min, max);
      operand->maxZeroPoint = std::clamp(operand->maxZeroPoint, min, max);
    }
    method = Method::Integer;
    sumType = IntegerType::get(op->getContext(), 32);
    return;
  }
  if (!lhs.hasIntegerCodes() || !rhs.hasIntegerCodes() || lhs.offset) {
    if ((lhs.type && !hasOneParameterPerSum(op, 0)) ||
        (rhs.type && !hasOneParameterPerSum(op, 1)))
      blockSize = getCommonBlockSize(*this);
    reason = explainFloats(lhs, rhs);
    return;
  }
  SumBound bound(op, lhs.getCentredRange(), rhs.getCentredRange());
  bool isWhole = hasOneScalePerSum();
  if (isWhole && !rhs.offset) {
    method = Method::Integer;
    sumType = getSumType(op->getContext(), bound.get());
  } else if (blockSize = getCommonBlockSize(*this); blockSize > 1 || isWhole) {
    method = Method::IntegerBlocks;
    sumType = getSumType(op->getContext(),
                         isWhole ? bound.get() : bound.getForTerms(blockSize));
  } else {
    reason = "the parameters change with each term of a sum";
  }
}

Product Product::analyze(ProductOpInterface op) {
  bool needsHandler = false;
  auto describe = [&](Value value) {
    // The choice needs only the shapes of the parts, so the value stands for
    // all of them.
    Operand operand(value, {value, value, value});
    if (operand.type && !operand.type.getIndexMap()) {
      needsHandler = true;
      operand.type = {};
    }
    return operand;
  };
  Product product(op, describe(op.getLhs()), describe(op.getRhs()),
                  op.getBias());
  if (needsHandler)
    product.reason = "only a handler can decode its granularity";
  return product;
}

SmallVector<Index> quant_ops::getResultSizes(ImplicitLocOpBuilder &b,
                                             const Product &product) {
  SizeRules rules(product.op);
  ArrayRef<int64_t> declared = getShapeOf(product.op->getResult(0));
  SmallVector<Index> symbols, sizes;
  for (auto [value, dim] : rules.getSymbols()) {
    Value tensor = value == product.op->getOperand(0)   ? product.lhs.storage
                   : value == product.op->getOperand(1) ? product.rhs.storage
                                                        : product.bias;
    symbols.push_back(getSize(b, tensor, dim.value_or(0)));
  }
  for (auto [size, expr] : llvm::zip(declared, rules.getResultSizes()))
    sizes.push_back(
        ShapedType::isStatic(size) ? size : Index::evaluate(expr, {}, symbols));
  return sizes;
}

//===----------------------------------------------------------------------===//
// Scales and bias
//===----------------------------------------------------------------------===//

namespace {
/// Reads the one scale of an operand that an element of the result uses.
class ScaleReader {
public:
  /// `position` gives the element's indices in terms of `numLoops` loops.
  ScaleReader(ImplicitLocOpBuilder &b, const Product &product,
              ArrayRef<AffineExpr> position, unsigned numLoops)
      : b(b), product(product), position(position), numLoops(numLoops) {
    if (!isa<MatmulOp>(product.op) && ConvGeometry(product.op).groups > 1) {
      ConvGeometry conv(product.op);
      Index first = getSize(b, product.rhs.storage, 0) / conv.groups;
      Index second = getSize(b, product.rhs.storage, 1);
      perGroup = {conv.transposed ? first : second,
                  conv.transposed ? second : first};
    }
  }

  /// Builds `sx * sw`.
  Value readProduct(GenericBody &body) {
    Value lhs = read(body, product.lhs, 0);
    return arith::MulFOp::create(b, lhs, read(body, product.rhs, 1));
  }

private:
  Value read(GenericBody &body, const Operand &operand, unsigned number) {
    SmallVector<AffineExpr> element = isa<MatmulOp>(product.op)
                                          ? getMatmulElement(operand, number)
                                          : getConvElement(number);
    AffineMap map = operand.type.getIndexMap().replaceDimsAndSymbols(
        element, {}, numLoops, perGroup.size());
    return widenToF32(b, body.read(operand.scale, map, perGroup));
  }

  /// The indices of an operand's first element in the sum.
  SmallVector<AffineExpr> getMatmulElement(const Operand &operand,
                                           unsigned number) {
    SmallVector<AffineExpr> element(position.take_back(operand.type.getRank()));
    for (auto [index, size] : llvm::zip(element, operand.type.getShape()))
      if (size == 1)
        index = b.getAffineConstantExpr(0);
    if (number == 1)
      element[ProductOpInterface(product.op).getRhsChannelAxis()] =
          position.back();
    element[product.getDepthDim(number)] = b.getAffineConstantExpr(0);
    return element;
  }

  SmallVector<AffineExpr> getConvElement(unsigned number) {
    ConvGeometry conv(product.op);
    SmallVector<AffineExpr> element(position.size(),
                                    b.getAffineConstantExpr(0));
    AffineExpr channel = position[conv.getChannelDim()];
    if (!perGroup.empty() && (number == 0 || conv.transposed)) {
      element[product.getDepthDim(number)] =
          channel.floorDiv(getPerGroup(1)) * getPerGroup(0);
      channel = channel % getPerGroup(1);
    }
    if (number == 0)
      element[0] = position[0];
    else
      element[conv.transposed] = channel;
    return element;
  }

  AffineExpr getPerGroup(unsigned which) {
    if (std::optional<int64_t> size = perGroup[which].getStatic())
      return b.getAffineConstantExpr(std::max<int64_t>(*size, 1));
    return b.getAffineSymbolExpr(which);
  }

  ImplicitLocOpBuilder &b;
  const Product &product;
  ArrayRef<AffineExpr> position;
  unsigned numLoops;
  /// The input and the output channels of a group, if there are groups.
  SmallVector<Index, 2> perGroup;
};
} // namespace

/// Whether `sx * sw` is the same for all of an output channel.
static bool hasChannelScales(const Product &product) {
  if (!product.lhs.type.isPerTensor())
    return false;
  auto axis = dyn_cast<PerChannelAttr>(product.rhs.type.getGranularity());
  return product.isAccumulatorForm() || product.rhs.type.isPerTensor() ||
         !isa<MatmulOp>(product.op) ||
         (axis &&
          axis.getAxis() == ProductOpInterface(product.op).getRhsChannelAxis());
}

/// Builds `sx * sw`, as a scalar or with an entry for each output channel.
static Value buildChannelScales(ImplicitLocOpBuilder &b, const Product &product,
                                ArrayRef<Index> resultSizes) {
  if (product.rhs.type.isPerTensor()) {
    Value lhs = widenToF32(b, product.lhs.scale);
    return b.createOrFold<arith::MulFOp>(lhs, widenToF32(b, product.rhs.scale));
  }
  if (product.isAccumulatorForm())
    if (auto scales = getConstantScales(product.op->getResult(0)))
      return createConstant(b, scales->size(), b.getF32Type(), *scales);

  unsigned axis = ProductOpInterface(product.op).getResultChannelAxis();
  SmallVector<AffineExpr> position(resultSizes.size(),
                                   b.getAffineConstantExpr(0));
  position[axis] = b.getAffineDimExpr(0);
  ScaleReader reader(b, product, position, 1);
  Value scales = buildElementwise(b, resultSizes[axis], [&](GenericBody &body) {
    return reader.readProduct(body);
  });
  return isExpandedConstant(product.rhs.scale) ? scales : foldTensor(b, scales);
}

static Value finishRealForm(ImplicitLocOpBuilder &b, const Product &product,
                            Value sums) {
  Type element = getElementTypeOrSelf(product.op->getResult(0));
  bool needsScales = product.method == Product::Method::Integer;
  if (!needsScales && !product.bias && element.isF32())
    return sums;

  SmallVector<Index> sizes = getSizes(b, sums);
  ArrayRef<AffineExpr> loops =
      b.getMultiDimIdentityMap(sizes.size()).getResults();
  AffineExpr channel =
      loops[ProductOpInterface(product.op).getResultChannelAxis()];
  Value channelScales;
  std::optional<ScaleReader> reader;
  if (needsScales && hasChannelScales(product))
    channelScales = buildChannelScales(b, product, sizes);
  else if (needsScales)
    reader.emplace(b, product, loops, sizes.size());

  Value bias = foldTensor(b, product.bias);
  return buildElementwise(b, sizes, [&](GenericBody &body) {
    Value value = body.read(sums);
    if (value.getType().isInteger())
      value = arith::SIToFPOp::create(b, b.getF32Type(), value);
    if (needsScales)
      value = arith::MulFOp::create(b, value,
                                    reader ? reader->readProduct(body)
                                           : body.read(channelScales, channel));
    if (bias)
      value = arith::AddFOp::create(b, value,
                                    widenToF32(b, body.read(bias, channel)));
    return narrowFromF32(b, value, element);
  });
}

SmallVector<Value> quant_ops::finishProduct(ImplicitLocOpBuilder &b,
                                            const Product &product,
                                            Value sums) {
  Value result = product.op->getResult(0);
  QuantizedTensorType type = getQuantizedType(result);
  if (!type)
    return {castTensor(b, finishRealForm(b, product, sums), result.getType())};

  SmallVector<Index> sizes = getSizes(b, sums);
  Value storage = sums;
  if (product.bias) {
    AffineExpr channel = b.getAffineDimExpr(
        ProductOpInterface(product.op).getResultChannelAxis());
    storage = buildElementwise(b, sizes, [&](GenericBody &body) -> Value {
      Value sum = body.read(sums);
      return arith::AddIOp::create(b, sum, body.read(product.bias, channel));
    });
  }
  return {castTensor(b, storage, type.getStorageTensorType()),
          castTensor(b, buildChannelScales(b, product, sizes),
                     type.getScalePartType())};
}
