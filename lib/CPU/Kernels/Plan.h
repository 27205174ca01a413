//===- Plan.h - Choosing how to run a product -----------------------------===//

#ifndef QUANT_OPS_LIB_CPU_KERNELS_PLAN_H
#define QUANT_OPS_LIB_CPU_KERNELS_PLAN_H

#include "CPU/IR/Kernel.h"
#include "CPU/Target.h"

namespace mlir::quant_ops::cpu {

/// What the cost model knows of one convolution or matmul.
struct Problem {
  /// The sizes of the result that select weights, and those that do not. They
  /// leave out the channels, and may be dynamic.
  SmallVector<int64_t> batchSizes, rowSizes;
  /// Empty for a matmul.
  SmallVector<int64_t, 3> window, strides, dilations;
  int64_t groups = 1;
  /// The input and the output channels of a group.
  int64_t depth = 0, columns = 0;

  /// A step that is always right, and the type that weights are stored in.
  Step step = Step::Float;
  Type weightType;
  /// The channels that share the parameters that the kernel applies, or 0.
  int64_t blockSize = 0;
  bool hasScales = false, hasZeroPoints = false;

  /// What allows faster forms. The magnitudes bound centred integers.
  bool hasByteInput = false, hasConstantWeights = false;
  int64_t inputMagnitude = 0, weightMagnitude = 0, sumMagnitude = 0;
};

struct Plan {
  PlanAttr attr;
  Type weightType;
  /// Shapes that the generated code takes its layout from.
  SmallVector<Type> scratchTypes;
  /// The columns whose sums are held in scratch at a time.
  int64_t chunkColumns = 0;
  /// Estimated processor cycles.
  double cost = 0;
};

/// Returns the cheapest plan. The number of threads only affects how tasks are
/// cut, so that results do not depend on it.
Plan choosePlan(const Problem &problem, const Target &target, int64_t threads);

/// Whether each lane can have a group of its own.
bool suitsChannelwise(const Problem &problem, const Target &target);

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_KERNELS_PLAN_H
