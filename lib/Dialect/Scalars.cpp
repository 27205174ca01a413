//===- Scalars.cpp - Scalar constants and scales --------------------------===//

#include "Dialect/Scalars.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::quant_ops;

static Value createSplat(ImplicitLocOpBuilder &b, Type type, TypedAttr value) {
  if (auto shaped = dyn_cast<ShapedType>(type))
    value = DenseElementsAttr::get(shaped, Attribute(value));
  return arith::ConstantOp::create(b, value);
}

Value quant_ops::createInteger(ImplicitLocOpBuilder &b, Type type,
                               int64_t value) {
  Type element = getElementTypeOrSelf(type);
  unsigned width = element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
  APInt bits = APInt(64, value, /*isSigned=*/true).sextOrTrunc(width);
  return createSplat(b, type, b.getIntegerAttr(element, bits));
}

Value quant_ops::createFloat(ImplicitLocOpBuilder &b, Type type, double value) {
  return createSplat(b, type,
                     b.getFloatAttr(getElementTypeOrSelf(type), value));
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
  return b.createOrFold<arith::ExtFOp>(b.getF32Type(), value);
}

Value quant_ops::createScaleRatioF64(ImplicitLocOpBuilder &b, Value from,
                                     Value to) {
  from = b.createOrFold<arith::ExtFOp>(b.getF64Type(), widenToF32(b, from));
  to = b.createOrFold<arith::ExtFOp>(b.getF64Type(), widenToF32(b, to));
  return b.createOrFold<arith::DivFOp>(from, to);
}
