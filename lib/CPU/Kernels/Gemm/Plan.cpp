//===- Plan.cpp - Planning a gemm kernel ----------------------------------===//

#include "CPU/Kernels/Algorithms.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// The epilogue runs on this many vectors of columns at a time, but on no more
/// than make a cache line of 8-bit results.
static constexpr int64_t kChunkVectors = 8, kMaxChunkColumns = 64;
/// Sums of i16 take registers of their own, which pays only over some steps.
/// They are unrolled, so there is a limit too.
static constexpr int64_t kMinShortSteps = 4, kMaxShortSteps = 8;
/// Each task decodes the weights again, so it should have many register tiles.
static constexpr int64_t kDecodedTaskTiles = 22;

KernelPlan cpu::planGemm(const CostModel &model,
                         const Instruction &instruction) {
  const Problem &problem = model.problem;
  const Target &target = model.target;
  KernelPlan plan =
      model.createPlan(Algorithm::Gemm, instruction, problem.weightType);
  auto format = WeightFormat::get(problem.getEncoding(), instruction);
  bool needsDecoding = problem.blockSize && !(instruction.multipliesBytes() &&
                                              problem.weightType.isInteger(8));
  bool predecodes = needsDecoding &&
                    model.rows > CostModel::kMaxRowsWhileDecoding &&
                    target.hasCaches;
  plan.setBlockSize(problem.blockSize);
  plan.setPartialSize(problem.partialSize);
  plan.setPredecode(predecodes);
  plan.setUnmasked(!predecodes && !problem.hasZeroPoints &&
                   !problem.hasOffsets && !problem.partialSize &&
                   canSkipMasks(*format, problem.inputMagnitude));

  if (instruction.hasShortSums && problem.largestCode) {
    int64_t steps = INT16_MAX / (2 * -INT8_MIN * problem.largestCode);
    if (steps >= kMinShortSteps)
      plan.setShortSteps(
          std::min<int64_t>(llvm::bit_floor<uint64_t>(steps), kMaxShortSteps));
  }

  Type operand = instruction.getOperandType(model.context);
  int64_t operandBytes = instruction.operandWidth / 8;
  int64_t tapStride =
      roundUp(problem.depth, std::max<int64_t>(problem.blockSize, 1));
  int64_t depth = roundUp(model.taps * tapStride, format->weightsPerLoad);
  int64_t rowSize = depth;
  // A row may be followed by an i32 for each block.
  if (plan.getUnmasked() || problem.hasOffsets ||
      (problem.blockSize && instruction.multipliesBytes()))
    rowSize += instruction.k * depth / problem.blockSize;
  rowSize = model.padRow(rowSize, operand);
  model.chooseTile(plan, model.rows, depth);
  model.chooseTasks(plan, model.rows, rowSize * operandBytes,
                    std::min(kChunkVectors * target.lanes, kMaxChunkColumns),
                    predecodes ? kDecodedTaskTiles : CostModel::kMinTaskTiles);

  // The sums wait for the epilogue in the first-level cache. More than a tile
  // of them pays only if that keeps a panel there too, or saves decoding it.
  int64_t tileBytes = plan.getTileRows() * plan.chunkColumns *
                      problem.getSumType().getIntOrFloatBitWidth() / 8;
  int64_t sumTiles = plan.getTileColumns() >= kMaxChunkColumns
                         ? 1
                         : std::max<int64_t>(target.l1Bytes / 2 / tileBytes, 1);
  int64_t sumRows = plan.getTaskRows();
  if (!predecodes)
    sumRows = std::min(sumRows, sumTiles * plan.getTileRows());
  model.addScratch(plan, {plan.getTaskRows(), rowSize}, operand);
  model.addScratch(plan, {sumRows, plan.chunkColumns}, problem.getSumType());
  if (predecodes)
    model.addScratch(plan, {depth, plan.getTileColumns()}, operand);

  // Im2col copies a row of the window at a time, unless it has gaps.
  int64_t run = problem.window.empty() || problem.groups > 1 ||
                        problem.dilations.back() > 1
                    ? 1
                    : problem.window.back();
  int64_t runs = model.rows * model.matrices * (model.taps / run);
  double im2col = static_cast<double>(runs) *
                  model.getCopyCycles(run * problem.depth * operandBytes);
  if (model.taps == 1 && depth == problem.depth &&
      instruction.multipliesBytes())
    im2col = 0;
  Cycles cycles = model.getCycles(plan, model.rows, depth);
  plan.setPrefetch(predecodes || model.isWorthPrefetching(cycles));
  plan.cycles = im2col + cycles.getTotal();
  return plan;
}
