//===- Accumulation.h - From the real to the accumulator form -------------===//

#ifndef QUANT_OPS_LIB_TRANSFORMS_FUSION_ACCUMULATION_H
#define QUANT_OPS_LIB_TRANSFORMS_FUSION_ACCUMULATION_H

#include "mlir/IR/PatternMatch.h"
#include "quant-ops/Dialect/QuantOps.h"

namespace mlir::quant_ops {

/// What a product of two quantized operands is in accumulator form.
struct Accumulation {
  /// Refuses unless `op` has such a form, with constant scales.
  static FailureOr<Accumulation> analyze(RewriterBase &rewriter,
                                         ProductOpInterface op);

  /// Replaces a real-form `op` by the accumulator form and a `dequantize`,
  /// which it returns, unless the sum with `bias`, which may be empty, could
  /// overflow.
  FailureOr<Value> apply(RewriterBase &rewriter, ArrayRef<double> bias) const;

  /// A bound on the magnitude of the sums, with `bias`.
  double getBound(ArrayRef<double> bias) const;

  float getScale(size_t channel) const {
    return scales[channel % scales.size()];
  }

  ProductOpInterface op;
  size_t numChannels;
  /// `sx * sw` for each scale of the weight.
  SmallVector<float> scales;
};

/// Each code of a constant quantized `bias` less its zero point, and its scale.
std::optional<SmallVector<std::pair<double, float>>>
getCentredCodes(Value bias);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_TRANSFORMS_FUSION_ACCUMULATION_H
