//===- Pack.cpp - Packing the weights of a gemm kernel --------------------===//

#include "CPU/Kernels/Algorithms.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// Turns `O, C/groups, kernel...` into `groups, O/groups, K`, where K runs over
/// the taps and, within each, over a multiple of `multiple` channels.
static Value flattenWindows(ImplicitLocOpBuilder &b, Value weight,
                            int64_t groups, int64_t multiple) {
  unsigned rank = getShapeOf(weight).size();
  weight = permuteDims(b, weight, getChannelsLastOrder(rank));
  weight = padToMultiple(b, weight, rank - 1, multiple);
  return splitOuter(b, mergeDims(b, weight, 1, rank - 1), 0, groups);
}

Weights cpu::packGemm(ImplicitLocOpBuilder &b, Weights weights,
                      const Problem &problem, const KernelPlan &plan,
                      unsigned depthDim) {
  auto pack = [&](Value tensor, int64_t multiple, int64_t weightsPerLoad) {
    unsigned dim = depthDim;
    if (problem.window.empty()) {
      tensor = padToMultiple(b, tensor, dim, multiple);
    } else {
      tensor = flattenWindows(b, tensor, problem.groups, multiple);
      dim = 2;
    }
    if (problem.window.empty() && problem.batchSizes.empty()) {
      unsigned units = getShapeOf(tensor).size() - 2;
      tensor = mergeDims(b, tensor, 0, units + 1);
      dim -= units;
    }
    return packPanels(b, tensor, dim, plan.getTileColumns(), weightsPerLoad);
  };
  auto toPanels = [&](Value parameter, int64_t together) {
    return pack(parameter, /*multiple=*/1, together);
  };
  for (BlockParameter *parameter : {&weights.scales, &weights.offsets})
    packParameter(b, *parameter, plan.instruction->n, toPanels);
  if (weights.zeroPoints)
    weights.zeroPoints = toPanels(weights.zeroPoints, /*together=*/1);
  Encoding encoding = problem.getEncoding();
  encoding.isUnmasked = plan.getUnmasked();
  auto format = WeightFormat::get(encoding, *plan.instruction);
  if (problem.weightType.isInteger())
    weights.codes = convertElements(b, weights.codes, problem.weightType);
  weights.codes = format->pack(
      b, pack(weights.codes, std::max<int64_t>(problem.blockSize, 1),
              format->weightsPerLoad * format->loadsPerGroup));
  return weights;
}
