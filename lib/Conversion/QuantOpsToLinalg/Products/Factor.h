//===- Factor.h - Codes as signed integers --------------------------------===//

#ifndef QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_PRODUCTS_FACTOR_H
#define QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_PRODUCTS_FACTOR_H

#include "Analysis/Bounds.h"
#include "Lowering/Operand.h"

namespace mlir::quant_ops {

/// How the codes of an operand become the signed integers that are multiplied.
struct Factor {
  Factor(const Operand &operand, bool centres);

  /// Builds the integer for a scalar code, given the operand's zero point.
  Value convert(ImplicitLocOpBuilder &b, Value code, Value zeroPoint) const;
  /// Builds the integers for all the codes.
  Value convertTensor(ImplicitLocOpBuilder &b) const;
  /// Builds what is left of a zero point, as `type`.
  Value getRemainder(ImplicitLocOpBuilder &b, Value zeroPoint, Type type) const;
  CodeRange getRange() const;

  const Operand &operand;
  /// Whether the integers are `q - z`. If not, they are `q - shift`.
  bool isCentred;
  int64_t shift = 0;
  /// Whether that leaves some of the zero point to take out of the sums.
  bool hasRemainder = false;
  IntegerType type;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_PRODUCTS_FACTOR_H
