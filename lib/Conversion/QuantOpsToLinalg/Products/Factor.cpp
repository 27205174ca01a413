//===- Factor.cpp - Codes as signed integers ------------------------------===//

#include "Conversion/QuantOpsToLinalg/Products/Factor.h"

#include "Builder/Generics.h"
#include "Numerics/Scalars.h"

using namespace mlir;
using namespace mlir::quant_ops;

Factor::Factor(const Operand &operand, bool centres)
    : operand(operand), type(operand.getCentredType()) {
  unsigned width = operand.type.getStorageWidth();
  if (operand.type.getTable() || (width < 8 && type.getWidth() <= 8)) {
    // Hosts have kernels only for whole bytes, and these integers fit one.
    isCentred = true;
    type = IntegerType::get(type.getContext(), 8);
    return;
  }
  isCentred = centres || width > 16;
  if (isCentred)
    return;
  type = IntegerType::get(type.getContext(), std::max(width, 8u));
  if (operand.type.isUnsigned())
    shift = int64_t(1) << (width - 1);
  hasRemainder = operand.minZeroPoint != shift || operand.maxZeroPoint != shift;
}

Value Factor::convert(ImplicitLocOpBuilder &b, Value code,
                      Value zeroPoint) const {
  if (!isCentred)
    return resizeInteger(
        b, shift ? withConstant<arith::XOrIOp>(b, code, shift) : code, type);
  if (zeroPoint || !operand.type.isUnsigned() || operand.type.getTable())
    return operand.centre(b, code, zeroPoint, type);
  // Upstream would fuse a bare `extui` into the sum, and then specialize that
  // to a signed op.
  return withConstant<arith::AndIOp>(b, resizeInteger(b, code, type),
                                     operand.type.getStorageMax());
}

Value Factor::getRemainder(ImplicitLocOpBuilder &b, Value zeroPoint,
                           Type type) const {
  return zeroPoint ? withConstant<arith::SubIOp>(
                         b, resizeInteger(b, zeroPoint, type), shift)
                   : createInteger(b, type, -shift);
}

CodeRange Factor::getRange() const {
  return isCentred ? operand.getCentredRange()
                   : CodeRange(operand.type.getStorageMin() - shift,
                               operand.type.getStorageMax() - shift);
}

Value Factor::convertTensor(ImplicitLocOpBuilder &b) const {
  if (isCentred && operand.zeroPoint)
    return mapWithParameters(b, operand.storage, operand.type.getIndexMap(),
                             [&](Value code, ReadParameterFn read) {
                               return convert(b, code, read(operand.zeroPoint));
                             });
  if (!operand.type.isUnsigned() && type == operand.type.getStorageType())
    return operand.storage;
  return mapElements(b, operand.storage,
                     [&](ValueRange code) { return convert(b, code[0], {}); });
}
