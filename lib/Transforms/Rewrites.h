//===- Rewrites.h - The steps that the passes are made of -----------------===//

#ifndef QUANT_OPS_LIB_TRANSFORMS_REWRITES_H
#define QUANT_OPS_LIB_TRANSFORMS_REWRITES_H

#include "Transforms/Support/Sweep.h"
#include "quant-ops/Dialect/QuantOps.h"

namespace mlir::quant_ops {

/// The work of `--quant-ops-fuse-qdq`, with remarks if `explain`.
void fuseQDQ(Sweep &sweep, bool explain);

/// The work of `--quant-ops-share-qparams`, with remarks if `explain`.
void shareParameters(Sweep &sweep, bool explain);

/// Gives each cluster of storage ops one set of parameters.
void unifyParameters(Sweep &sweep);

/// What a product of two quantized operands is in accumulator form.
struct Accumulation {
  /// Refuses unless `op` has such a form, with constant scales.
  static FailureOr<Accumulation> analyze(Sweep &sweep, ProductOpInterface op);

  /// Replaces a real-form `op` by the accumulator form and a `dequantize`,
  /// which it returns, unless the sum with `bias`, which may be empty, could
  /// overflow.
  FailureOr<Value> apply(Sweep &sweep, ArrayRef<double> bias) const;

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

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_TRANSFORMS_REWRITES_H
