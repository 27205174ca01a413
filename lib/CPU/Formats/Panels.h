//===- Panels.h - Weights in the order that a microkernel reads -----------===//
//
// A panel holds as many columns of the weights as a register tile has. For a
// tile of 2 columns and an instruction with K = 2, a 4 x 4 matrix is two
// panels:
//
//   a b c d
//   e f g h         load 0    load 1        load 0    load 1
//   i j k l   ->   a e  b f  i m  j n      c g  d h  k o  l p
//   m n o p
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPS_LIB_CPU_FORMATS_PANELS_H
#define QUANT_OPS_LIB_CPU_FORMATS_PANELS_H

#include "CPU/Formats/Parameters.h"
#include "CPU/Formats/WeightFormat.h"
#include "CPU/IR/Kernel.h"
#include "CPU/Vectorization/Table.h"

namespace mlir::quant_ops::cpu {

/// Turns the last two dimensions of `matrix`, of which `depthDim` is K, into
/// `panels, loads, columns, weightsPerLoad`, padding them with zeros.
Value packPanels(ImplicitLocOpBuilder &b, Value matrix, unsigned depthDim,
                 int64_t columns, int64_t weightsPerLoad);

/// Splits a dimension in two, after padding it to a multiple of `inner`.
Value padAndSplit(ImplicitLocOpBuilder &b, Value tensor, unsigned dim,
                  int64_t inner);

std::unique_ptr<WeightFormat> getWeightFormat(KernelOp op);

/// Reads one panel of a kernel's weights, as operands of its instruction.
class PanelReader {
public:
  /// `panel` has the indices of `weights` up to the panel's, and a column has
  /// `depth` weights. If `predecodes`, the caller must call `predecode`.
  PanelReader(VectorBuilder &b, KernelOp op, const Buffer &weights,
              ArrayRef<Index> panel, int64_t depth, bool predecodes);

  /// Decodes the whole panel into `scratch`, and reads that from now on. Float
  /// weights then include their scales.
  void predecode(const Buffer &scratch, Index offset);

  /// What turns a vector of a block's codes into weights. Each may be null.
  struct Decoding {
    ZeroPointVectors z;
    Value scale, offset;
  };
  Decoding loadDecoding(Index block, int64_t vector) const;
  /// These return what `read` leaves to apply to a vector of a block's sums, or
  /// null. Zero points are i32, and the others f32.
  Value loadZeroPoint(Index block, int64_t vector) const;
  Value loadScale(Index block, int64_t vector) const;
  Value loadOffset(Index block, int64_t vector) const;

  /// Returns a vector's weights for instruction `step` of those that `load`
  /// feeds.
  Value read(Index load, int64_t vector, int64_t step,
             const Decoding &decoding) const;

  /// Prefetches the weights that follow the panel, at the pace of its `count`
  /// loads from `load` on.
  void prefetchNext(Index load, int64_t count) const;
  /// Prefetches a part of the panel that is `distance` panels on, so that
  /// `tiles` register tiles get all of it between them.
  void prefetchShare(Index load, int64_t count, Index tile, int64_t tiles,
                     int64_t distance) const;

  bool hasScales() const { return scales && !appliesScales; }
  int64_t getStepsPerLoad() const { return format->stepsPerLoad; }
  int64_t getLoadsPerBlock() const {
    return depth / blocks / format->weightsPerLoad;
  }

  /// The parts of a column that have parameters of their own.
  int64_t blocks = 1;

private:
  ZeroPointVectors loadZeroPoints(Index block, int64_t vector, Type type) const;
  /// The packed elements that a load takes, for all vectors.
  int64_t getLoadSize() const {
    return llvm::divideCeilSigned(vectors * format->groupSize,
                                  format->loadsPerGroup);
  }
  int64_t getCodeBytes() const {
    return codes.getElementType().getIntOrFloatBitWidth() / 8;
  }

  VectorBuilder &b;
  const Instruction &instruction;
  std::unique_ptr<WeightFormat> format;
  int64_t vectors, depth, zeroPoint;
  Buffer codes;
  Index firstCode;
  Table table;
  ParameterReader scales, offsets, zeroPoints;
  bool prefetches, readsRawCodes;
  /// Whether `read` gives real values. Floats that have an offset need that, as
  /// its own sum could cancel that of the codes.
  bool appliesScales;
};

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_FORMATS_PANELS_H
