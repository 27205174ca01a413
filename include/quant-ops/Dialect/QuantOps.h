//===- QuantOps.h - The quant_ops dialect ---------------------------------===//

#ifndef QUANT_OPS_DIALECT_QUANTOPS_H
#define QUANT_OPS_DIALECT_QUANTOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include <memory>

namespace mlir::quant_ops {
class GranularityHandler;
} // namespace mlir::quant_ops

#include "quant-ops/Dialect/QuantOpsAttrInterfaces.h.inc"
#include "quant-ops/Dialect/QuantOpsDialect.h.inc"
#include "quant-ops/Dialect/QuantOpsEnums.h.inc"
#include "quant-ops/Dialect/QuantOpsOpInterfaces.h.inc"

#define GET_ATTRDEF_CLASSES
#include "quant-ops/Dialect/QuantOpsAttrs.h.inc"

#define GET_TYPEDEF_CLASSES
#include "quant-ops/Dialect/QuantOpsTypes.h.inc"

#define GET_OP_CLASSES
#include "quant-ops/Dialect/QuantOps.h.inc"

namespace mlir::quant_ops {

/// The parts of a quantized tensor. `zeroPoint` is null if it is symmetric.
struct QuantizedParts {
  Value storage;
  Value scale;
  Value zeroPoint;
};

/// Builds the `make_*` op that suits the granularity of `type`.
Value makeQuantized(OpBuilder &builder, Location loc, QuantizedTensorType type,
                    QuantizedParts parts);

/// Builds `int_repr`, `scale` and `zero_point` of `quantized`, folding them
/// where possible.
QuantizedParts getParts(OpBuilder &builder, Location loc, Value quantized);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_DIALECT_QUANTOPS_H
