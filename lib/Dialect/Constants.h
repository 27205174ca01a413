//===- Constants.h - Reading constant operands ----------------------------===//

#ifndef QUANT_OPS_LIB_DIALECT_CONSTANTS_H
#define QUANT_OPS_LIB_DIALECT_CONSTANTS_H

#include "Numerics/Codes.h"
#include "quant-ops/Dialect/QuantOps.h"

namespace mlir::quant_ops {

/// A splat can describe more than memory holds, so one with more elements than
/// this is not written out at compile time.
constexpr int64_t kMaxExpandedSplat = 1 << 20;

/// A view of a constant's elements in row-major order, whether it is a scalar,
/// a splat, dense or a resource. It copies nothing, and lives as long as the
/// attribute does.
class ConstantData {
public:
  /// Returns nothing unless the elements are known and have 1 to 64 bits.
  static std::optional<ConstantData> get(Attribute attr);
  /// As above, for a constant op's result or a cast of it.
  static std::optional<ConstantData> get(Value value);

  Type getElementType() const { return elementType; }
  ArrayRef<int64_t> getShape() const { return shape; }
  int64_t size() const { return count; }
  bool isSplat() const { return bytes.empty(); }

  /// The elements, each in a whole number of bytes, except that a dense
  /// attribute has eight of i1 in each. Empty for a splat.
  ArrayRef<char> getBytes() const { return bytes; }

  uint64_t getBits(int64_t index) const;
  int64_t getInteger(int64_t index, bool isUnsigned = false) const;
  double getFloat(int64_t index) const;

  /// The low `bits` of each element, in the layout of `quant_ops.pack`.
  SmallVector<uint8_t> pack(unsigned bits) const;

private:
  ConstantData(Type type);

  Type elementType;
  ArrayRef<int64_t> shape;
  int64_t count = 1;
  unsigned width;
  ArrayRef<char> bytes;
  bool isBitPacked = false;
  uint64_t splatBits = 0;
};

/// Whether an integer zero point operand of `operandType` is read as unsigned.
bool isUnsignedZeroPoint(Type operandType, QuantizedTensorType type);

/// The parameters of a quantized value in row-major order, if its defining op
/// shows them to be constant. A symmetric value has the single zero point 0;
/// float zero points and offsets are not reported.
std::optional<SmallVector<float>> getConstantScales(Value quantized);
std::optional<SmallVector<int64_t>> getConstantZeroPoints(Value quantized);

/// The parameters of `quantized` in row-major order, if they are constant and
/// its type `isUniformInteger`.
std::optional<SmallVector<Parameter>> getConstantParameters(Value quantized);

/// Bounds on all the integer zero points of a quantized value, from what its
/// defining op shows.
std::pair<int64_t, int64_t> getZeroPointBounds(Value quantized);

inline QuantizeMode getMode(QuantizeOp op) {
  return {op.getReciprocal(), op.getZeroPointFirst()};
}

/// Evaluates an affine expression without symbols.
int64_t evaluate(AffineExpr expr, ArrayRef<int64_t> dims);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_DIALECT_CONSTANTS_H
