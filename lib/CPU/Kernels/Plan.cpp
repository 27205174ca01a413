//===- Plan.cpp - Choosing how to run a product ---------------------------===//

#include "CPU/Kernels/Plan.h"

#include "CPU/Winograd.h"

#include <numeric>

using namespace mlir;
using namespace mlir::quant_ops::cpu;

/// Stands for a dynamic size.
static constexpr int64_t kTypicalSize = 48;
/// Fewer products than this take less time than waking a thread.
static constexpr double kMinParallelProducts = 1 << 19;
/// How fast weights arrive from memory, when a whole network competes for the
/// caches.
static constexpr double kWeightBytesPerCycle = 6;
/// The columns that are finished at a time: a cache line of 8-bit results.
static constexpr int64_t kChunkColumns = 64;

static int64_t ceilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }
static int64_t roundUp(int64_t a, int64_t b) { return ceilDiv(a, b) * b; }

static int64_t estimate(int64_t size) {
  return ShapedType::isDynamic(size) ? kTypicalSize : size;
}

static int64_t estimateProduct(ArrayRef<int64_t> sizes) {
  return llvm::product_of(llvm::map_range(sizes, estimate));
}

static int64_t getBytes(Type type) { return type.getIntOrFloatBitWidth() / 8; }

/// Pads a row to an odd number of cache lines, so that rows use all cache sets.
static int64_t padRow(int64_t count, Type element) {
  int64_t perLine = kCacheLine / getBytes(element);
  return (ceilDiv(count, perLine) | 1) * perLine;
}

/// The channels that a channelwise kernel works on at a time, or 0.
static int64_t getBlockChannels(const Problem &problem, const Target &target) {
  for (int64_t channels : {2 * target.lanes, target.lanes})
    if (channels % problem.columns == 0 &&
        channels <= problem.groups * problem.columns)
      return channels;
  return 0;
}

bool quant_ops::cpu::suitsChannelwise(const Problem &problem,
                                      const Target &target) {
  // Beyond these, the patch of input in scratch would be too large.
  constexpr int64_t kMaxDepth = 8, kMaxReach = 128;
  for (auto [size, stride, dilation] :
       llvm::zip(problem.window, problem.strides, problem.dilations))
    if (stride > kMaxDepth || (size - 1) * dilation > kMaxReach ||
        dilation > kMaxReach)
      return false;
  return problem.groups > 1 && problem.window.size() <= 2 &&
         problem.depth <= kMaxDepth && getBlockChannels(problem, target);
}

namespace {
class Planner {
public:
  Planner(const Problem &problem, const Target &target, int64_t threads)
      : problem(problem), target(target),
        context(problem.weightType.getContext()),
        rows(estimateProduct(problem.rowSizes)),
        sets(estimateProduct(problem.batchSizes) * problem.groups),
        taps(llvm::product_of(problem.window)) {
    double products = static_cast<double>(rows * sets * problem.columns) *
                      static_cast<double>(taps * problem.depth);
    workers = products < kMinParallelProducts ? 1 : threads;
  }

  bool allowsQuads() const;
  bool allows(const WinogradVariant &variant) const;
  Plan planGemm(Step step) const;
  Plan planWinograd(const WinogradVariant &variant) const;
  Plan planChannelwise(Step step) const;

private:
  struct Tiling {
    int64_t tileRows, tileColumns, chunk, taskRows, taskColumns;
  };
  Tiling tile(int64_t count, int64_t rowBytes, int64_t chunk,
              int64_t minTiles) const;
  /// The cycles that a product spends multiplying, and waiting for weights.
  struct Cycles {
    double arithmetic, memory;
    /// The two overlap, though not fully.
    double getTotal() const {
      return std::max(arithmetic, memory) + std::min(arithmetic, memory) / 2;
    }
  };
  Cycles getCycles(Step step, const Tiling &tiling, int64_t count,
                   int64_t depth, Type weightType) const;
  bool isWorthPrefetching(Cycles cycles) const;
  Type getScratch(ArrayRef<int64_t> shape, Type element) const {
    SmallVector<int64_t> all = {workers};
    llvm::append_range(all, shape);
    return MemRefType::get(all, element);
  }

  const Problem &problem;
  const Target &target;
  MLIRContext *context;
  int64_t rows, sets, taps, workers;
};
} // namespace

/// Cuts `count` rows of `rowBytes` each into register tiles and tasks. Each
/// task reads all its weights, so `minTiles` of them count for more than the
/// cache.
Planner::Tiling Planner::tile(int64_t count, int64_t rowBytes, int64_t chunk,
                              int64_t minTiles) const {
  int64_t registers = target.tileRows * target.tileVectors;
  int64_t vectors = target.tileVectors;
  int64_t needed = ceilDiv(problem.columns, target.lanes);
  // Few rows need more columns to hide latency. A tile one vector wide is about
  // a tenth slower, which is better than a panel that is half empty.
  if (count <= 2 && target.hasVectors && needed >= 8)
    vectors = 4;
  else
    while (10 * roundUp(needed, vectors) > 11 * needed)
      --vectors;

  Tiling tiling{};
  // Tiles of equal height leave no last one too low to hide latency.
  tiling.tileRows = ceilDiv(
      count, ceilDiv(count, std::min<int64_t>(registers / vectors, 12)));
  tiling.tileColumns = vectors * target.lanes;
  tiling.chunk = std::min(roundUp(chunk, tiling.tileColumns),
                          roundUp(problem.columns, tiling.tileColumns));
  // Threads that share few rows would each read all the weights.
  bool splitsColumns = sets == 1 && count < problem.columns / 2 &&
                       problem.columns >= workers * tiling.chunk;
  tiling.taskColumns = roundUp(
      ceilDiv(problem.columns, splitsColumns ? workers : 1), tiling.chunk);

  int64_t tiles = ceilDiv(count, tiling.tileRows);
  int64_t maxTiles =
      std::clamp<int64_t>(target.blockBytes / (rowBytes * tiling.tileRows),
                          target.hasVectors ? minTiles : 1, 11);
  int64_t tasks = ceilDiv(tiles, maxTiles);
  if (!splitsColumns && sets < workers)
    tasks = roundUp(tasks, workers);
  tiling.taskRows = ceilDiv(tiles, tasks) * tiling.tileRows;
  return tiling;
}

Planner::Cycles Planner::getCycles(Step step, const Tiling &tiling,
                                   int64_t count, int64_t depth,
                                   Type weightType) const {
  double rate = target.pairs.rate;
  if (step == Step::Quads)
    rate = std::max(target.quads.rate, target.saturatingPairs.rate);
  else if (step != Step::Pairs)
    rate /= 2;
  auto weights = static_cast<double>(
      sets * depth * roundUp(problem.columns, tiling.tileColumns));
  double arithmetic = weights * static_cast<double>(count) / rate;
  double memory =
      weights * weightType.getIntOrFloatBitWidth() / 8 / kWeightBytesPerCycle;
  return {arithmetic, memory};
}

/// Asking costs the inner loop about a twentieth.
bool Planner::isWorthPrefetching(Cycles cycles) const {
  constexpr double kMinBytes = 65536;
  return target.hasVectors &&
         cycles.memory * kWeightBytesPerCycle >= kMinBytes &&
         20 * cycles.memory > cycles.arithmetic;
}

bool Planner::allowsQuads() const {
  // Two products of 255 and 64 are the most that i16 holds.
  return problem.hasByteInput && !problem.blockSize &&
         problem.weightType.isInteger(8) &&
         (target.quads.rate > 0 ||
          (target.saturatingPairs.rate > 0 && problem.weightMagnitude <= 64));
}

Plan Planner::planGemm(Step step) const {
  Type factor = getFactorType(context, step);
  Type sum = getSumType(context, problem.hasScales ? Step::Float : step);
  int64_t tapStride =
      roundUp(problem.depth, std::max<int64_t>(problem.blockSize, 1));
  int64_t depth =
      roundUp(taps * tapStride, getWeightsPerLoad(step, problem.weightType));

  // Decoding needs registers that a tall tile leaves none of. Then a panel is
  // decoded once, for as many rows as possible.
  constexpr int64_t kMaxRowsWhileDecoding = 4;
  bool stagesWeights =
      problem.blockSize && rows > kMaxRowsWhileDecoding && target.hasVectors;
  unsigned width = problem.weightType.getIntOrFloatBitWidth();
  bool telescopes =
      step == Step::Pairs && width < 8 && !stagesWeights &&
      !problem.hasZeroPoints &&
      llvm::isInt<16>(problem.inputMagnitude * ((1 << width) + 1));
  int64_t rowSize = depth + (telescopes ? 2 * depth / problem.blockSize : 0);
  if (target.hasVectors)
    rowSize = padRow(rowSize, factor);
  Tiling t =
      tile(rows, rowSize * getBytes(factor),
           std::min(8 * target.lanes, kChunkColumns), stagesWeights ? 11 : 3);
  // The sums wait for the epilogue in the first-level cache. More than a tile
  // of them pays only if that keeps a panel there too, or saves decoding it.
  constexpr int64_t kSumBytes = 18 << 10;
  int64_t sumTiles = t.tileColumns >= kChunkColumns
                         ? 1
                         : kSumBytes / (t.tileRows * t.chunk * getBytes(sum));
  int64_t sumRows =
      stagesWeights ? t.taskRows : std::min(t.taskRows, sumTiles * t.tileRows);
  SmallVector<Type> scratch = {getScratch({t.taskRows, rowSize}, factor),
                               getScratch({sumRows, t.chunk}, sum)};
  if (stagesWeights)
    scratch.push_back(getScratch({depth, t.tileColumns}, factor));
  double copies = static_cast<double>(rows * sets * depth * getBytes(factor)) /
                  static_cast<double>(4 * target.lanes);
  Cycles cycles = getCycles(step, t, rows, depth, problem.weightType);
  return {PlanAttr::get(context, Algorithm::Gemm, step, t.tileRows,
                        t.tileColumns, t.taskRows, t.taskColumns, 0,
                        problem.blockSize, stagesWeights, telescopes,
                        stagesWeights || isWorthPrefetching(cycles)),
          problem.weightType, scratch, t.chunk, copies + cycles.getTotal()};
}

bool Planner::allows(const WinogradVariant &variant) const {
  auto isAll = [](ArrayRef<int64_t> values, int64_t value) {
    return values == ArrayRef<int64_t>({value, value});
  };
  // A microcontroller has no room for the larger weights.
  return target.hasVectors && problem.step == Step::Pairs &&
         problem.hasConstantWeights && !problem.blockSize &&
         problem.weightType.getIntOrFloatBitWidth() >= 8 &&
         isAll(problem.window, 3) && isAll(problem.strides, 1) &&
         isAll(problem.dilations, 1) &&
         llvm::isInt<16>(problem.inputMagnitude * variant.inputGrowth) &&
         llvm::isInt<16>(problem.weightMagnitude * variant.filterGrowth) &&
         llvm::isIntN(32 - variant.shift, problem.sumMagnitude);
}

Plan Planner::planWinograd(const WinogradVariant &variant) const {
  Type factor = getFactorType(context, Step::Pairs);
  Type sum = getSumType(context, Step::Pairs);
  int64_t side = variant.side;
  int64_t elements = variant.getInputSide() * variant.getInputSide();
  int64_t tiles = estimate(problem.rowSizes[0]) *
                  ceilDiv(estimate(problem.rowSizes[1]), side) *
                  ceilDiv(estimate(problem.rowSizes[2]), side);
  int64_t channels = roundUp(problem.depth, 2 * target.lanes);
  int64_t rowSize = padRow(channels, factor);

  Tiling t =
      tile(tiles, elements * rowSize * getBytes(factor), 4 * target.lanes, 3);

  // Cycles for each element of a tile and each vector of channels.
  constexpr double kInputCycles = 3.5, kOutputCycles = 2.5;
  double transforms = static_cast<double>(tiles * sets * elements) *
                      (kInputCycles * static_cast<double>(channels) / 2 +
                       kOutputCycles * static_cast<double>(problem.columns)) /
                      static_cast<double>(target.lanes);
  Cycles cycles =
      getCycles(Step::Pairs, t, tiles, elements * problem.depth, factor);
  // A spare row keeps the elements of a tile in different cache sets.
  return {PlanAttr::get(context, Algorithm::Winograd, Step::Pairs, t.tileRows,
                        t.tileColumns, t.taskRows, t.taskColumns, side, 0,
                        false, false, isWorthPrefetching(cycles)),
          factor,
          {getScratch({elements, t.taskRows | 1, rowSize}, factor),
           getScratch({elements, t.taskRows | 1, t.chunk}, sum),
           getScratch({elements, channels}, factor),
           getScratch({side * side, t.chunk}, sum)},
          t.chunk,
          transforms + cycles.getTotal()};
}

Plan Planner::planChannelwise(Step step) const {
  Type factor = getFactorType(context, step);
  int64_t perStep = getDepth(step);
  int64_t channels = getBlockChannels(problem, target);
  int64_t steps = ceilDiv(problem.depth, perStep);
  int64_t tapsPerStep = problem.depth == 1 ? perStep : 1;

  constexpr int64_t kMaxWidth = 32;
  int64_t height = estimate(problem.rowSizes[1]);
  int64_t width = estimate(problem.rowSizes[2]);
  width = ceilDiv(width, ceilDiv(width, target.hasVectors ? kMaxWidth : 8));
  // Quads of a group are shared between taps, which takes registers.
  bool sharesTaps = step == Step::Quads && problem.depth > 1;
  int64_t maxTileWidth = std::max<int64_t>(
      target.tileRows * target.tileVectors / (sharesTaps ? 4 : 3), 2);
  int64_t tileWidth = ceilDiv(width, ceilDiv(width, maxTileWidth));
  int64_t paddedWidth = roundUp(width, tileWidth);

  int64_t distance = tapsPerStep * problem.dilations[1];
  int64_t spacing = std::gcd(problem.strides[1], distance);
  int64_t last = (paddedWidth - 1) * problem.strides[1] +
                 (ceilDiv(problem.window[1], tapsPerStep) - 1) * distance;
  int64_t positions = last / spacing + 1;
  int64_t lineLength = last + 1 + (tapsPerStep - 1) * problem.dilations[1];

  // With a line for each vector, its four taps are one load and one shuffle.
  int64_t parts = tapsPerStep == 4 && target.lanes % problem.columns == 0
                      ? channels / target.lanes
                      : 1;

  // A patch of the input stays in the cache for all its blocks of channels. The
  // rows that patches share are read twice, so keep them a small part.
  int64_t span = (problem.window[0] - 1) * problem.dilations[0] + 1;
  int64_t fit =
      2 * target.blockBytes / (lineLength * problem.groups * problem.depth);
  int64_t tasks =
      ceilDiv(height, std::max(fit, 4 * span) / problem.strides[0] + 1);
  if (estimate(problem.rowSizes[0]) < workers)
    tasks = roundUp(tasks, workers);
  height = ceilDiv(height, tasks);
  // A power of two keeps a division out of the inner loop.
  auto ringRows = target.hasVectors && span <= 8
                      ? static_cast<int64_t>(llvm::PowerOf2Ceil(span))
                      : span;
  return {PlanAttr::get(context, Algorithm::Channelwise, step, tileWidth,
                        channels, height, width, 0, 0, false, false, false),
          factor,
          {getScratch({ringRows, positions, steps, channels * perStep}, factor),
           getScratch({paddedWidth, channels}, getSumType(context, step)),
           getScratch({parts, lineLength,
                       channels / parts / problem.columns * problem.depth},
                      factor)}};
}

Plan quant_ops::cpu::choosePlan(const Problem &problem, const Target &target,
                                int64_t threads) {
  Planner planner(problem, target, threads);
  Step step = planner.allowsQuads() ? Step::Quads : problem.step;
  if (suitsChannelwise(problem, target) && !problem.blockSize)
    return planner.planChannelwise(step);
  Plan best = planner.planGemm(step);
  for (const WinogradVariant &variant : kWinogradVariants)
    if (planner.allows(variant))
      if (Plan plan = planner.planWinograd(variant); plan.cost < best.cost)
        best = std::move(plan);
  return best;
}
