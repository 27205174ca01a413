//===- Microkernel.h - The innermost loop of a product of matrices --------===//
//
// A register tile of 6 rows and 2 vectors keeps 12 vectors of sums in
// registers. Each step along K loads 2 vectors of weights, broadcasts K
// elements from each of the 6 rows of the input, and issues 12 instructions:
//
//   for k in steps:
//     w0, w1 = panel[k]
//     for row in 0..5:
//       x = broadcast(input[row][k])
//       sums[row][0] += x * w0,  sums[row][1] += x * w1
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPS_LIB_CPU_KERNELS_MICROKERNEL_H
#define QUANT_OPS_LIB_CPU_KERNELS_MICROKERNEL_H

#include "CPU/Formats/Panels.h"
#include "CPU/Kernels/KernelEmitter.h"

namespace mlir::quant_ops::cpu {

/// Multiplies rows of the input by panels of weights, a register tile at a
/// time.
class Microkernel {
public:
  /// A row of `input` has `depth` elements, and the next starts `rowStride`
  /// later. The sums have a row for each entry of their second to last
  /// dimension.
  Microkernel(KernelEmitter &kernel, const Buffer &input, Index rowStride,
              const Buffer &sums, int64_t depth);

  /// Cuts each row of the input into `count` runs that are `stride` apart.
  void readInRuns(int64_t count, Index stride) {
    runs = count;
    runStride = stride;
  }

  /// Takes the sums of some rows from `row` on, for the panel at `column`.
  using TileFn = function_ref<void(ArrayRef<Value> sums, Index row,
                                   int64_t rows, Index column)>;
  struct Operands {
    /// The worker, and the offsets of the first row in the input and the sums.
    Index worker, input, sums;
    /// The indices of the packed weights, up to that of the first panel.
    SmallVector<Index> panel;
    /// The index of the first row, among all that `row_scales` has.
    Index firstRow = 0;
    /// The rows of the task that come before these.
    Index rowsBefore = 0;
    /// If this is set, the sums go to it rather than to scratch.
    TileFn finish = {};
  };

  /// Computes `rows` by `columns` sums, rounding the columns up to panels.
  /// The row counts of all calls add up to the product of `rowSizes`.
  void multiply(const Operands &operands, Index rows, ArrayRef<Index> rowSizes,
                Index columns);
  /// Returns the sums of one whole register tile, row by row.
  SmallVector<Value> multiplyTile(ArrayRef<Index> panel, Index offset);
  void storeTile(ArrayRef<Value> tile, Index offset);

private:
  /// One tile's size, and its offsets in the buffers.
  struct Tile {
    const PanelReader &weights;
    int64_t rows;
    Index input, firstRow;
    /// Its place among the tiles that share the work of prefetching, and their
    /// count, which is 0 if they leave that to predecoding.
    Index number;
    int64_t prefetchers;
  };
  void multiplyPanels(const Operands &operands, Index rows, Index columns,
                      ArrayRef<int64_t> heights, bool predecodes,
                      bool isStatic);
  void prefetch(const Tile &tile, Index load, int64_t count);
  SmallVector<Value> computeTile(const Tile &tile);
  Value loadBlockSum(const Tile &tile, Index block, int64_t row);
  Value loadRowScale(const Tile &tile, Index span, int64_t row);
  SmallVector<Value> getInitialSums(const Tile &tile, Index block);
  int64_t getLoadsPerPart(const Tile &tile);
  void addLoad(const Tile &tile, ArrayRef<PanelReader::Decoding> decodings,
               Index load, MutableArrayRef<Value> partials);
  SmallVector<Value> sumPart(const Tile &tile, Index block, Index part);
  SmallVector<Value> addBlock(const Tile &tile, Index block, ValueRange totals);
  Value addScaled(Value total, Value sum, Value scale);
  SmallVector<Value> sumTile(const Tile &tile);
  Value broadcastInput(Index offset);
  Value loadRows(const Tile &tile, Index offset, int64_t row);

  KernelEmitter &kernel;
  VectorBuilder &b;
  KernelOp op;
  const Instruction &instruction;
  const Buffer &input, &sums;
  Buffer rowScales;
  int64_t lanes, vectors, depth, runs = 1;
  Index rowStride, sumStride, runStride;
};

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_KERNELS_MICROKERNEL_H
