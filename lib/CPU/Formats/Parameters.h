//===- Parameters.h - The scales and offsets of a panel's blocks ----------===//
//
// A parameter lies as the weights do in a panel, with one entry for some number
// of blocks, its span. It is a float, or else a code that a second level of
// scales turns into one. The scales of Q4_K are codes of 6 bits with a span of
// 1, and f16 with a span of 8.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPS_LIB_CPU_FORMATS_PARAMETERS_H
#define QUANT_OPS_LIB_CPU_FORMATS_PARAMETERS_H

#include "CPU/Vectorization/VectorBuilder.h"

namespace mlir::quant_ops::cpu {

/// The scales or the offsets of a weight.
struct BlockParameter {
  explicit operator bool() const { return !levels.empty(); }

  /// The floats, or the codes and their scales, and the span of each.
  SmallVector<Value, 2> levels;
  SmallVector<int64_t, 2> spans;
  /// The type of the codes, with its signedness, or null if there are none.
  Type codeType;
};

/// Packs `parameter` for an instruction of `lanes` columns. `toPanels` is
/// `packPanels`, given a tensor and the entries of a column that lie together.
void packParameter(ImplicitLocOpBuilder &b, BlockParameter &parameter,
                   int64_t lanes, function_ref<Value(Value, int64_t)> toPanels);

/// Reads a packed parameter of one panel, which has `vectors` vectors of
/// `lanes` columns.
class ParameterReader {
public:
  ParameterReader() = default;
  ParameterReader(VectorBuilder &b, const BlockParameter &parameter,
                  ArrayRef<Index> panel, int64_t vectors, int64_t lanes);

  explicit operator bool() const { return !levels.empty(); }
  /// Returns the entries for a vector of a block, as f32.
  Value load(Index block, int64_t vector) const;
  /// Returns them as they are stored, if they are in one level.
  Value loadStored(Index block, int64_t vector) const {
    return loadLevel(levels[0], block, vector);
  }

private:
  struct Level {
    Buffer buffer;
    Index first;
    int64_t span;
  };
  Value loadLevel(const Level &level, Index block, int64_t vector) const;
  Value loadCodes(Index block, int64_t vector) const;

  VectorBuilder *b = nullptr;
  SmallVector<Level, 2> levels;
  Type codeType;
  int64_t vectors = 0, lanes = 0;
};

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_FORMATS_PARAMETERS_H
