//===- Constants.cpp - Reading constant operands --------------------------===//

#include "Dialect/Constants.h"

#include "Dialect/Shapes.h"
#include "Numerics/Formats.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::quant_ops;

ConstantData::ConstantData(Type type)
    : elementType(getElementTypeOrSelf(type)),
      width(elementType.isIntOrIndexOrFloat() ? getScalarWidth(elementType)
                                              : 0) {
  if (auto shaped = dyn_cast<ShapedType>(type)) {
    shape = shaped.getShape();
    count = shaped.getNumElements();
  }
}

std::optional<ConstantData> ConstantData::get(Attribute attr) {
  if (!isa_and_present<IntegerAttr, FloatAttr, DenseElementsAttr,
                       DenseResourceElementsAttr>(attr))
    return std::nullopt;
  ConstantData data(cast<TypedAttr>(attr).getType());
  if (data.width < 1 || data.width > 64)
    return std::nullopt;

  if (auto splat = dyn_cast<SplatElementsAttr>(attr))
    attr = splat.getSplatValue<Attribute>();
  if (auto integer = dyn_cast<IntegerAttr>(attr)) {
    data.splatBits = integer.getValue().getZExtValue();
    return data;
  }
  if (auto real = dyn_cast<FloatAttr>(attr)) {
    data.splatBits = real.getValue().bitcastToAPInt().getZExtValue();
    return data;
  }
  auto dense = dyn_cast<DenseElementsAttr>(attr);
  data.bytes = dense ? dense.getRawData()
                     : cast<DenseResourceElementsAttr>(attr).getData();
  data.isBitPacked = dense && data.width == 1;
  // A resource may be elided, and nothing verifies its length.
  if (!dense && llvm::size(data.bytes) != data.count * ((data.width + 7) / 8))
    return std::nullopt;
  return data;
}

std::optional<ConstantData> ConstantData::get(Value value) {
  while (auto cast = value.getDefiningOp<tensor::CastOp>())
    value = cast.getSource();
  Attribute attr;
  if (!matchPattern(value, m_Constant(&attr)))
    return std::nullopt;
  return get(attr);
}

uint64_t ConstantData::getBits(int64_t index) const {
  if (isSplat())
    return splatBits;
  if (isBitPacked)
    return (bytes[index / 8] >> (index % 8)) & 1;
  unsigned stride = (width + 7) / 8;
  uint64_t bits = 0;
  for (unsigned i = 0; i < stride; ++i)
    bits |= uint64_t(uint8_t(bytes[index * stride + i])) << (8 * i);
  return bits & llvm::maskTrailingOnes<uint64_t>(width);
}

int64_t ConstantData::getInteger(int64_t index, bool isUnsigned) const {
  uint64_t bits = getBits(index);
  return isUnsigned ? static_cast<int64_t>(bits)
                    : llvm::SignExtend64(bits, width);
}

SmallVector<uint8_t> ConstantData::pack(unsigned bits) const {
  SmallVector<uint8_t> packed(Packing(bits).countBytes(count));
  for (int64_t i = 0, first = 0; i < count; ++i, first += bits) {
    uint64_t pair = (getBits(i) & llvm::maxUIntN(bits)) << (first % 8);
    packed[first / 8] |= pair;
    packed[(first + bits - 1) / 8] |= pair >> 8;
  }
  return packed;
}

double ConstantData::getFloat(int64_t index) const {
  if (elementType.isF32())
    return llvm::bit_cast<float>(static_cast<uint32_t>(getBits(index)));
  APFloat value(cast<FloatType>(elementType).getFloatSemantics(),
                APInt(width, getBits(index)));
  bool losesInfo = false;
  value.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven,
                &losesInfo);
  return value.convertToDouble();
}

bool quant_ops::isUnsignedZeroPoint(Type operandType,
                                    QuantizedTensorType type) {
  return type.isUnsigned() &&
         getElementTypeOrSelf(operandType).isInteger(type.getStorageWidth());
}

static std::optional<ConstantData> getParameterData(Value parameter) {
  std::optional<ConstantData> data = ConstantData::get(parameter);
  if (data && data->isSplat() && data->size() > kMaxExpandedSplat)
    return std::nullopt;
  return data;
}

static std::optional<SmallVector<float>> getScales(Value quantized, int depth);

static std::optional<SmallVector<float>>
getAccumulatorScales(ProductOpInterface op, int depth) {
  // Accumulators of accumulators branch, and in a graph region may be a cycle.
  constexpr int kMaxDepth = 4;
  if (depth == kMaxDepth)
    return std::nullopt;
  auto lhs = getScales(op.getLhs(), depth + 1);
  auto rhs = getScales(op.getRhs(), depth + 1);
  if (!lhs || !rhs)
    return std::nullopt;
  auto rhsType = cast<QuantizedTensorType>(op.getRhs().getType());
  if (rhsType.isPerTensor())
    return SmallVector<float>{lhs->front() * rhs->front()};

  auto perChannel = dyn_cast<PerChannelAttr>(rhsType.getGranularity());
  int64_t channels = getShapeOf(op->getResult(0))[op.getResultChannelAxis()];
  if (!perChannel || perChannel.getAxis() != op.getRhsChannelAxis() ||
      ShapedType::isDynamic(channels) || rhs->empty())
    return std::nullopt;
  // The groups of a transposed convolution share their scales.
  SmallVector<float> scales;
  for (int64_t channel = 0; channel < channels; ++channel)
    scales.push_back(lhs->front() * (*rhs)[channel % rhs->size()]);
  return scales;
}

static std::optional<SmallVector<float>> getScales(Value quantized, int depth) {
  if (auto product = quantized.getDefiningOp<ProductOpInterface>())
    return getAccumulatorScales(product, depth);
  auto op = quantized.getDefiningOp<ParameterizedOpInterface>();
  auto data = op ? getParameterData(op.getScale()) : std::nullopt;
  if (!data)
    return std::nullopt;
  return llvm::map_to_vector(llvm::seq(data->size()), [&](int64_t i) {
    return static_cast<float>(data->getFloat(i));
  });
}

std::optional<SmallVector<float>>
quant_ops::getConstantScales(Value quantized) {
  return getScales(quantized, /*depth=*/0);
}

static std::optional<SmallVector<int64_t>> getPackedIntegers(UnpackOp op,
                                                             bool isUnsigned) {
  std::optional<ConstantData> bytes = getParameterData(op.getInput());
  RankedTensorType type = op.getType();
  unsigned width = type.getElementTypeBitWidth();
  if (!bytes || !type.hasStaticShape() ||
      type.getNumElements() * width > bytes->size() * 8)
    return std::nullopt;
  return llvm::map_to_vector(llvm::seq(type.getNumElements()), [&](int64_t i) {
    int64_t first = i * width;
    uint64_t pair = bytes->getBits(first / 8) |
                    bytes->getBits((first + width - 1) / 8) << 8;
    APInt bits = APInt(16, pair).extractBits(width, first % 8);
    return isUnsigned ? int64_t(bits.getZExtValue()) : bits.getSExtValue();
  });
}

std::optional<SmallVector<int64_t>>
quant_ops::getConstantZeroPoints(Value quantized) {
  auto type = cast<QuantizedTensorType>(quantized.getType());
  if (type.isSymmetric())
    return SmallVector<int64_t>{0};
  auto op = quantized.getDefiningOp<ParameterizedOpInterface>();
  if (!op || !type.getZeroPointType().isInteger())
    return std::nullopt;
  if (auto unpack = op.getZeroPoint().getDefiningOp<UnpackOp>())
    return getPackedIntegers(unpack,
                             isUnsignedZeroPoint(unpack.getType(), type));
  auto data = getParameterData(op.getZeroPoint());
  if (!data)
    return std::nullopt;
  bool isUnsigned = isUnsignedZeroPoint(data->getElementType(), type);
  return llvm::map_to_vector(llvm::seq(data->size()), [&](int64_t i) {
    return data->getInteger(i, isUnsigned);
  });
}

std::optional<SmallVector<Parameter>>
quant_ops::getConstantParameters(Value quantized) {
  auto scales = getConstantScales(quantized);
  auto zeroPoints = getConstantZeroPoints(quantized);
  QuantizedTensorType type = getQuantizedType(quantized);
  if (!type.isUniformInteger() || !scales || !zeroPoints || scales->empty())
    return std::nullopt;
  if (type.isSymmetric())
    zeroPoints->resize(scales->size());
  if (zeroPoints->size() != scales->size())
    return std::nullopt;
  SmallVector<Parameter> parameters;
  for (auto [scale, zeroPoint] : llvm::zip(*scales, *zeroPoints))
    parameters.push_back({scale, zeroPoint});
  return parameters;
}

/// The value whose zero point `quantized` was given, or else `quantized`.
static Value getZeroPointOwner(Value quantized) {
  // In a graph region the chain may be a cycle.
  constexpr int kMaxSteps = 64;
  for (int i = 0; i < kMaxSteps; ++i) {
    auto op = quantized.getDefiningOp<ParameterizedOpInterface>();
    Value zeroPoint = op ? op.getZeroPoint() : Value();
    auto part = zeroPoint ? zeroPoint.getDefiningOp<ZeroPointOp>() : nullptr;
    if (!part)
      break;
    quantized = part.getInput();
  }
  return quantized;
}

std::pair<int64_t, int64_t> quant_ops::getZeroPointBounds(Value quantized) {
  if (getQuantizedType(quantized).hasOffset())
    return {0, 0};
  quantized = getZeroPointOwner(quantized);
  if (auto values = getConstantZeroPoints(quantized)) {
    if (values->empty())
      return {0, 0};
    return {*llvm::min_element(*values), *llvm::max_element(*values)};
  }
  if (auto dynamic = quantized.getDefiningOp<QuantizeDynamicOp>())
    return dynamic.getCodeRange();
  auto op = quantized.getDefiningOp<ParameterizedOpInterface>();
  if (!op)
    return {INT32_MIN, INT32_MAX};

  Type operandType = getElementTypeOrSelf(op.getZeroPoint());
  bool isUnsigned =
      isUnsignedZeroPoint(operandType, getQuantizedType(quantized));
  // A splat may be too large to list.
  if (auto data = ConstantData::get(op.getZeroPoint());
      data && data->isSplat() && operandType.isInteger())
    return {data->getInteger(0, isUnsigned), data->getInteger(0, isUnsigned)};
  unsigned width = std::min(operandType.getIntOrFloatBitWidth(), 32u);
  if (isUnsigned)
    return {0, llvm::maxUIntN(width)};
  return {llvm::minIntN(width), llvm::maxIntN(width)};
}

int64_t quant_ops::evaluate(AffineExpr expr, ArrayRef<int64_t> dims) {
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return dims[dim.getPosition()];
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue();
  auto binary = cast<AffineBinaryOpExpr>(expr);
  int64_t lhs = evaluate(binary.getLHS(), dims);
  int64_t rhs = evaluate(binary.getRHS(), dims);
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return lhs + rhs;
  case AffineExprKind::Mul:
    return lhs * rhs;
  case AffineExprKind::Mod:
    return llvm::mod(lhs, rhs);
  case AffineExprKind::FloorDiv:
    return llvm::divideFloorSigned(lhs, rhs);
  default:
    return llvm::divideCeilSigned(lhs, rhs);
  }
}
