//===- Gemm.cpp - Windows as rows of a matrix -----------------------------===//
//
// A task copies the windows of some rows of the result into scratch, centred
// and padded, and multiplies them by the weights a few panels at a time. The
// epilogue runs on those sums while they are in the first-level cache.
//
//===----------------------------------------------------------------------===//

#include "CPU/Codegen/Generate.h"
#include "CPU/Codegen/Tiles.h"
#include "Dialect/Scalars.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

namespace {
class Gemm : KernelEmitter {
public:
  Gemm(Emitter &e, KernelOp op);
  void generate();

private:
  struct Task {
    Index worker, group, firstRow, rows;
    SmallVector<Index> batch;
  };
  using RowFn = function_ref<void(Index, ArrayRef<Index>)>;
  std::optional<int64_t> getRowStride(ArrayRef<Index> strides) const;
  bool hasFlatResult();
  bool canReadInPlace();
  void forRows(const Task &task, bool isFlat, RowFn body);
  void copyRows(const Task &task);
  void telescope(Index row);
  void multiply(const Task &task, Index firstColumn);

  const Buffer &factors, &sums;
  ArrayRef<Index> batchSizes, rowSizes;
  Index totalRows;
  Window window;
  /// The factors that a tap and a whole row take.
  int64_t tapStride, rowDepth;
  bool hasPadding;
  /// How far apart the input's rows are, if each is a whole window.
  std::optional<int64_t> inputStride;
};
} // namespace

Gemm::Gemm(Emitter &e, KernelOp op)
    : KernelEmitter(e, op), factors(scratch[0]), sums(scratch[1]),
      batchSizes(ArrayRef(result.sizes).take_front(op.getBatchRank())),
      rowSizes(
          ArrayRef(result.sizes).drop_front(op.getBatchRank()).drop_back()),
      totalRows(getProduct(rowSizes)),
      window{llvm::to_vector(op.getWindow()), llvm::to_vector(op.getStrides()),
             llvm::to_vector(op.getDilations()),
             llvm::to_vector(rowSizes.take_back(op.getWindow().size()))},
      tapStride(
          llvm::alignTo(depth, std::max<int64_t>(plan.getBlockSize(), 1))),
      rowDepth(
          llvm::alignTo(llvm::product_of(window.sizes) * tapStride,
                        getWeightsPerLoad(plan.getStep(), op.getWeightType()))),
      hasPadding(rowDepth != llvm::product_of(window.sizes) * depth) {
  size_t rank = rowSizes.size();
  if (llvm::product_of(window.sizes) == 1 &&
      llvm::product_of(window.strides) == 1 &&
      llvm::all_of(op.getStart(), [](int64_t start) { return start == 0; }) &&
      input.sizes.size() > rank &&
      getStaticShape(ArrayRef(input.sizes).drop_back().take_back(rank)) ==
          getStaticShape(rowSizes))
    inputStride =
        getRowStride(ArrayRef(input.strides).drop_back().take_back(rank));
}

/// Returns the distance between consecutive rows in a buffer with these
/// `strides` for the dimensions of the rows, if it is always the same.
std::optional<int64_t> Gemm::getRowStride(ArrayRef<Index> strides) const {
  std::optional<int64_t> first;
  int64_t rows = 1;
  for (auto [size, stride] : llvm::reverse(llvm::zip(rowSizes, strides))) {
    if (size.is(1))
      continue;
    if (!first)
      first = stride.getStatic();
    if (!first || !size.getStatic() || !stride.is(*first * rows))
      return std::nullopt;
    rows *= *size.getStatic();
  }
  return first.value_or(0);
}

/// Whether the epilogue finds the rows of all its buffers evenly spaced.
bool Gemm::hasFlatResult() {
  auto dims = llvm::seq<unsigned>(batchSizes.size(), result.sizes.size() - 1);
  auto isFlat = [&](const Buffer &buffer, AffineMap map) {
    auto strides = llvm::map_to_vector(
        dims, [&](unsigned dim) { return buffer.getStride(map, dim); });
    return getRowStride(strides).has_value();
  };
  return isFlat(result, e.getMultiDimIdentityMap(result.sizes.size())) &&
         llvm::all_of_zip(extras,
                          op.getExtraMaps().getAsValueRange<AffineMapAttr>(),
                          isFlat);
}

/// Whether the input's rows already are what a copy would make of them.
bool Gemm::canReadInPlace() {
  if (!inputStride || !hasFactorsAsInput() || hasPadding ||
      plan.getTelescopes() || !input.strides.back().is(1))
    return false;
  // A tile's rows must not all compete for the same sets of the cache.
  constexpr int64_t kAliasingBits = 8 * 2048;
  return plan.getTileRows() <= 2 ||
         *inputStride * factorType.getIntOrFloatBitWidth() % kAliasingBits != 0;
}

/// Runs `body` on each row of a task, with its position in the result. If
/// `isFlat`, one index of the position counts through all the rows.
void Gemm::forRows(const Task &task, bool isFlat, RowFn body) {
  if (isFlat) {
    SmallVector<Index> position = task.batch;
    position.append(rowSizes.size(), 0);
    size_t dim = rowSizes.size() - 1;
    while (dim > 0 && rowSizes[dim].is(1))
      --dim;
    return e.forEach(task.rows, [&](Index row) {
      position[batchSizes.size() + dim] = task.firstRow + row;
      body(row, position);
    });
  }
  // Rows come in runs along the last dimension, so only a run needs divisions.
  Index width = rowSizes.back(), end = task.firstRow + task.rows;
  e.forRange(task.firstRow / width, end.ceilDiv(width), 1, [&](Index run) {
    SmallVector<Index> position = task.batch;
    llvm::append_range(position, delinearize(run, rowSizes.drop_back()));
    position.emplace_back();
    Index start = run * width;
    e.forRange((task.firstRow - start).max(0), (end - start).min(width), 1,
               [&](Index i) {
                 position.back() = i;
                 body(start - task.firstRow + i, position);
               });
  });
}

/// Prepares a row for weights that are shifted but not masked. If `T[j]` is a
/// packed half shifted right by `j` fields of `w` bits, field `j` is
/// `T[j] - 2^w * T[j + 1]`, so `sum(x[j] * field[j])` is
/// `sum((x[j] - 2^w * x[j - 1]) * T[j])`. All fields but the top one are stored
/// with a bias. What that and the zero point take from each block's sum is
/// written after the row, and the sum starts there.
void Gemm::telescope(Index row) {
  int64_t width = op.getWeightType().getIntOrFloatBitWidth();
  int64_t perLoad = getWeightsPerLoad(Step::Pairs, op.getWeightType());
  int64_t blockSize = plan.getBlockSize();
  SmallVector<int64_t> previous;
  SmallVector<int32_t> corrections;
  for (int64_t i = 0; i < perLoad; ++i) {
    previous.push_back(i < 2 ? perLoad : i - 2);
    int64_t bias = i + 2 < perLoad ? llvm::minIntN(width) : 0;
    corrections.push_back(static_cast<int32_t>(bias - op.getWeightOffset()));
  }
  e.forEach(rowDepth / blockSize, [&](Index block) {
    auto addLoad = [&](Index i, ValueRange total) -> SmallVector<Value> {
      Index offset = row + block * blockSize + i * perLoad;
      Value x = factors.load(offset, perLoad);
      Value before = vector::ShuffleOp::create(
          e, x, e.getZeros(factorType, perLoad), previous);
      before = withConstant<arith::ShLIOp>(e, before, width);
      factors.store(arith::SubIOp::create(e, x, before), offset);
      return {
          e.dot(Step::Word, total[0], e.resize(x, sumType),
                arith::ConstantOp::create(e, e.getI32VectorAttr(corrections)))};
    };
    Value total = vector::ReductionOp::create(
        e, vector::CombiningKind::ADD,
        e.forCarrying(blockSize / perLoad, e.getZeros(sumType, perLoad),
                      addLoad)[0]);
    factors.store(e.reinterpret(e.splat(total, 1), factorType),
                  row + block * 2 + rowDepth);
  });
}

void Gemm::copyRows(const Task &task) {
  forRows(task, inputStride.has_value(),
          [&](Index row, ArrayRef<Index> position) {
            Index offset = factors.at({task.worker, row});
            // Telescoping leaves values in the row's padding.
            if (plan.getTelescopes() && hasPadding)
              fillPadding(factors, offset, rowDepth);
            copyWindow(window, position, task.group * depth, factors, offset,
                       tapStride);
            if (plan.getTelescopes())
              telescope(offset);
          });
}

/// Computes a chunk of columns, for as many rows at a time as `sums` holds.
void Gemm::multiply(const Task &task, Index firstColumn) {
  // The packed weights are: sets, panels, loads, columns and a load's weights.
  SmallVector<Index> panel(
      ArrayRef(task.batch).take_back(weights.sizes.size() - 4));
  if (!window.sizes.empty())
    panel = {task.group};
  panel.push_back(firstColumn / plan.getTileColumns());

  bool isInPlace = canReadInPlace();
  Index stride = isInPlace ? *inputStride : factors.strides[1];
  Index first = factors.at(task.worker);
  if (isInPlace)
    first = broadcastAt(input, task.batch,
                        input.sizes.size() - 1 - rowSizes.size()) +
            task.firstRow * stride + task.group * depth;
  Tiles tiles(*this, isInPlace ? input : factors, stride, sums, rowDepth);

  int64_t height = *sums.sizes[1].getStatic();
  int64_t chunk = *sums.sizes[2].getStatic();
  Index count =
      columns % chunk ? (Index(columns) - firstColumn).min(chunk) : chunk;
  e.forRange(
      0, height < plan.getTaskRows() ? task.rows : 1, height, [&](Index top) {
        Task part = task;
        part.firstRow = task.firstRow + top;
        part.rows = (task.rows - top).min(height);
        tiles.multiply(
            {task.worker, first + top * stride, sums.at(task.worker), panel,
             linearize(task.batch, batchSizes) * totalRows + part.firstRow,
             top},
            part.rows, totalRows, count);
        withChunkSize(firstColumn, chunk, [&](int64_t size) {
          forRows(part, hasFlatResult(),
                  [&](Index row, ArrayRef<Index> position) {
                    finish(position, task.group * columns + firstColumn, size,
                           sums, sums.at({task.worker, row}));
                  });
        });
      });
}

void Gemm::generate() {
  int64_t taskRows = plan.getTaskRows(), taskColumns = plan.getTaskColumns();
  int64_t chunk = *sums.sizes.back().getStatic();
  SmallVector<Index> counts = {Index(columns).ceilDiv(taskColumns)};
  llvm::append_range(counts, batchSizes);
  counts.append(
      {totalRows.ceilDiv(taskRows), static_cast<int64_t>(op.getGroups())});

  auto run = [&](Index worker, Index number) {
    SmallVector<Index> indices = delinearize(number, counts);
    Index firstRow = indices.end()[-2] * taskRows;
    Task task{worker, indices.back(), firstRow,
              (totalRows - firstRow).min(taskRows),
              llvm::to_vector(ArrayRef(indices).drop_front().drop_back(2))};
    if (!canReadInPlace())
      copyRows(task);
    Index begin = indices[0] * taskColumns;
    e.forRange(begin, (begin + taskColumns).min(columns), chunk,
               [&](Index column) { multiply(task, column); });
  };
  // What no window is copied to still meets weights, which need not be 0.
  auto clear = [&](Index worker) {
    if (hasPadding || !totalRows.getStatic())
      fillPadding(factors, factors.at(worker),
                  factors.sizes[1] * factors.strides[1]);
  };
  forTasks(getProduct(counts), run, clear);
}

void cpu::generateGemm(Emitter &e, KernelOp op) { Gemm(e, op).generate(); }
