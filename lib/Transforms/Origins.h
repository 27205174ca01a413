//===- Origins.h - Which floats come from quantized data ------------------===//

#ifndef QUANT_OPS_LIB_TRANSFORMS_ORIGINS_H
#define QUANT_OPS_LIB_TRANSFORMS_ORIGINS_H

#include "mlir/IR/Operation.h"

#include <cmath>

namespace mlir::quant_ops {

/// Follows float values back to the ops that dequantize, on demand, and keeps
/// what it finds.
class Origins {
public:
  /// Whether `value` is float, and computed from quantized data.
  bool isDequantized(Value value);
  bool mayBeNaN(Value value);

  /// Drops what is known of the values that `op` defines.
  void forget(Operation *op);

private:
  struct Facts {
    bool isDequantized = false;
    /// A bound on the magnitude of the elements, or NaN if they may be NaN.
    double bound = NAN;
  };

  void resolve(Value value);
  double getBound(Value value) const;
  double computeBound(Operation *op) const;

  /// The first result of an op stands for all of them.
  DenseMap<Value, Facts> known;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_TRANSFORMS_ORIGINS_H
