//===- Weights.h - Weights as kernels read them ---------------------------===//

#ifndef QUANT_OPS_LIB_CPU_KERNELS_WEIGHTS_H
#define QUANT_OPS_LIB_CPU_KERNELS_WEIGHTS_H

#include "CPU/Kernels/Plan.h"
#include "Utils/Products.h"

namespace mlir::quant_ops::cpu {

/// The codes of a weight, with the parameters that the kernel applies to them.
/// Those have the codes' layout, with an entry for each block of channels.
struct Weights {
  Value codes, scales, zeroPoints;
  /// Subtracted from every code, before any of `zeroPoints`.
  int64_t offset = 0;

  Weights transform(function_ref<Value(Value)> fn) const {
    return {fn(codes), scales ? fn(scales) : Value(),
            zeroPoints ? fn(zeroPoints) : Value(), offset};
  }
};

/// Sets what `problem` says of the sizes of centred integer weights and sums.
void measureWeights(const Product &product, Problem &problem);

/// Builds the codes that `problem` describes. `block` channels of the weight
/// share parameters.
Weights encodeWeights(ImplicitLocOpBuilder &b, const Product &product,
                      const Problem &problem, int64_t block);

/// Lays out weights for `plan`. Those of a convolution come as `O, C/groups,
/// kernel...`; those of a matmul have their channels at `depthDim`.
Weights packWeights(ImplicitLocOpBuilder &b, const Weights &weights,
                    const Problem &problem, const Plan &plan,
                    unsigned depthDim);

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_KERNELS_WEIGHTS_H
