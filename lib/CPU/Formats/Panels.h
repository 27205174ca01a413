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
// Scales and zero points lie in the same way, with one entry for each block.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPS_LIB_CPU_FORMATS_PANELS_H
#define QUANT_OPS_LIB_CPU_FORMATS_PANELS_H

#include "CPU/Formats/WeightFormat.h"
#include "CPU/IR/Kernel.h"

namespace mlir::quant_ops::cpu {

/// Turns the last two dimensions of `matrix`, of which `depthDim` is K, into
/// `panels, loads, columns, weightsPerLoad`, padding them with zeros.
Value packPanels(ImplicitLocOpBuilder &b, Value matrix, unsigned depthDim,
                 int64_t columns, int64_t weightsPerLoad);

/// Splits a dimension in two, after padding it to a multiple of `inner`.
Value padAndSplit(ImplicitLocOpBuilder &b, Value tensor, unsigned dim,
                  int64_t inner);

/// Reads one panel of a kernel's weights, as operands of its instruction.
class PanelReader {
public:
  /// `panel` has the indices of `weights` up to the panel's, and a column has
  /// `depth` weights.
  PanelReader(VectorBuilder &b, KernelOp op, const Buffer &weights,
              ArrayRef<Index> panel, int64_t depth);

  /// Decodes the whole panel into `scratch`, and reads that from now on. Float
  /// weights then include their scales.
  void predecode(const Buffer &scratch, Index offset);

  ZeroPointVectors loadZeroPoint(Index block, int64_t vector) const;
  /// Returns a vector's f32 scales, or null if the weights need none.
  Value loadScale(Index block, int64_t vector) const;
  /// Returns a vector's weights for instruction `step` of those that `load`
  /// feeds.
  Value read(Index load, int64_t vector, int64_t step,
             ZeroPointVectors z) const;

  /// Prefetches the weights that follow the panel, at the pace of its `count`
  /// loads from `load` on.
  void prefetchNext(Index load, int64_t count) const;
  /// Prefetches a part of the panel that is `distance` panels on, so that
  /// `tiles` register tiles get all of it between them.
  void prefetchShare(Index load, int64_t count, Index tile, int64_t tiles,
                     int64_t distance) const;

  bool hasScales() const { return bool(scales); }
  int64_t getStepsPerLoad() const { return format->stepsPerLoad; }
  int64_t getLoadsPerBlock() const {
    return depth / blocks / format->weightsPerLoad;
  }

  /// The parts of a column that have parameters of their own.
  int64_t blocks = 1;

private:
  int64_t getCodeBytes() const {
    return codes.getElementType().getIntOrFloatBitWidth() / 8;
  }

  VectorBuilder &b;
  const Instruction &instruction;
  std::unique_ptr<WeightFormat> format;
  int64_t vectors, depth, codeOffset;
  Buffer codes, scales, zeroPoints;
  Index firstCode, firstParameter;
  bool prefetches;
};

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_FORMATS_PANELS_H
