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
// That serves codes of 2 and 4 bits. Other widths, the codes of a table, and
// those for an instruction on bytes lie in `BitPlanes`.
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

/// What decides a format, along with the instruction.
struct Encoding {
  Type codeType;
  /// The channels that are read at a time, or 0 if the codes are centred.
  int64_t blockSize = 0;
  bool hasTable = false, isUnmasked = false;
};

/// Where the codes for one instruction are.
struct CodePosition {
  /// The offset of the group, and which of its loads is meant.
  Index offset, load;
  /// The instruction, among those that the load feeds.
  int64_t step;
  /// Whether other codes come after the group.
  bool isFollowed;
};

/// The packing of weights, and the code that decodes it. The base class is the
/// plain format, for codes of a byte or more.
class WeightFormat {
public:
  static std::unique_ptr<WeightFormat> get(Encoding encoding,
                                           const Instruction &instruction);
  WeightFormat(Type codeType, const Instruction &instruction);
  virtual ~WeightFormat() = default;

  /// Whether integer codes must be unsigned, rather than signed, to be packed.
  virtual bool storesUnsigned() const { return false; }
  /// Packs the last dimension of `panels`, which is a lane of a group.
  virtual Value pack(ImplicitLocOpBuilder &b, Value panels) const {
    return panels;
  }
  /// Returns an operand of the instruction, or the indices into a table.
  virtual Value decode(VectorBuilder &b, const Buffer &codes, CodePosition at,
                       ZeroPointVectors z) const;

  Type codeType;
  const Instruction &instruction;
  /// The weights of a column that one load brings, and the instructions that it
  /// feeds.
  int64_t weightsPerLoad, stepsPerLoad;
  /// A group is what is packed together: one load, unless blocks are shorter.
  int64_t loadsPerGroup = 1;
  /// The elements of the packed tensor in one group.
  int64_t groupSize;
};

/// Converts a vector of integers or narrow floats to f32.
Value convertToF32(VectorBuilder &b, Value vector);

/// Whether the unmasked format is exact for these codes and an input of this
/// magnitude.
bool canSkipMasks(const WeightFormat &format, int64_t inputMagnitude);
/// Rewrites the `depth` elements at `row` of `input` for the unmasked format,
/// and follows them with the i32 that each block's sum starts from.
void prepareUnmaskedRow(VectorBuilder &b, const WeightFormat &format,
                        const Buffer &input, Index row, int64_t depth,
                        int64_t blockSize, int64_t weightZeroPoint);

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_FORMATS_WEIGHTFORMAT_H
