//===- Formats.h - Facts about storage formats ----------------------------===//

#ifndef QUANT_OPS_LIB_DIALECT_FORMATS_H
#define QUANT_OPS_LIB_DIALECT_FORMATS_H

#include "mlir/IR/Types.h"

#include <optional>

namespace mlir::quant_ops {

/// Returns P, the exponent to which an e8m0 scale brings the largest magnitude
/// of a block; nothing if `storageType` cannot have such a scale.
std::optional<int> getTargetExponent(Type storageType);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_DIALECT_FORMATS_H
