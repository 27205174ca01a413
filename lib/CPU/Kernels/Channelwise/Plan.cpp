//===- Plan.cpp - Planning a channelwise kernel ---------------------------===//

#include "CPU/Kernels/Algorithms.h"
#include "CPU/Kernels/Channelwise/Layout.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// Beyond these, the planes in scratch would be too large.
static constexpr int64_t kMaxDepth = 8, kMaxStride = 8, kMaxReach = 128;
/// The planes of a strip with several rows are unrolled.
static constexpr int64_t kMaxStripRows = 4, kMaxSharedPlanes = 4;
/// The vectors of sums in a register tile, and in each of its rows.
static constexpr int64_t kMinTileVectors = 8, kMinRowVectors = 4;
/// The positions that two tasks share are copied twice, so the channels are cut
/// into slices before a task gets narrower than this many windows.
static constexpr int64_t kMinTaskWindows = 3;
/// What writing a vector of a plane costs, in instructions that multiply, and
/// what one of those costs if its operand must be shuffled.
static constexpr double kCopyCost = 2.5, kShuffledCost = 1.5;
/// The cycles for each element that a scalar core interleaves.
static constexpr double kScalarInterleaveCycles = 7;

bool cpu::suitsChannelwise(const Problem &problem, const Target &target) {
  for (auto [size, stride, dilation] :
       llvm::zip(problem.window, problem.strides, problem.dilations))
    if (stride > kMaxStride || (size - 1) * dilation > kMaxReach ||
        dilation > kMaxReach)
      return false;
  return problem.groups > 1 && problem.window.size() <= 2 &&
         !problem.partialSize && problem.depth <= kMaxDepth &&
         problem.columns <= target.lanes;
}

/// Returns the least cost of a vector of channels for all the rows of an image,
/// in instructions that multiply, and the rows of a strip that give it.
static std::pair<double, int64_t> chooseStrip(const CostModel &model,
                                              const Instruction &instruction) {
  const Problem &problem = model.problem;
  const Target &target = model.target;
  int64_t height = std::max<int64_t>(estimateSize(problem.rowSizes[1]), 1);
  int64_t limit = std::clamp<int64_t>(
      target.tileRows * target.tileVectors / kMinRowVectors, 1, kMaxStripRows);
  int64_t k = instruction.k;
  double interleaveCost = target.hasVectors ? kCopyCost
                                            : kScalarInterleaveCycles *
                                                  instruction.productsPerCycle;
  std::pair<double, int64_t> best = {INFINITY, 1};
  for (int64_t rows = 1; rows <= limit; rows *= 2) {
    ChannelwiseLayout layout(problem.window, problem.strides, problem.dilations,
                             problem.depth, k, rows);
    if (rows > 1 && (layout.planes > kMaxSharedPlanes ||
                     problem.strides[0] % layout.rowDistance))
      break;
    double cost = (layout.taps > 1 ? interleaveCost : kCopyCost) *
                  static_cast<double>(layout.planes * layout.resultStep *
                                      problem.depth * layout.taps) /
                  static_cast<double>(problem.columns * k);
    for (int64_t i = 0; i < rows * layout.planes; ++i)
      if (layout.feeds(i / rows, i % rows))
        cost += static_cast<double>(layout.steps * layout.depthSteps) *
                (problem.depth * problem.columns > 1 ? kShuffledCost : 1);
    best = std::min(best,
                    {cost * static_cast<double>(ceilDiv(height, rows)), rows});
  }
  return best;
}

/// Chooses the positions and the channels of the register tile.
static void chooseTile(const CostModel &model, KernelPlan &plan) {
  const Problem &problem = model.problem;
  const Target &target = model.target;
  int64_t lanes = target.lanes, all = problem.groups * problem.columns;
  int64_t channels = std::min(lanes / problem.columns * problem.columns, all);
  int64_t vectors =
      std::max(kMinTileVectors / plan.getTaskRows(), kMinRowVectors);
  vectors = std::min(vectors, target.tileRows * target.tileVectors);
  // Two vectors of channels halve the stores, but load twice the weights.
  if (channels == lanes && problem.window[1] <= 3 && all >= 2 * lanes &&
      ceilDiv(all, lanes) % 2 == 0) {
    channels *= 2;
    vectors /= 2;
  }
  plan.setTileColumns(channels);

  // The last tile overlaps the one before it, so it must fit the width.
  int64_t width = std::max<int64_t>(problem.rowSizes[2], 1);
  int64_t shared = getPositionsPerVector(lanes, width, channels);
  plan.setTileRows(
      shared *
      std::min(splitEvenly(ceilDiv(width, shared), vectors), width / shared));
}

KernelPlan cpu::planChannelwise(const CostModel &model,
                                const Instruction &instruction) {
  const Problem &problem = model.problem;
  Type operand = instruction.getOperandType(model.context);
  KernelPlan plan =
      model.createPlan(Algorithm::Channelwise, instruction, operand);
  auto [cost, rows] = chooseStrip(model, instruction);
  plan.setTaskRows(rows);
  plan.setPrefetch(model.hasDistantInput());
  chooseTile(model, plan);
  ChannelwiseLayout layout(problem.window, problem.strides, problem.dilations,
                           problem.depth, instruction.k, plan.getTaskRows());

  // The planes take half of the first-level cache, which is `room` positions of
  // one group.
  int64_t room = model.target.l1Bytes / 2 /
                 (layout.planes * problem.depth * layout.taps *
                  instruction.operandWidth / 8);
  int64_t tile = plan.getTileRows(), groups = problem.groups;
  int64_t all = std::max<int64_t>(estimateSize(problem.rowSizes[2]), 1);
  int64_t width = roundUp(kMinTaskWindows * problem.window[1], tile);
  int64_t fit = room / layout.getPositions(std::min(width, all));
  if (fit < groups) {
    int64_t unit =
        std::max(instruction.n * instruction.k, plan.getTileColumns());
    groups = std::min(groups,
                      roundUp(splitEvenly(groups, std::max(fit, unit)), unit));
  }
  while (width < all && layout.getPositions(width + tile) * groups <= room)
    width += tile;
  width = std::min(roundUp(splitEvenly(all, width), tile), all);
  plan.setTaskColumns(width);

  int64_t channels = groups * problem.depth;
  model.addScratch(
      plan,
      {layout.planes,
       layout.getPositions(width) + 2 * getPlaneMargin(instruction, channels),
       channels, layout.taps},
      operand);

  int64_t vectors =
      ceilDiv(problem.groups * problem.columns, plan.getTileColumns()) *
      ceilDiv(plan.getTileColumns(), instruction.n) *
      ceilDiv(all, getPositionsPerVector(instruction.n, tile,
                                         plan.getTileColumns()));
  plan.cycles = cost *
                static_cast<double>(estimateBatch(problem.rowSizes[0]) *
                                    vectors * instruction.n * instruction.k) /
                instruction.productsPerCycle;
  return plan;
}
