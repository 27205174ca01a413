//===- Scalars.cpp - Building scalars -------------------------------------===//

#include "Numerics/Scalars.h"

#include "Numerics/Formats.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::quant_ops;
using arith::AtomicRMWKind;

Value quant_ops::createInteger(ImplicitLocOpBuilder &b, Type type,
                               int64_t value) {
  // Upstream's helper takes any type but an integer for a shaped one.
  if (type.isIndex())
    return arith::ConstantIndexOp::create(b, value);
  unsigned width = getScalarWidth(getElementTypeOrSelf(type));
  return createScalarOrSplatConstant(
      b, b.getLoc(), type,
      APInt(64, value, /*isSigned=*/true).sextOrTrunc(width));
}

Value quant_ops::createFloat(ImplicitLocOpBuilder &b, Type type, double value) {
  return createScalarOrSplatConstant(
      b, b.getLoc(), type,
      b.getFloatAttr(getElementTypeOrSelf(type), value).getValue());
}

Value quant_ops::compareWithConstant(ImplicitLocOpBuilder &b,
                                     arith::CmpIPredicate predicate,
                                     Value value, int64_t constant) {
  return b.createOrFold<arith::CmpIOp>(
      predicate, value, createInteger(b, value.getType(), constant));
}

Value quant_ops::resizeInteger(ImplicitLocOpBuilder &b, Value value, Type type,
                               bool isUnsigned) {
  Type from = getElementTypeOrSelf(value);
  if (from == type)
    return value;
  bool narrows = from.getIntOrFloatBitWidth() > type.getIntOrFloatBitWidth();
  if (auto vector = dyn_cast<VectorType>(value.getType()))
    type = vector.clone(type);
  if (narrows)
    return b.createOrFold<arith::TruncIOp>(type, value);
  return isUnsigned ? b.createOrFold<arith::ExtUIOp>(type, value)
                    : b.createOrFold<arith::ExtSIOp>(type, value);
}

Value quant_ops::narrowFromF32(ImplicitLocOpBuilder &b, Value value,
                               Type type) {
  if (StorageFormat::get(type))
    return encodeSmallFloat(b, value, cast<FloatType>(type));
  return type.isF32() ? value : arith::TruncFOp::create(b, type, value);
}

/// An e8m0 is the exponent field of an f32, except that 0 stands for 2^-127 and
/// 255 for NaN. Both differ from the shifted code in just the top mantissa bit.
static Value widenE8M0(ImplicitLocOpBuilder &b, Value value) {
  Type i32 = b.getI32Type();
  auto constant = [&](int64_t c) { return createInteger(b, i32, c); };
  Value code = b.createOrFold<arith::ExtUIOp>(
      i32, b.createOrFold<arith::BitcastOp>(b.getI8Type(), value));
  Value bits = b.createOrFold<arith::ShLIOp>(code, constant(23));
  Value below = b.createOrFold<arith::SubIOp>(code, constant(1));
  Value isOrdinary = b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ult,
                                                   below, constant(254));
  Value special = b.createOrFold<arith::OrIOp>(bits, constant(1 << 22));
  return b.createOrFold<arith::BitcastOp>(
      b.getF32Type(),
      b.createOrFold<arith::SelectOp>(isOrdinary, bits, special));
}

Value quant_ops::widenToF32(ImplicitLocOpBuilder &b, Value value) {
  if (value.getType().isF32())
    return value;
  if (isa<Float8E8M0FNUType>(value.getType()))
    return widenE8M0(b, value);
  if (StorageFormat::get(value.getType()))
    return decodeSmallFloat(b, value);
  return b.createOrFold<arith::ExtFOp>(b.getF32Type(), value);
}

Value quant_ops::createScaleRatioF64(ImplicitLocOpBuilder &b, Value from,
                                     Value to) {
  from = b.createOrFold<arith::ExtFOp>(b.getF64Type(), widenToF32(b, from));
  to = b.createOrFold<arith::ExtFOp>(b.getF64Type(), widenToF32(b, to));
  return b.createOrFold<arith::DivFOp>(from, to);
}

Value quant_ops::createNumber(ImplicitLocOpBuilder &b, Type type,
                              double value) {
  return isa<FloatType>(type)
             ? createFloat(b, type, value)
             : createInteger(b, type, static_cast<int64_t>(value));
}

Value quant_ops::createZero(ImplicitLocOpBuilder &b, Type type) {
  // e8m0 has no zero; its all-zero bits are its least value.
  if (auto real = dyn_cast<Float8E8M0FNUType>(type))
    return arith::ConstantOp::create(
        b,
        b.getFloatAttr(type, APFloat(real.getFloatSemantics(), APInt(8, 0))));
  return arith::ConstantOp::create(b, b.getZeroAttr(type));
}

static AtomicRMWKind getExtremumKind(bool isMax, bool isUnsigned, Type type) {
  if (isa<FloatType>(getElementTypeOrSelf(type)))
    return isMax ? AtomicRMWKind::maximumf : AtomicRMWKind::minimumf;
  if (isUnsigned)
    return isMax ? AtomicRMWKind::maxu : AtomicRMWKind::minu;
  return isMax ? AtomicRMWKind::maxs : AtomicRMWKind::mins;
}

Value quant_ops::createExtremum(ImplicitLocOpBuilder &b, bool isMax,
                                bool isUnsigned, Value lhs, Value rhs) {
  return arith::getReductionOp(
      getExtremumKind(isMax, isUnsigned, lhs.getType()), b, b.getLoc(), lhs,
      rhs);
}

Value quant_ops::createTypeLimit(ImplicitLocOpBuilder &b, bool isMax,
                                 bool isUnsigned, Type type) {
  return arith::getIdentityValue(getExtremumKind(!isMax, isUnsigned, type),
                                 type, b, b.getLoc());
}
