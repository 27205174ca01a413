//===- Plan.cpp - Planning a channelwise kernel ---------------------------===//

#include "CPU/Kernels/Algorithms.h"

#include <numeric>

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// Beyond these, the patch of input in scratch would be too large.
static constexpr int64_t kMaxDepth = 8, kMaxStride = 8, kMaxReach = 128;
/// The widest patch of the result, with vector registers and without.
static constexpr int64_t kMaxWidth = 32, kMaxScalarWidth = 8;
/// The registers that each position in a register tile takes, and the same if
/// neighbouring positions share the loads of a group's channels.
static constexpr int64_t kRegistersPerPosition = 3, kRegistersIfShared = 4;
/// The rows that two patches share are read twice, so a patch is at least this
/// many windows high.
static constexpr int64_t kMinPatchWindows = 4;
/// A ring of up to this many rows grows to a power of two, which keeps a
/// division out of the inner loop.
static constexpr int64_t kMaxPaddedRingRows = 8;

/// The channels that a channelwise kernel works on at a time, or 0.
static int64_t getBlockChannels(const Problem &problem, const Target &target) {
  for (int64_t channels : {2 * target.lanes, target.lanes})
    if (channels % problem.columns == 0 &&
        channels <= problem.groups * problem.columns)
      return channels;
  return 0;
}

bool cpu::suitsChannelwise(const Problem &problem, const Target &target) {
  for (auto [size, stride, dilation] :
       llvm::zip(problem.window, problem.strides, problem.dilations))
    if (stride > kMaxStride || (size - 1) * dilation > kMaxReach ||
        dilation > kMaxReach)
      return false;
  return problem.groups > 1 && problem.window.size() <= 2 &&
         !problem.partialSize && problem.depth <= kMaxDepth &&
         getBlockChannels(problem, target);
}

KernelPlan cpu::planChannelwise(const CostModel &model,
                                const Instruction &instruction) {
  const Problem &problem = model.problem;
  const Target &target = model.target;
  Type operand = instruction.getOperandType(model.context);
  KernelPlan plan =
      model.createPlan(Algorithm::Channelwise, instruction, operand);
  int64_t k = instruction.k, tapsPerStep = problem.depth == 1 ? k : 1;
  int64_t channels = getBlockChannels(problem, target);

  int64_t width = splitEvenly(estimateSize(problem.rowSizes[2]),
                              target.hasVectors ? kMaxWidth : kMaxScalarWidth);
  bool sharesLoads = instruction.multipliesBytes() && problem.depth > 1;
  int64_t maxTileWidth =
      target.tileRows * target.tileVectors /
      (sharesLoads ? kRegistersIfShared : kRegistersPerPosition);
  int64_t tileWidth = splitEvenly(width, std::max<int64_t>(maxTileWidth, 2));
  int64_t paddedWidth = roundUp(width, tileWidth);
  plan.setTileRows(tileWidth);
  plan.setTileColumns(channels);
  plan.setTaskColumns(width);

  int64_t distance = tapsPerStep * problem.dilations[1];
  int64_t spacing = std::gcd(problem.strides[1], distance);
  int64_t last = (paddedWidth - 1) * problem.strides[1] +
                 (ceilDiv(problem.window[1], tapsPerStep) - 1) * distance;
  int64_t positions = last / spacing + 1;
  int64_t lineLength = last + 1 + (tapsPerStep - 1) * problem.dilations[1];

  // A patch of the input stays in the cache for all its blocks of channels.
  int64_t height = estimateSize(problem.rowSizes[1]);
  int64_t span = (problem.window[0] - 1) * problem.dilations[0] + 1;
  int64_t fit =
      2 * target.l2InputBytes / (lineLength * problem.groups * problem.depth);
  int64_t tasks = ceilDiv(
      height, std::max(fit, kMinPatchWindows * span) / problem.strides[0] + 1);
  if (estimateBatch(problem.rowSizes[0]) < model.workers)
    tasks = roundUp(tasks, model.workers);
  plan.setTaskRows(ceilDiv(height, tasks));

  int64_t ringRows = span;
  if (target.hasVectors && span <= kMaxPaddedRingRows)
    ringRows = static_cast<int64_t>(llvm::PowerOf2Ceil(span));
  // With a line for each vector, its four taps are one load and one shuffle.
  int64_t parts = tapsPerStep == 4 && target.lanes % problem.columns == 0
                      ? channels / target.lanes
                      : 1;
  int64_t lineChannels = channels / parts / problem.columns * problem.depth;
  model.addScratch(
      plan, {ringRows, positions, ceilDiv(problem.depth, k), channels * k},
      operand);
  model.addScratch(plan, {paddedWidth, channels}, problem.getSumType());
  model.addScratch(plan, {parts, lineLength, lineChannels}, operand);
  return plan;
}
