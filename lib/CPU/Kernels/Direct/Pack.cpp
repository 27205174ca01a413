//===- Pack.cpp - Packing the weights of a direct kernel ------------------===//

#include "CPU/Kernels/Algorithms.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// Gives panels as for gemm, but with each row of the window padded to whole
/// instructions.
Value cpu::packDirect(ImplicitLocOpBuilder &b, Value weight,
                      const Problem &problem, const KernelPlan &plan) {
  int64_t k = plan.instruction->k;
  weight = convertElements(b, weight, problem.weightType);
  weight = mergeDims(b, permuteDims(b, weight, getChannelsLastOrder(4)), 2);
  weight = mergeDims(b, padToMultiple(b, weight, 2, k), 1);
  return packPanels(b, splitOuter(b, weight, 0, problem.groups), /*depthDim=*/2,
                    plan.getTileColumns(), k);
}
