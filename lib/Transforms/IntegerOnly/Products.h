//===- Products.h - Products with any bias as accumulators ----------------===//

#ifndef QUANT_OPS_LIB_TRANSFORMS_INTEGERONLY_PRODUCTS_H
#define QUANT_OPS_LIB_TRANSFORMS_INTEGERONLY_PRODUCTS_H

#include "Transforms/Support/Sweep.h"
#include "quant-ops/Dialect/QuantOps.h"

namespace mlir::quant_ops {

/// Puts products in accumulator form, and remembers what their biases lose in
/// that. A result with steps finer than the accumulator's needs it back.
class RoundedBiases {
public:
  LogicalResult useAccumulators(Sweep &sweep, ProductOpInterface op);

  /// How far `value` is off, if it is a dequantized accumulator; or else 0.
  double getError(Value value) const;

  /// Builds an op that adds to `value` what it is off by, which must not be 0.
  Value buildCorrected(Value value) const;

private:
  /// For each channel, the bias less the rounded one.
  DenseMap<Value, SmallVector<float>> remainders;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_TRANSFORMS_INTEGERONLY_PRODUCTS_H
