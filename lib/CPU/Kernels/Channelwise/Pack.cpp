//===- Pack.cpp - Packing the weights of a channelwise kernel -------------===//

#include "CPU/Kernels/Algorithms.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// Gives `window rows, steps along a row, steps of a tap, O, K`. The K of an
/// instruction are channels of a group, or taps if the group has one channel.
Value cpu::packChannelwise(ImplicitLocOpBuilder &b, Value weight,
                           const Problem &problem, const KernelPlan &plan) {
  int64_t k = plan.instruction->k;
  weight = convertElements(b, weight, plan.weight_type.getValue());
  if (problem.depth == 1)
    return permuteDims(b, padAndSplit(b, weight, 3, k), {2, 3, 1, 0, 4});
  return permuteDims(b, padAndSplit(b, weight, 1, k), {3, 4, 1, 0, 2});
}
