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

/// Convert between f32 and fp8 or fp4, in integer and f32 arithmetic that every
/// target has. Encoding rounds to nearest even and saturates.
Value decodeSmallFloat(ImplicitLocOpBuilder &b, Value value);
Value encodeSmallFloat(ImplicitLocOpBuilder &b, Value value, FloatType type);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_NUMERICS_FORMATS_H
