//===- WeightFormat.h - How codes lie in the lanes of a vector ------------===//
//
// A vector load brings some consecutive weights of one column into each 32-bit
// lane. With 4-bit codes w0 to w7, a lane is, from its low bits up:
//
//   for an instruction on f32    w0 w1 w2 w3 w4 w5 w6 w7
//   for an instruction on i16    w0 w2 w4 w6 w1 w3 w5 w7
//
// In the second, a shift of both halves gives w0 and w1, the next w2 and w3,
// and so on: just the two weights that the instruction takes in that lane.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPS_LIB_CPU_FORMATS_WEIGHTFORMAT_H
#define QUANT_OPS_LIB_CPU_FORMATS_WEIGHTFORMAT_H

#include "CPU/Vectorization/VectorBuilder.h"

namespace mlir::quant_ops::cpu {

/// What is subtracted from a vector of codes, in turn. Either may be null.
struct ZeroPointVectors {
  Value integer, real;
};

/// The packing of weights, and the code that decodes it. The base class is the
/// plain format, for codes of a byte or more.
class WeightFormat {
public:
  static std::unique_ptr<WeightFormat>
  get(Type codeType, const Instruction &instruction, bool isUnmasked = false);
  WeightFormat(Type codeType, const Instruction &instruction);
  virtual ~WeightFormat() = default;

  /// Whether integer codes must be unsigned, rather than signed, to be packed.
  virtual bool storesUnsigned() const { return false; }
  /// Packs the last dimension of `panels`, which is a lane of a load.
  virtual Value pack(ImplicitLocOpBuilder &b, Value panels) const {
    return panels;
  }
  /// Returns the operand of instruction `step` among those that the load at
  /// `offset` feeds. `isFollowed` says that other codes come after that load.
  virtual Value decode(VectorBuilder &b, const Buffer &codes, Index offset,
                       int64_t step, bool isFollowed, ZeroPointVectors z) const;

  Type codeType;
  const Instruction &instruction;
  /// The weights of a column that one load brings, and the instructions that it
  /// feeds.
  int64_t weightsPerLoad, stepsPerLoad;
  /// The elements of the packed tensor in one load.
  int64_t loadSize;
};

/// Converts a vector of integers or narrow floats to f32.
Value convertToF32(VectorBuilder &b, Value vector);

/// Whether the unmasked format is exact for these codes and an input of this
/// magnitude.
bool canSkipMasks(const WeightFormat &format, int64_t inputMagnitude);
/// A row of input for the unmasked format is followed by the i32 that each
/// block's sum starts from, which takes this many elements.
inline constexpr int64_t kInitialSumSize = 2;
/// Rewrites the `depth` elements at `row` of `input` for the unmasked format.
void prepareUnmaskedRow(VectorBuilder &b, const WeightFormat &format,
                        const Buffer &input, Index row, int64_t depth,
                        int64_t blockSize, int64_t weightOffset);

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_FORMATS_WEIGHTFORMAT_H
