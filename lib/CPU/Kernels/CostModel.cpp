//===- CostModel.cpp - What the planners of all algorithms share ----------===//

#include "CPU/Kernels/CostModel.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// Stands for a dynamic size.
static constexpr int64_t kTypicalSize = 48;
/// Fewer products than this take less time than waking a thread.
static constexpr double kMinParallelProducts = 1 << 19;
/// How fast weights arrive from memory, when a whole network competes for the
/// caches.
static constexpr double kWeightBytesPerCycle = 6;
/// Prefetching slows the inner loop by about a twentieth, and does not pay for
/// weights that are small enough to stay in a cache.
static constexpr double kPrefetchCostRatio = 20, kMinPrefetchBytes = 65536;
/// With only a few rows, the register tile must be wide to hide latency.
static constexpr int64_t kFewRows = 2, kFewRowsVectors = 4;
/// A narrower register tile is about this much slower, so it is chosen where a
/// wider one would spend more on padding.
static constexpr int64_t kMaxPaddingPercent = 10;
static constexpr int64_t kMaxTileRows = 12;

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
  // Threads that share few rows would each read all the weights.
  Index parts = 1;
  if (matrices == 1 && columns >= workers * chunkColumns)
    parts = (Index(columns / 2) - rows).max(0).min(1) * (workers - 1) + 1;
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
  double products = static_cast<double>(rows * matrices * problem.columns) *
                    static_cast<double>(taps * problem.depth);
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

void CostModel::chooseTiling(KernelPlan &plan, int64_t count, int64_t rowBytes,
                             int64_t chunkColumns, int64_t minTiles) const {
  int64_t n = plan.instruction->n, columns = problem.columns;
  int64_t vectors = target.tileVectors, needed = ceilDiv(columns, n);
  bool hasTotals = problem.hasScales &&
                   problem.blockSize < taps * problem.depth &&
                   !(plan.instruction->isFloat && plan.getPredecode());
  if (hasTotals && target.tileVectorsWithTotals && 2 * count > target.tileRows)
    vectors = target.tileVectorsWithTotals;
  int64_t registers = target.tileRows * vectors;
  if (count <= kFewRows && target.hasVectors && needed >= 2 * kFewRowsVectors)
    vectors = kFewRowsVectors;
  else
    while (100 * (roundUp(needed, vectors) - needed) >
           kMaxPaddingPercent * needed)
      --vectors;

  // Tiles of equal height leave no last one too low to hide latency.
  int64_t height =
      splitEvenly(count, std::min(registers / vectors, kMaxTileRows));
  plan.setTileRows(height);
  plan.setTileColumns(vectors * n);
  plan.chunkColumns = roundUp(std::min(chunkColumns, columns), vectors * n);

  int64_t maxTiles =
      std::clamp<int64_t>(target.l2InputBytes / (rowBytes * height),
                          target.hasVectors ? minTiles : 1, kMaxTaskTiles);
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
  return {weights * static_cast<double>(count) /
              plan.instruction->productsPerCycle,
          bytes / kWeightBytesPerCycle};
}

bool CostModel::isWorthPrefetching(Cycles cycles) const {
  return target.hasVectors &&
         cycles.memory * kWeightBytesPerCycle >= kMinPrefetchBytes &&
         kPrefetchCostRatio * cycles.memory > cycles.arithmetic;
}

int64_t CostModel::padRow(int64_t count, Type element) const {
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
