//===- Emit.cpp - Im2col and a product of matrices ------------------------===//
//
// A task copies the window of each of its results into a row of scratch
// (im2col), centred and padded. The microkernel multiplies those rows by a
// chunk of the weights' columns at a time, and the epilogue runs on those sums
// while they are in the first-level cache.
//
//===----------------------------------------------------------------------===//

#include "CPU/Kernels/Algorithms.h"
#include "CPU/Kernels/Epilogue.h"
#include "CPU/Kernels/Microkernel.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numeric>

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

namespace {
class GemmEmitter : KernelEmitter {
public:
  GemmEmitter(VectorBuilder &b, KernelOp op);
  void emit();

private:
  struct Task {
    Index worker, group, firstRow, rows;
    SmallVector<Index> batch;
  };
  /// Some rows of a task from `row` on, which follow `position` along `dim`.
  struct Run {
    Index row, rows;
    SmallVector<Index> position;
    unsigned dim;
  };
  std::optional<int64_t> getRowStride(const Buffer &buffer,
                                      AffineMap map) const;
  bool hasFlatResult();
  bool canReadInPlace();
  void forRuns(const Task &task, bool isFlat, function_ref<void(Run)> body);
  bool needsBlockSums();
  void sumBlocks(Index row);
  void im2col(const Task &task);
  void multiply(const Task &task, Index firstColumn);

  std::unique_ptr<WeightFormat> format;
  const Buffer &packedInput, &sums;
  ArrayRef<Index> batchSizes, rowSizes;
  Index totalRows;
  SlidingWindow window;
  /// The elements that a tap and a whole row take in `packedInput`.
  int64_t tapStride, rowDepth;
  bool hasPadding;
  /// How far apart the input's rows are, if each is a whole window.
  std::optional<int64_t> inputStride;
};
} // namespace

GemmEmitter::GemmEmitter(VectorBuilder &b, KernelOp op)
    : KernelEmitter(b, op), format(getWeightFormat(op)),
      packedInput(scratch[0]), sums(scratch[1]),
      batchSizes(ArrayRef(result.sizes).take_front(op.getBatchRank())),
      rowSizes(
          ArrayRef(result.sizes).drop_front(op.getBatchRank()).drop_back()),
      totalRows(getProduct(rowSizes)),
      window{llvm::to_vector(op.getWindow()), llvm::to_vector(op.getStrides()),
             llvm::to_vector(op.getDilations()),
             llvm::to_vector(rowSizes.take_back(op.getWindow().size()))},
      tapStride(llvm::alignTo(depth, std::max<int64_t>(op.getBlockSize(), 1))),
      rowDepth(llvm::alignTo(llvm::product_of(window.sizes) * tapStride,
                             format->weightsPerLoad)),
      hasPadding(rowDepth != llvm::product_of(window.sizes) * depth) {
  size_t rank = rowSizes.size();
  // The input and the result of a convolution may differ in dynamic sizes.
  if (llvm::product_of(window.sizes) == 1 &&
      ShapedType::isStaticShape(getStaticShape(window.counts)) &&
      llvm::product_of(window.strides) == 1 &&
      llvm::all_of(op.getStart(), [](int64_t start) { return start == 0; }) &&
      input.sizes.size() > rank &&
      getStaticShape(ArrayRef(input.sizes).drop_back().take_back(rank)) ==
          getStaticShape(rowSizes))
    inputStride = getRowStride(
        input, AffineMap::getMinorIdentityMap(
                   result.sizes.size(), input.sizes.size(), b.getContext()));
}

/// Returns the distance between consecutive rows in a buffer that has this
/// `map` from the result, if it is always the same.
std::optional<int64_t> GemmEmitter::getRowStride(const Buffer &buffer,
                                                 AffineMap map) const {
  auto dims = llvm::filter_to_vector(
      llvm::seq<unsigned>(batchSizes.size(), result.sizes.size() - 1),
      [&](unsigned dim) { return !result.sizes[dim].is(1); });
  if (dims.empty())
    return 0;
  for (auto [outer, inner] : llvm::zip(dims, llvm::drop_begin(dims)))
    if (!buffer.continues(map, outer, inner, result.sizes[inner]))
      return std::nullopt;
  return buffer.getStride(map, dims.back()).getStatic();
}

/// Whether the epilogue finds the rows of all its buffers evenly spaced.
bool GemmEmitter::hasFlatResult() {
  auto isFlat = [&](const Buffer &buffer, AffineMap map) {
    return getRowStride(buffer, map).has_value();
  };
  return isFlat(result, b.getMultiDimIdentityMap(result.sizes.size())) &&
         llvm::all_of_zip(extras,
                          op.getExtraMaps().getAsValueRange<AffineMapAttr>(),
                          isFlat);
}

/// Whether the input's rows already are what im2col would make of them.
bool GemmEmitter::canReadInPlace() {
  if (!inputStride || !isInputReady() || hasPadding || op.getUnmasked() ||
      needsBlockSums() || !input.strides.back().is(1))
    return false;
  // A tile's rows must not all compete for the same sets of the cache.
  constexpr int64_t kAliasingBits = 8 * 2048;
  return op.getTileRows() <= 2 ||
         *inputStride * operandType.getIntOrFloatBitWidth() % kAliasingBits !=
             0;
}

/// Covers the rows of a task with runs. If `isFlat` there is one, and an index
/// of its position counts through all the rows.
void GemmEmitter::forRuns(const Task &task, bool isFlat,
                          function_ref<void(Run)> body) {
  SmallVector<Index> position = task.batch;
  unsigned dim = result.sizes.size() - 2;
  if (isFlat) {
    position.append(rowSizes.size(), 0);
    while (dim > batchSizes.size() && result.sizes[dim].is(1))
      --dim;
    position[dim] = task.firstRow;
    return body({0, task.rows, position, dim});
  }
  Index width = rowSizes.back(), end = task.firstRow + task.rows;
  b.forRange(task.firstRow / width, end.ceilDiv(width), 1, [&](Index run) {
    Index start = run * width, first = (task.firstRow - start).max(0);
    llvm::append_range(position, delinearize(run, rowSizes.drop_back()));
    position.push_back(first);
    body({start + first - task.firstRow, (end - start).min(width) - first,
          position, dim});
  });
}

/// Whether an offset or a zero point multiplies the sum of each block's input.
bool GemmEmitter::needsBlockSums() {
  if (op.multipliesRawCodes() &&
      (op.getWeightZeroPoint() || op.getWeightZeroPoints()))
    return true;
  return !op.getOffsets().empty() && !instruction.isFloat;
}

/// Follows the row at `row` of `packedInput` with the i32 sum of each block.
void GemmEmitter::sumBlocks(Index row) {
  int64_t size = op.getBlockSize(), lanes = std::gcd(size, instruction.n);
  b.forEach(rowDepth / size, [&](Index block) {
    auto add = [&](Index i, ValueRange sums) -> SmallVector<Value> {
      Value x = packedInput.load(row + block * size + i * lanes, lanes);
      return {arith::AddIOp::create(b, sums[0], resizeInteger(b, x, sumType))};
    };
    Value total = vector::ReductionOp::create(
        b, vector::CombiningKind::ADD,
        b.forCarrying(size / lanes, b.getZeros(sumType, lanes), add)[0]);
    packedInput.store(b.reinterpret(b.splat(total, 1), operandType),
                      row + block * instruction.k + rowDepth);
  });
}

void GemmEmitter::im2col(const Task &task) {
  forRuns(task, inputStride.has_value(), [&](Run run) {
    b.forEach(run.rows, [&](Index i) {
      SmallVector<Index> position = run.position;
      position[run.dim] = position[run.dim] + i;
      Index offset = packedInput.at({task.worker, run.row + i});
      // Preparing an earlier row has left values in the padding.
      if (op.getUnmasked() && hasPadding)
        fillPadding(packedInput, offset, rowDepth);
      copyWindow(window, position, task.group * depth, packedInput, offset,
                 tapStride);
      if (op.getUnmasked())
        prepareUnmaskedRow(b, *format, packedInput, offset, rowDepth,
                           op.getBlockSize(), op.getWeightZeroPoint());
      else if (needsBlockSums())
        sumBlocks(offset);
    });
  });
}

/// Computes a chunk of columns, for as many rows at a time as `sums` holds.
void GemmEmitter::multiply(const Task &task, Index firstColumn) {
  // The last four dimensions of the weights are those of `packPanels`.
  SmallVector<Index> panel(
      ArrayRef(task.batch).take_back(weights.sizes.size() - 4));
  if (!window.sizes.empty())
    panel = {task.group};
  panel.push_back(firstColumn / op.getTileColumns());

  bool isInPlace = canReadInPlace();
  Index stride = isInPlace ? *inputStride : packedInput.strides[1];
  Index first = packedInput.at(task.worker);
  if (isInPlace)
    first = input.atBroadcast(task.batch,
                              input.sizes.size() - 1 - rowSizes.size()) +
            task.firstRow * stride + task.group * depth;
  Microkernel microkernel(*this, isInPlace ? input : packedInput, stride, sums,
                          rowDepth);

  int64_t height = *sums.sizes[1].getStatic();
  int64_t chunk = *sums.sizes[2].getStatic();
  Index count = getChunkSize(firstColumn, chunk);
  bool isFlat = hasFlatResult();
  auto withEpilogue = [&](const Task &part, Index column, int64_t width,
                          function_ref<void(Epilogue, const Run &)> body) {
    withChunkSize(column, width, [&](int64_t size) {
      forRuns(part, isFlat, [&](const Run &run) {
        body(
            {*this, run.position, run.dim, task.group * columns + column, size},
            run);
      });
    });
  };
  if (isFlat && totalRows.getStatic() && keepsSumsInRegisters(rowDepth)) {
    auto finish = [&](ArrayRef<Value> tile, Index row, int64_t rows,
                      Index column) {
      Task part = task;
      part.firstRow = task.firstRow + row;
      withEpilogue(part, firstColumn + column, op.getTileColumns(),
                   [&](Epilogue epilogue, const Run &) {
                     epilogue.runOnRegisters(tile, rows, op.getTileColumns());
                   });
    };
    return microkernel.multiply({task.worker, first, 0, panel, 0, 0, finish},
                                task.rows, rowSizes, count);
  }

  int64_t multiple = std::gcd<int64_t>(
      op.getTileRows(),
      (isFlat ? totalRows : rowSizes.back()).getStatic().value_or(1));
  b.forRange(
      0, height < op.getTaskRows() ? task.rows : 1, height, [&](Index top) {
        Task part = task;
        part.firstRow = task.firstRow + top;
        part.rows = (task.rows - top).min(height);
        microkernel.multiply(
            {task.worker, first + top * stride, sums.at(task.worker), panel,
             linearize(task.batch, batchSizes) * totalRows + part.firstRow,
             top},
            part.rows, rowSizes, count);
        withEpilogue(
            part, firstColumn, chunk, [&](Epilogue epilogue, const Run &run) {
              epilogue.runOnScratch(sums, sums.at({task.worker, run.row}),
                                    run.rows, multiple);
            });
      });
}

void GemmEmitter::emit() {
  int64_t chunk = *sums.sizes.back().getStatic();
  Index taskRows, taskColumns;
  std::tie(taskRows, taskColumns) =
      getTaskSize(totalRows, getProduct(batchSizes) * op.getGroups(), chunk);
  SmallVector<Index> counts = {Index(columns).ceilDiv(taskColumns)};
  llvm::append_range(counts, batchSizes);
  counts.append({totalRows.ceilDiv(taskRows), op.getGroups()});

  auto run = [&](Index worker, Index number) {
    SmallVector<Index> indices = delinearize(number, counts);
    Index firstRow = indices.end()[-2] * taskRows;
    Task task{worker, indices.back(), firstRow,
              (totalRows - firstRow).min(taskRows),
              llvm::to_vector(ArrayRef(indices).drop_front().drop_back(2))};
    if (!canReadInPlace())
      im2col(task);
    Index begin = indices[0] * taskColumns;
    b.forRange(begin, (begin + taskColumns).min(columns), chunk,
               [&](Index column) { multiply(task, column); });
  };
  // Im2col leaves some elements unwritten, and their weights need not be 0.
  auto clear = [&](Index worker) {
    if (hasPadding)
      fillPadding(packedInput, packedInput.at(worker),
                  taskRows.min(totalRows) * packedInput.strides[1]);
  };
  forTasks(getProduct(counts), run, clear);
}

void cpu::emitGemm(VectorBuilder &b, KernelOp op) { GemmEmitter(b, op).emit(); }
