//===- Parameters.h - What is known of quantized values -------------------===//

#ifndef QUANT_OPS_LIB_TRANSFORMS_SUPPORT_PARAMETERS_H
#define QUANT_OPS_LIB_TRANSFORMS_SUPPORT_PARAMETERS_H

#include "mlir/IR/Dominance.h"
#include "quant-ops/Dialect/QuantOps.h"

namespace mlir::quant_ops {

/// The least and the greatest code.
using CodeBounds = std::pair<int64_t, int64_t>;

/// A scale and an integer zero point, and the spec's formulas on them.
struct Parameter {
  float dequantize(int64_t code) const;
  int64_t quantize(float real, CodeBounds range, bool reciprocal = false) const;

  /// The greatest `abs(code - zeroPoint)` over `range`.
  int64_t getMaxDistance(CodeBounds range) const;

  bool operator==(const Parameter &other) const {
    return scale == other.scale && zeroPoint == other.zeroPoint;
  }

  float scale;
  int64_t zeroPoint;
};

/// The parameters of `quantized` in row-major order, if its storage is integer
/// and they are constant.
std::optional<SmallVector<Parameter>> getConstantParameters(Value quantized);

/// The codes that `quantized`, which has integer storage, can hold.
CodeBounds getCodeRange(Value quantized);

/// The greatest `abs(code - zeroPoint)` that `quantized` can hold.
int64_t getMaxDistance(Value quantized);

/// Whether every scale is provably finite and above zero.
bool hasPositiveScales(Value quantized);

/// Whether two values provably have the same storage type and the same lists of
/// parameters, whatever their shapes.
bool haveSameParameters(Value lhs, Value rhs);

/// A type with one f32 scale, and one i32 zero point unless `symmetric`.
QuantizedTensorType getPerTensorType(ArrayRef<int64_t> shape, Type storageType,
                                     bool symmetric);

/// Builds the scale and zero point operands for `parameter`.
std::pair<Value, Value> createParameters(ImplicitLocOpBuilder &b,
                                         Parameter parameter, bool symmetric);

/// Sets `qmin` and `qmax`, leaving out those that are the storage's own.
void setCodeRange(Operation *op, CodeBounds range);

/// The quantized operand of the `dequantize` that gives `value`, or null.
Value getDequantizedSource(Value value);

/// Follows float values forward from the ops that dequantize.
class Origins {
public:
  explicit Origins(Operation *root);

  /// Whether `value` is float, and computed from quantized data.
  bool isDequantized(Value value) const { return dequantized.contains(value); }

  bool mayBeNaN(Value value) const;

private:
  /// A bound on the magnitude of the elements, or NaN if they may be NaN.
  double getBound(Value value) const;
  double computeBound(Operation *op) const;
  void visit(Operation *op, DominanceInfo &dominance);

  DenseSet<Value> dequantized;
  DenseMap<Value, double> bounds;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_TRANSFORMS_SUPPORT_PARAMETERS_H
