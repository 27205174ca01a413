//===- Plan.cpp - Planning a Winograd kernel ------------------------------===//

#include "CPU/Kernels/Algorithms.h"
#include "CPU/Kernels/Winograd/Variants.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// The cycles of the input and of the output transform, for each element of a
/// tile and each vector of channels, with its way through scratch.
static constexpr double kInputCycles = 7, kOutputCycles = 5;
/// The output transform runs on this many vectors of columns at a time.
static constexpr int64_t kChunkVectors = 4;

static bool isExact(const WinogradVariant &variant, const Problem &problem) {
  auto isAll = [](ArrayRef<int64_t> values, int64_t value) {
    return values == ArrayRef<int64_t>({value, value});
  };
  return problem.instruction->operandWidth == 16 &&
         problem.hasConstantWeights && !problem.blockSize &&
         problem.weightType.getIntOrFloatBitWidth() >= 8 &&
         isAll(problem.window, 3) && isAll(problem.strides, 1) &&
         isAll(problem.dilations, 1) &&
         llvm::isInt<16>(problem.inputMagnitude * variant.inputGrowth) &&
         llvm::isInt<16>(problem.weightMagnitude * variant.filterGrowth) &&
         llvm::isIntN(32 - variant.shift, problem.sumMagnitude);
}

static KernelPlan planVariant(const CostModel &model,
                              const WinogradVariant &variant) {
  const Problem &problem = model.problem;
  const Instruction &instruction = *problem.instruction;
  Type operand = instruction.getOperandType(model.context);
  KernelPlan plan = model.createPlan(Algorithm::Winograd, instruction, operand);
  int64_t side = variant.side, lanes = model.target.lanes;
  plan.setWinogradSide(side);

  int64_t elements = variant.getInputSide() * variant.getInputSide();
  int64_t tiles = estimateBatch(problem.rowSizes[0]) *
                  ceilDiv(estimateSize(problem.rowSizes[1]), side) *
                  ceilDiv(estimateSize(problem.rowSizes[2]), side);
  // A vector has two i16 in each lane.
  int64_t channels = roundUp(problem.depth, 2 * lanes);
  int64_t rowSize = model.padRow(channels, operand);
  model.chooseTile(plan, tiles);
  model.chooseTasks(plan, tiles, elements * rowSize * sizeof(int16_t),
                    kChunkVectors * instruction.n, CostModel::kMinTaskTiles);

  // An odd count keeps the elements of a tile in different cache sets.
  int64_t rows = plan.getTaskRows() | 1;
  Type sum = problem.getSumType();
  model.addScratch(plan, {elements, rows, rowSize}, operand);
  model.addScratch(plan, {elements, rows, plan.chunkColumns}, sum);
  model.addScratch(plan, {elements, channels}, operand);
  model.addScratch(plan, {side * side, plan.chunkColumns}, sum);

  double transforms = static_cast<double>(tiles * model.matrices * elements) *
                      (kInputCycles * static_cast<double>(channels) / 2 +
                       kOutputCycles * static_cast<double>(problem.columns)) /
                      static_cast<double>(lanes);
  Cycles cycles = model.getCycles(plan, tiles, elements * problem.depth);
  plan.setPrefetch(model.isWorthPrefetching(cycles));
  plan.cycles = transforms + cycles.getTotal();
  return plan;
}

SmallVector<KernelPlan, 2> cpu::planWinograd(const CostModel &model) {
  SmallVector<KernelPlan, 2> plans;
  // A microcontroller has no room for the larger weights.
  for (const WinogradVariant &variant : kWinogradVariants)
    if (model.target.hasCaches && isExact(variant, model.problem))
      plans.push_back(planVariant(model, variant));
  return plans;
}
