//===- CostModel.cpp - What the planners of all algorithms share ----------===//

#include "CPU/Kernels/CostModel.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// Stands for a dynamic size.
static constexpr int64_t kTypicalSize = 48;
/// Fewer products than this take less time than waking a thread.
static constexpr double kMinParallelProducts = 1 << 20;
/// The epilogue of a sum takes as long as this many products.
static constexpr int64_t kEpilogueProducts = 16;
/// How fast weights arrive from memory, when a whole network competes for the
/// caches.
static constexpr double kWeightBytesPerCycle = 6;
/// Reading the weights takes as long as multiplying them by this many rows.
static constexpr int64_t kRowsPerWeightRead = 8;
/// Prefetching slows the inner loop by about a twentieth, and does not pay for
/// weights that are small enough to stay in a cache.
static constexpr double kPrefetchCostRatio = 20, kMinPrefetchBytes = 65536;
/// With only a few rows, the register tile must be wide to hide latency.
static constexpr int64_t kFewRows = 2, kFewRowsVectors = 4;
static constexpr int64_t kMaxTileRows = 12;
/// A register tile needs this many vectors of sums to hide their latency, and
/// each of its loads costs this part of a multiplying instruction.
static constexpr double kMinTileSums = 8, kLoadCost = 0.25;
/// The steps along K up to which the epilogue runs in the register tile, and
/// the part of the registers that its sums may take then.
static constexpr int64_t kMaxShallowSteps = 48, kShallowPercent = 67;
/// The cycles that a copy takes to start, and for each vector.
static constexpr double kCopyStartCycles = 2, kCopyVectorCycles = 2;
/// The cycles that bringing a vector of sums into the order of its row takes.
static constexpr double kUntangleCycles = 2;

int64_t cpu::estimateSize(int64_t size) {
  return ShapedType::isDynamic(size) ? kTypicalSize : size;
}

static int64_t estimateProduct(ArrayRef<int64_t> sizes) {
  if (ShapedType::isStaticShape(sizes))
    return llvm::product_of(sizes);
  int64_t inner =
      llvm::product_of(llvm::map_range(sizes.drop_front(), estimateSize));
  return std::max(estimateBatch(sizes[0]) * inner, kTypicalSize);
}

std::pair<Index, Index> TaskLimits::cut(Index rows) const {
  // Threads that share few rows would each read all the weights. They share the
  // columns instead, unless whole chunks of those leave some idle for longer.
  Index parts = 1;
  if (matrices == 1 && columns >= workers * chunkColumns) {
    int64_t idle = roundUp(columns, workers * chunkColumns) - columns;
    int64_t few =
        std::min(columns / 2, kRowsPerWeightRead * columns / (idle + 1));
    parts = (Index(few) - rows).max(0).min(1) * (workers - 1) + 1;
  }
  Index tiles = rows.max(1).ceilDiv(tileRows), tasks = tiles.ceilDiv(maxTiles);
  if (matrices < workers)
    tasks = tasks.roundUp(Index(workers) / parts);
  return {tiles.ceilDiv(tasks) * tileRows,
          Index(columns).ceilDiv(parts).roundUp(chunkColumns)};
}

CostModel::CostModel(const Problem &problem, const Target &target,
                     int64_t threads)
    : problem(problem), target(target),
      context(problem.weightType.getContext()),
      rows(estimateProduct(problem.rowSizes)),
      matrices(estimateProduct(problem.batchSizes) * problem.groups),
      taps(llvm::product_of(problem.window)),
      hasDynamicRows(ShapedType::isDynamicShape(problem.rowSizes)) {
  double products =
      static_cast<double>(rows * matrices * problem.columns) *
      static_cast<double>(taps * problem.depth + kEpilogueProducts);
  workers = products < kMinParallelProducts ? 1 : threads;
}

KernelPlan CostModel::createPlan(Algorithm algorithm,
                                 const Instruction &instruction,
                                 Type weightType) const {
  KernelPlan plan{};
  plan.instruction = &instruction;
  plan.setAlgorithm(algorithm);
  plan.setTargetName(target.name);
  plan.setInstructionName(instruction.name);
  plan.setWeightType(TypeAttr::get(weightType));
  plan.setScratchTypes(ArrayAttr::get(context, {}));
  return plan;
}

/// How many times slower than its instructions alone a register tile is.
static double getTilePenalty(const Instruction &instruction, int64_t rows,
                             int64_t vectors) {
  int64_t height = ceilDiv(rows, instruction.m);
  auto sums = static_cast<double>(height * vectors);
  return (std::max(kMinTileSums, sums) +
          kLoadCost * static_cast<double>(rows + vectors)) *
         static_cast<double>(instruction.m) /
         static_cast<double>(rows * vectors);
}

bool CostModel::isShallow(const Target &target, const Instruction &instruction,
                          int64_t depth) {
  return target.hasCaches && depth / instruction.k <= kMaxShallowSteps;
}

void CostModel::chooseTile(KernelPlan &plan, int64_t count, int64_t depth,
                           bool overlaps) const {
  const Instruction &instruction = *plan.instruction;
  int64_t widest = target.tileVectors;
  int64_t needed = ceilDiv(problem.columns, instruction.n);
  bool hasTotals = problem.hasScales &&
                   problem.blockSize < taps * problem.depth &&
                   !(instruction.isFloat && plan.getPredecode());
  if (hasTotals && target.tileVectorsWithTotals && 2 * count > target.tileRows)
    widest = target.tileVectorsWithTotals;
  int64_t registers = target.tileRows * widest;
  // A row of the tile fills whole vectors. So do the sums of M rows only if
  // there are M times as many.
  int64_t step = instruction.m * target.lanes / instruction.getLanes();
  widest = std::max(widest, step);
  // A wide tile has registers to spare for one more vector of weights.
  if (widest >= kFewRowsVectors && target.hasCaches)
    ++widest;
  if (!problem.blockSize && isShallow(target, instruction, depth))
    registers = registers * kShallowPercent / 100;
  if (count <= kFewRows && target.hasCaches && needed >= 2 * kFewRowsVectors)
    widest = kFewRowsVectors;
  if (count == 1 && !target.hasCaches)
    widest = std::max(widest, registers);

  double least = INFINITY;
  for (int64_t vectors = widest / step * step; vectors > 0; vectors -= step) {
    // Tiles of equal height leave no last one too low to hide latency.
    int64_t limit = std::min(registers / vectors * instruction.m, kMaxTileRows);
    int64_t tallest = splitEvenly(std::max<int64_t>(count, 1), limit);
    tallest =
        std::min(roundUp(tallest, instruction.m), std::max<int64_t>(count, 1));
    for (int64_t height = tallest; height >= (overlaps ? 1 : tallest);
         --height) {
      double cost =
          static_cast<double>(roundUp(needed, vectors) *
                              (overlaps ? roundUp(count, height) : 1)) *
          getTilePenalty(instruction, height, vectors);
      if (cost >= least)
        continue;
      least = cost;
      plan.setTileRows(height);
      plan.setTileColumns(vectors * instruction.n);
    }
  }
}

void CostModel::chooseTasks(KernelPlan &plan, int64_t count, int64_t rowBytes,
                            int64_t chunkColumns, int64_t minTiles) const {
  int64_t height = plan.getTileRows(), columns = problem.columns;
  plan.chunkColumns =
      roundUp(std::min(chunkColumns, columns), plan.getTileColumns());
  int64_t maxTiles = std::clamp<int64_t>(getInputBudget() / (rowBytes * height),
                                         target.hasCaches ? minTiles : 1,
                                         std::max(minTiles, kMaxTaskTiles));
  auto [taskRows, taskColumns] =
      TaskLimits{matrices, columns,  plan.chunkColumns,
                 height,   maxTiles, workers}
          .cut(count);
  plan.setTaskRows(hasDynamicRows ? maxTiles * height : *taskRows.getStatic());
  plan.setTaskColumns(*taskColumns.getStatic());
}

Cycles CostModel::getCycles(const KernelPlan &plan, int64_t count,
                            int64_t depth) const {
  auto weights = static_cast<double>(
      matrices * depth * roundUp(problem.columns, plan.getTileColumns()));
  double bytes =
      weights * plan.weight_type.getValue().getIntOrFloatBitWidth() / 8;
  const Instruction &instruction = *plan.instruction;
  double perRow = weights / instruction.productsPerCycle *
                  getTilePenalty(instruction, plan.getTileRows(),
                                 plan.getTileColumns() / instruction.n);
  if (instruction.n != instruction.getLanes())
    perRow +=
        kUntangleCycles *
        static_cast<double>(matrices * ceilDiv(problem.columns, instruction.n));
  return {perRow * static_cast<double>(count), bytes / kWeightBytesPerCycle};
}

double CostModel::getCopyCycles(int64_t bytes) const {
  return kCopyStartCycles +
         kCopyVectorCycles * static_cast<double>(ceilDiv(
                                 bytes, target.copyBytes ? target.copyBytes
                                                         : 4 * target.lanes));
}

bool CostModel::isWorthPrefetching(Cycles cycles) const {
  return target.hasCaches &&
         cycles.memory * kWeightBytesPerCycle >= kMinPrefetchBytes &&
         kPrefetchCostRatio * cycles.memory > cycles.arithmetic;
}

bool CostModel::hasDistantInput() const {
  return target.hasCaches &&
         rows * matrices * problem.depth >=
             target.l2Bytes / llvm::product_of(problem.strides);
}

int64_t CostModel::padRow(int64_t count, Type element) const {
  if (!target.hasCaches)
    return count;
  int64_t perLine = 8 * target.cacheLineBytes / element.getIntOrFloatBitWidth();
  return (ceilDiv(count, perLine) | 1) * perLine;
}

void CostModel::addScratch(KernelPlan &plan, ArrayRef<int64_t> shape,
                           Type element) const {
  SmallVector<int64_t> all = {workers};
  llvm::append_range(all, shape);
  auto types = llvm::to_vector(plan.getScratchTypes());
  types.push_back(TypeAttr::get(MemRefType::get(all, element)));
  plan.setScratchTypes(ArrayAttr::get(context, types));
}
