//===- Epilogue.h - From a kernel's sums to its result --------------------===//
//
// An epilogue is fastest on four registers at a time, which narrow to one of
// bytes. Where the result has fewer channels than that, several rows share the
// lanes. With 16 lanes in a register and 24 channels, a piece is:
//
//   row 0, channels 0-23 | 8 unused | row 1, channels 0-23 | 8 unused
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPS_LIB_CPU_KERNELS_EPILOGUE_H
#define QUANT_OPS_LIB_CPU_KERNELS_EPILOGUE_H

#include "CPU/Kernels/KernelEmitter.h"

namespace mlir::quant_ops::cpu {

/// Runs a kernel's epilogue on rows that are evenly spaced in its result.
class Epilogue {
public:
  /// The first row is at `position`, and the others follow along `rowDim`. Each
  /// has `channels` from `firstChannel` on.
  Epilogue(KernelEmitter &kernel, ArrayRef<Index> position, unsigned rowDim,
           Index firstChannel, int64_t channels);

  /// Takes the rows of `sums` from `offset` on. Their number is a multiple of
  /// `multiple`.
  void runOnScratch(const Buffer &sums, Index offset, Index rows,
                    int64_t multiple);
  /// Takes rows of `rowLanes` each, which fill `vectors` in turn.
  void runOnRegisters(ArrayRef<Value> vectors, int64_t rows, int64_t rowLanes);

private:
  /// Where an operand has its elements for the rows and the channels.
  struct Place {
    const Buffer *buffer;
    Index offset, rowStride, channelStride;
  };
  /// Some channels of some rows, with `width` lanes for each row.
  struct Piece {
    int64_t getLanes() const { return llvm::PowerOf2Ceil(rows) * width; }
    Index row, channel;
    int64_t rows, channels, width;
  };
  /// Returns the first piece of `count` channels that suits the registers.
  Piece getPiece(int64_t count);
  Value load(const Place &place, const Piece &piece);
  void store(Value values, const Piece &piece);
  /// Loads the extras, but for those that are `known`.
  void run(Value sums, const Piece &piece, ArrayRef<Value> known = {});

  VectorBuilder &b;
  KernelOp op;
  int64_t channels;
  /// Whether a lane that has no element may run the epilogue too.
  bool allowsUnusedLanes;
  Place result;
  SmallVector<Place> extras;
};

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_KERNELS_EPILOGUE_H
