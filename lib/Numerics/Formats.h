//===- Formats.h - Storage formats, and their encodings -------------------===//

#ifndef QUANT_OPS_LIB_NUMERICS_FORMATS_H
#define QUANT_OPS_LIB_NUMERICS_FORMATS_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/Types.h"

#include <optional>

namespace mlir::quant_ops {

struct StorageFormat {
  /// Returns the record for `type`, or null if codes cannot have that type.
  static const StorageFormat *get(Type type);
  static ArrayRef<StorageFormat> getAll();

  StringLiteral name;
  bool (*matches)(Type);
  bool allowsZeroPoint;
  /// The exponent to which an e8m0 scale brings the largest magnitude of a
  /// block. It is absent if the format cannot have such a scale.
  std::optional<int> targetExponent = std::nullopt;
};

/// The layout of `quant_ops.pack`, which is one stream of bits, lowest first.
/// It repeats after a *group*, the fewest codes that fill whole bytes: two
/// codes of 4 bits fill one byte, and eight of 5 bits fill five.
struct Packing {
  explicit Packing(int64_t width);
  explicit Packing(Type element) : Packing(element.getIntOrFloatBitWidth()) {}

  /// The bytes that `count` codes take, as a number, an `Index` or an affine
  /// expression.
  template <typename Size>
  Size countBytes(Size count) const {
    return (count * bytes).ceilDiv(codes);
  }
  int64_t countBytes(int64_t count) const {
    return count / codes * bytes + (count % codes * width + 7) / 8;
  }

  int64_t width;
  /// The codes and the bytes of a group.
  int64_t codes, bytes;
};

/// Convert between f32 and a float of up to 8 bits, in integer and f32
/// arithmetic that every target has. Encoding rounds to nearest even and
/// saturates.
Value decodeSmallFloat(ImplicitLocOpBuilder &b, Value value);
Value encodeSmallFloat(ImplicitLocOpBuilder &b, Value value, FloatType type);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_NUMERICS_FORMATS_H
