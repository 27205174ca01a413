//===- Algorithms.h - Planning, packing and emitting a kernel -------------===//

#ifndef QUANT_OPS_LIB_CPU_KERNELS_ALGORITHMS_H
#define QUANT_OPS_LIB_CPU_KERNELS_ALGORITHMS_H

#include "CPU/Formats/Panels.h"
#include "CPU/Kernels/CostModel.h"
#include "Lowering/Products.h"

namespace mlir::quant_ops::cpu {

/// The codes of a weight, with the parameters that the kernel applies to them.
/// Those have the codes' layout, with an entry for some blocks of channels.
struct Weights {
  /// Applies `fn` to each tensor that has the codes' layout.
  Weights transform(function_ref<Value(Value)> fn) const;

  Value codes, table, zeroPoints;
  BlockParameter scales, offsets;
  /// Subtracted from every code, before any of `zeroPoints`.
  int64_t zeroPoint = 0;
  /// Whether scales or offsets are floats that are stored as codes, in a form
  /// that the kernel does not decode itself.
  bool hasComputedParameters = false;
};

/// Records in `problem` how large centred integer weights and their sums can
/// be.
void measureWeights(const Product &product, Problem &problem);

/// Sets up `problem` for a kernel that decodes the weight's own codes, `block`
/// channels at a time, and chooses an instruction on bytes if one is exact.
void chooseEncoding(const Product &product, const Target &target, int64_t block,
                    Problem &problem);

/// Builds the codes that `problem` describes. `block` channels of the weight
/// share parameters.
Weights encodeWeights(ImplicitLocOpBuilder &b, const Product &product,
                      const Problem &problem, int64_t block);

/// Converts a tensor of codes to f32, or to another width of integer.
Value convertElements(ImplicitLocOpBuilder &b, Value tensor, Type type);

/// Names the algorithm and the instruction of `plan`.
std::string getKernelName(const KernelPlan &plan);

/// Returns the cheapest plan, and reports the candidates as remarks at `loc`.
/// The number of threads only affects how tasks are cut, so that results do not
/// depend on it.
KernelPlan choosePlan(const CostModel &model, Location loc);

/// Lays out weights for `plan`, with generics that fold away if the weights are
/// constant. Those of a convolution come as `O, C/groups, kernel...`; those of
/// a matmul have their channels at `depthDim`.
Weights packWeights(ImplicitLocOpBuilder &b, Weights weights,
                    const Problem &problem, const KernelPlan &plan,
                    unsigned depthDim);

/// Builds the code for a kernel on buffers, and leaves the op itself.
void emitKernel(VectorBuilder &b, KernelOp op);

// Each algorithm has its own form of those three, in a folder of its name.

KernelPlan planGemm(const CostModel &model, const Instruction &instruction);
Weights packGemm(ImplicitLocOpBuilder &b, Weights weights,
                 const Problem &problem, const KernelPlan &plan,
                 unsigned depthDim);
void emitGemm(VectorBuilder &b, KernelOp op);

/// Returns a plan if the problem is a convolution that suits it.
std::optional<KernelPlan> planDirect(const CostModel &model,
                                     const Instruction &instruction);
Value packDirect(ImplicitLocOpBuilder &b, Value weight, const Problem &problem,
                 const KernelPlan &plan);
void emitDirect(VectorBuilder &b, KernelOp op);

/// Returns a plan for each variant that is exact for the problem.
SmallVector<KernelPlan, 2> planWinograd(const CostModel &model);
Value packWinograd(ImplicitLocOpBuilder &b, Value weight,
                   const Problem &problem, const KernelPlan &plan);
void emitWinograd(VectorBuilder &b, KernelOp op);

/// Whether each lane can have a group of its own.
bool suitsChannelwise(const Problem &problem, const Target &target);
KernelPlan planChannelwise(const CostModel &model,
                           const Instruction &instruction);
Value packChannelwise(ImplicitLocOpBuilder &b, Value weight,
                      const Problem &problem, const KernelPlan &plan);
void emitChannelwise(VectorBuilder &b, KernelOp op);

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_KERNELS_ALGORITHMS_H
