//===- Layout.h - Convolutions with small groups --------------------------===//
//
// A group too small to fill a vector shares it with others, so that each lane
// works on an output channel and an instruction needs no broadcast. A task
// makes a strip of the result's rows. It first copies the input that these need
// into planes, which stay in the first-level cache.
//
// With one input channel to a group, an instruction takes K taps from a column
// of the window, so a plane interleaves K rows. For K = 4, channels a, b, ...
// and rows 0 to 3, one position of a plane is:
//
//   a0 a1 a2 a3  b0 b1 b2 b3  ...
//
// That serves two rows of a 3x3 convolution's result, with the weights
// (w0, w1, w2, 0) and (0, w0, w1, w2). A window of one row has its K taps side
// by side instead. With larger groups, a plane is a row of the input, and an
// instruction takes K channels.
//
// If all the channels fill only a part of a vector, the rest of it takes the
// next positions along the row.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPS_LIB_CPU_KERNELS_CHANNELWISE_LAYOUT_H
#define QUANT_OPS_LIB_CPU_KERNELS_CHANNELWISE_LAYOUT_H

#include "CPU/Kernels/CostModel.h"

#include <numeric>

namespace mlir::quant_ops::cpu {

struct ChannelwiseLayout {
  ChannelwiseLayout(ArrayRef<int64_t> window, ArrayRef<int64_t> strides,
                    ArrayRef<int64_t> dilations, int64_t depth, int64_t k,
                    int64_t stripRows)
      : windowRows(window[0]), taps(depth == 1 ? k : 1),
        tapColumns(window[0] == 1 && window[1] > 1 ? taps : 1),
        tapRows(taps / tapColumns), depthSteps(ceilDiv(depth, k)),
        rowDistance(window[0] == 1 ? strides[0] : dilations[0]),
        rowShift(strides[0] / rowDistance),
        planes(ceilDiv(window[0] + (stripRows - 1) * rowShift, tapRows)),
        steps(ceilDiv(window[1], tapColumns)),
        spacing(steps == 1 ? strides[1]
                           : std::gcd(strides[1], dilations[1] * tapColumns)),
        resultStep(strides[1] / spacing),
        windowStep(dilations[1] * tapColumns / spacing) {}

  /// Whether `plane` has any tap for that `row` of the strip.
  bool feeds(int64_t plane, int64_t row) const {
    return plane * tapRows < row * rowShift + windowRows &&
           row * rowShift < (plane + 1) * tapRows;
  }
  /// The positions of a plane for `width` of the result.
  int64_t getPositions(int64_t width) const {
    return (width - 1) * resultStep + (steps - 1) * windowStep + 1;
  }

  int64_t windowRows;
  /// The taps that a plane interleaves, in a row or in a column.
  int64_t taps, tapColumns, tapRows;
  /// The instructions that the channels of a group take.
  int64_t depthSteps;
  /// How far apart the input's rows in the planes are, and by how many of them
  /// the window moves from one row of the strip to the next.
  int64_t rowDistance, rowShift;
  /// The planes, and the steps along each that a window takes.
  int64_t planes, steps;
  /// How far apart in the input the positions of a plane are, and how many of
  /// those lie between two results and between two steps.
  int64_t spacing, resultStep, windowStep;
};

/// The positions of the result that share a vector in a register tile.
inline int64_t getPositionsPerVector(int64_t lanes, int64_t tilePositions,
                                     int64_t tileChannels) {
  return std::clamp<int64_t>(lanes / llvm::PowerOf2Ceil(tileChannels), 1,
                             llvm::bit_floor<uint64_t>(tilePositions));
}

/// The spare positions on each side of a plane, for whole vectors to reach
/// into.
inline int64_t getPlaneMargin(const Instruction &instruction,
                              int64_t channels) {
  return ceilDiv(2 * instruction.n * instruction.k, channels);
}

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_KERNELS_CHANNELWISE_LAYOUT_H
