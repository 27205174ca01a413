//===- GranularityHandler.h - A hook into the lowering --------------------===//

#ifndef QUANT_OPS_DIALECT_GRANULARITYHANDLER_H
#define QUANT_OPS_DIALECT_GRANULARITYHANDLER_H

#include "quant-ops/Dialect/QuantOps.h"

namespace mlir::quant_ops {

/// Takes over the lowering of the ops on one granularity. Register it with
/// `QuantOpsDialect::registerHandler`.
///
/// A method builds a replacement for the op's result, of the same type, at the
/// builder's insertion point and returns it; or returns null to decline, in
/// which case what it built must be free of effects. It must not change or
/// erase the op. `getParts` and `makeQuantized` take quantized values apart and
/// assemble them.
class GranularityHandler {
public:
  virtual ~GranularityHandler();

  virtual Value lowerQuantize(OpBuilder &builder, QuantizeOp op) const {
    return {};
  }
  virtual Value lowerQuantizeDynamic(OpBuilder &builder,
                                     QuantizeDynamicOp op) const {
    return {};
  }
  virtual Value lowerDequantize(OpBuilder &builder, DequantizeOp op) const {
    return {};
  }
};

/// Offers `op` to the handler of its granularity. Returns the replacement for
/// its result, or null if there is no handler for it or the handler declines.
Value lowerWithHandler(OpBuilder &builder, Operation *op);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_DIALECT_GRANULARITYHANDLER_H
