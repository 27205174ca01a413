//===- Codes.h - Between quantized tensors and fixed point ----------------===//

#ifndef QUANT_OPS_LIB_TRANSFORMS_INTEGERONLY_CODES_H
#define QUANT_OPS_LIB_TRANSFORMS_INTEGERONLY_CODES_H

#include "Transforms/IntegerOnly/FixedPoint.h"
#include "quant-ops/Dialect/QuantOps.h"

namespace mlir::quant_ops {

/// Refuses parameters that integer arithmetic cannot work with.
LogicalResult checkParameters(Sweep &sweep, Value quantized);

/// Builds the reals of quantized tensors, and the codes of reals. In i32 that
/// is the work of `requantize`, and in i64 that of a generic. A failure in i32
/// may give no reason, since i64 is tried next.
struct Coder {
  FailureOr<Fixed> read(ImplicitLocOpBuilder &b, Value quantized) const;

  /// Builds the result of `op` for the input `x`. Refuses if it could be off by
  /// over `kMaxStepsOff`. The parameters of `op` must have been checked.
  FailureOr<Value> quantize(ImplicitLocOpBuilder &b, QuantizeOp op,
                            Fixed x) const;

  /// As above, for an input that is the quantized tensor `source` and is off by
  /// at most `error`. One of the two must be per tensor.
  FailureOr<Value> requantize(ImplicitLocOpBuilder &b, QuantizeOp op,
                              Value source, double error) const;

  /// Builds `x` as floats, for the users that are not converted.
  FailureOr<Value> dequantize(ImplicitLocOpBuilder &b, Fixed x,
                              Type type) const;

  Sweep &sweep;
  FixedArithmetic arithmetic;
  RoundingAttr rounding;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_TRANSFORMS_INTEGERONLY_CODES_H
