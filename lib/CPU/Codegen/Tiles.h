//===- Tiles.h - The register tile ----------------------------------------===//

#ifndef QUANT_OPS_LIB_CPU_CODEGEN_TILES_H
#define QUANT_OPS_LIB_CPU_CODEGEN_TILES_H

#include "CPU/Codegen/KernelEmitter.h"

namespace mlir::quant_ops::cpu {

/// Reads a panel of weights as the factors of a step.
class PanelReader {
public:
  /// Reads the kernel's packed weights, at `panel`: the index of the weights'
  /// set, and of the panel in it.
  PanelReader(KernelEmitter &kernel, ArrayRef<Index> panel, int64_t depth);

  /// Decodes the whole panel into `scratch`, and reads that from now on. Float
  /// factors then include their scales.
  void stage(const Buffer &scratch, Index offset);

  /// What is subtracted from a vector of codes, in turn. Either may be null.
  struct ZeroPoint {
    Value whole, real;
  };
  ZeroPoint loadZeroPoint(Index block, int64_t vector) const;
  /// Returns a vector's f32 scales, or null if the factors need none.
  Value loadScale(Index block, int64_t vector) const;

  /// Returns a vector's factors for step `index` of load `number`.
  Value read(Index number, int64_t vector, int64_t index, ZeroPoint z) const;
  /// Asks for the weights that follow the panel, at the pace of its `count`
  /// loads from `number` on.
  void prefetchNext(Index number, int64_t count) const;
  /// Asks for a part of the panel that is `distance` panels on, so that `tiles`
  /// tiles of rows get all of it between them.
  void prefetchShare(Index number, int64_t count, Index tile, int64_t tiles,
                     int64_t distance) const;

  bool hasScales() const { return bool(scales); }
  int64_t getStepsPerLoad() const { return perLoad / getDepth(step); }
  int64_t getLoadsPerBlock() const { return depth / blocks / perLoad; }

  /// The parts of a column that have parameters of their own.
  int64_t blocks = 1;

private:
  int64_t getLoadSize() const;
  Value decodePairs(Index offset, int64_t index, ZeroPoint z) const;
  Value decodeField(Index offset, int64_t index, bool isFollowed,
                    ZeroPoint z) const;

  Emitter &e;
  Step step;
  Type codeType, factorType;
  int64_t lanes, vectors, depth, perLoad, codeOffset;
  Buffer codes, scales, zeroPoints;
  Index firstCode, firstParameter;
  bool telescopes, prefetches;
};

/// Multiplies rows of factors by panels of weights, a register tile at a time.
class Tiles {
public:
  /// A row has `depth` factors, and the next starts `factorStride` later. The
  /// sums have a row for each entry of their second to last dimension.
  Tiles(KernelEmitter &kernel, const Buffer &factors, Index factorStride,
        const Buffer &sums, int64_t depth);

  struct Operands {
    Index worker, factors, sums;
    /// The index of the weights' set, and of the first panel in it.
    SmallVector<Index> panel;
    /// The index of the first row, among all that `row_scales` has.
    Index firstRow;
    /// The rows of the task that come before these.
    Index rowsBefore;
  };

  /// Computes `rows` by `columns` sums, rounding the columns up to panels.
  /// `totalRows` is what the row counts of all calls add up to.
  void multiply(const Operands &operands, Index rows, Index totalRows,
                Index columns);

private:
  /// One tile's size, and its offsets in the buffers.
  struct Tile {
    const PanelReader &weights;
    int64_t rows;
    Index factors, sums, firstRow;
    /// Its place among the tiles of a task's rows.
    Index number;
  };
  void prefetch(const Tile &tile, Index number, int64_t count);
  void computeTile(const Tile &tile);
  SmallVector<Value> sumBlock(const Tile &tile, Index block);
  void addBlock(const Tile &tile, Index block, ValueRange partials);
  Value broadcastFactors(Index offset);

  KernelEmitter &kernel;
  Emitter &e;
  const Buffer &factors, &sums;
  Buffer rowScales;
  Step step;
  int64_t lanes, vectors, depth;
  Index factorStride, sumStride;
};

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_CODEGEN_TILES_H
