//===- Operand.cpp - A tensor taken apart for lowering --------------------===//

#include "Lowering/Operand.h"

#include "Dialect/Constants.h"
#include "Dialect/Shapes.h"
#include "Numerics/Formats.h"
#include "Numerics/Scalars.h"
#include "Numerics/Tables.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::quant_ops;

Operand::Operand(Value value, ValueRange parts)
    : type(getQuantizedType(value)), storage(parts[0]) {
  if (!type)
    return;
  scale = parts[1];
  if (type.hasOffset())
    offset = parts[2];
  else if (!type.hasFloatZeroPoint())
    std::tie(minZeroPoint, maxZeroPoint) = getZeroPointBounds(value);
  if (type.hasFloatZeroPoint() || minZeroPoint || maxZeroPoint)
    zeroPoint = parts[2];
}

static SmallVector<Value> takeApart(ImplicitLocOpBuilder &b, Value value) {
  if (!getQuantizedType(value))
    return {value};
  QuantizedParts parts = getParts(b, b.getLoc(), value);
  return {parts.storage, parts.scale, parts.zeroPoint};
}

Operand::Operand(ImplicitLocOpBuilder &b, Value value)
    : Operand(value, takeApart(b, value)) {}

CodeRange Operand::getCentredRange() const {
  if (type.getTable() && hasIntegerCodes()) {
    auto entries = type.getTable().getValues<int8_t>();
    return {*llvm::min_element(entries), *llvm::max_element(entries)};
  }
  return {type.getStorageMin() - maxZeroPoint,
          type.getStorageMax() - minZeroPoint};
}

IntegerType Operand::getCentredType() const {
  if (!zeroPoint && !type.isUnsigned())
    return cast<IntegerType>(type.getStorageType());
  auto [min, max] = getCentredRange();
  unsigned width = type.getStorageWidth() < 8 || type.getTable() ? 8 : 16;
  while (!llvm::isIntN(width, min) || !llvm::isIntN(width, max))
    width *= 2;
  return IntegerType::get(type.getContext(), width);
}

Value Operand::centre(ImplicitLocOpBuilder &b, Value code, Value zeroPoint,
                      Type resultType) const {
  if (type.getTable())
    return resizeInteger(b, lookUp(b, type.getTable(), code), resultType);
  Value wide = resizeInteger(b, code, resultType, type.isUnsigned());
  if (!zeroPoint)
    return wide;
  return arith::SubIOp::create(b, wide,
                               resizeInteger(b, zeroPoint, resultType));
}

Value Operand::decode(ImplicitLocOpBuilder &b, QuantizedParts element) const {
  if (!type)
    return widenToF32(b, element.storage);
  Value steps;
  if (!type.hasIntegerStorage()) {
    steps = decodeSmallFloat(b, element.storage);
  } else if (type.getTable() && !hasIntegerCodes()) {
    steps = lookUp(b, type.getTable(), element.storage);
  } else {
    Value zeroPoint = type.isUniformInteger() ? element.zeroPoint : Value();
    Type wide = b.getIntegerType(std::max(32u, getCentredType().getWidth()));
    steps = arith::SIToFPOp::create(
        b, b.getF32Type(), centre(b, element.storage, zeroPoint, wide));
    if (type.hasFloatZeroPoint())
      steps = arith::SubFOp::create(b, steps, element.zeroPoint);
  }
  Value real = arith::MulFOp::create(b, steps, widenToF32(b, element.scale));
  if (!type.hasOffset())
    return real;
  return arith::AddFOp::create(b, real, widenToF32(b, element.zeroPoint));
}

Value Operand::decode(ImplicitLocOpBuilder &b, Value code,
                      ArrayRef<Index> indices) const {
  SmallVector<Index> which;
  if (type)
    for (AffineExpr expr : type.getIndexMap().getResults())
      which.push_back(Index::evaluate(expr, indices));
  return decode(b, {code, extractElement(b, scale, which),
                    extractElement(b, getZeroPointOrOffset(), which)});
}

/// Returns `c` if `map` uses `dim` only as a result `dim floordiv c`.
static std::optional<int64_t> getBlockSize(AffineMap map, unsigned dim) {
  auto uses = llvm::filter_to_vector(
      map.getResults(), [&](AffineExpr e) { return e.isFunctionOfDim(dim); });
  auto use = uses.size() == 1 ? dyn_cast<AffineBinaryOpExpr>(uses[0]) : nullptr;
  if (!use || use.getKind() != AffineExprKind::FloorDiv ||
      !isa<AffineDimExpr>(use.getLHS()))
    return std::nullopt;
  return cast<AffineConstantExpr>(use.getRHS()).getValue();
}

Value quant_ops::mapWithParameters(
    ImplicitLocOpBuilder &b, Value data, AffineMap indexMap,
    function_ref<Value(Value, ReadParameterFn)> fn) {
  // Blocks that divide a dimension become a loop of their own, so that the
  // parameters can be operands with a plain indexing map.
  ArrayRef<int64_t> shape = getShapeOf(data);
  SmallVector<unsigned> splits;
  SmallVector<AffineExpr> positions;
  for (auto [dim, size] : llvm::enumerate(shape)) {
    unsigned loop = dim + splits.size();
    positions.push_back(b.getAffineDimExpr(loop));
    std::optional<int64_t> block = getBlockSize(indexMap, dim);
    if (!block || size <= 0 || size % *block)
      continue;
    data = splitInner(b, data, loop, *block);
    positions.back() = positions.back() * *block;
    splits.push_back(loop);
  }
  AffineMap map = indexMap.replaceDimsAndSymbols(
      positions, {}, shape.size() + splits.size(), 0);

  Value result = buildElementwise(b, getSizes(b, data), [&](auto &body) {
    return fn(body.read(data),
              [&](Value parameter) { return body.read(parameter, map); });
  });
  for (unsigned loop : llvm::reverse(splits))
    result = mergeDims(b, result, loop);
  return result;
}

Value quant_ops::spreadParameter(ImplicitLocOpBuilder &b,
                                 const Operand &operand, Value parameter,
                                 unsigned dim, int64_t blockSize) {
  if (!parameter)
    return {};
  return spreadParameter(b, operand.storage, operand.type.getIndexMap(),
                         parameter, dim, blockSize);
}

Value quant_ops::spreadParameter(ImplicitLocOpBuilder &b, Value data,
                                 AffineMap indexMap, Value parameter,
                                 unsigned dim, int64_t blockSize) {
  SmallVector<Index> sizes = getSizes(b, data);
  sizes[dim] = sizes[dim].ceilDiv(blockSize);
  AffineExpr block = b.getAffineDimExpr(dim);
  AffineMap map = indexMap.replace(block, block * blockSize, sizes.size(), 0);
  return buildElementwise(
      b, sizes, [&](GenericBody &body) { return body.read(parameter, map); });
}

Value quant_ops::centreTensor(ImplicitLocOpBuilder &b, const Operand &operand) {
  if (!operand.zeroPoint && !operand.type.isUnsigned())
    return operand.storage;
  auto centre = [&](Value code, Value zeroPoint) {
    return operand.centre(b, code, zeroPoint, operand.getCentredType());
  };
  if (!operand.zeroPoint)
    return mapElements(b, operand.storage,
                       [&](ValueRange code) { return centre(code[0], {}); });
  return mapWithParameters(b, operand.storage, operand.type.getIndexMap(),
                           [&](Value code, ReadParameterFn read) {
                             return centre(code, read(operand.zeroPoint));
                           });
}

Value quant_ops::decodeTensor(ImplicitLocOpBuilder &b, const Operand &operand,
                              Type elementType) {
  return mapWithParameters(b, operand.storage, operand.type.getIndexMap(),
                           [&](Value code, ReadParameterFn read) {
                             Value real = operand.decode(
                                 b, {code, read(operand.scale),
                                     read(operand.getZeroPointOrOffset())});
                             return narrowFromF32(b, real, elementType);
                           });
}
