//===- PartsPattern.h - What the lowerings of all ops share ---------------===//

#ifndef QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_PARTSPATTERN_H
#define QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_PARTSPATTERN_H

#include "Dialect/HostAttributes.h"
#include "Lowering/Operand.h"
#include "mlir/Transforms/DialectConversion.h"
#include "quant-ops/Dialect/QuantOps.h"

namespace mlir::quant_ops {

/// What a result converts to: storage, scale and any zero point if it is
/// quantized, and otherwise one value.
using Parts = SmallVector<Value>;

/// Fails unless the converter has given `op` operands that can be lowered, and
/// its constant parameters are valid.
LogicalResult checkOperands(Operation *op, ArrayRef<ValueRange> operands,
                            ConversionPatternRewriter &rewriter);

/// Replaces `op` with what the handler of its granularity builds, or else with
/// what `lower` builds.
LogicalResult
replaceWithParts(Operation *op, const TypeConverter &converter,
                 ConversionPatternRewriter &rewriter,
                 function_ref<Parts(ImplicitLocOpBuilder &)> lower);

/// The base of the pattern for each op. Once that has been asked to `lower` an
/// op, it cannot refuse.
template <typename OpTy>
struct PartsPattern : OpConversionPattern<OpTy> {
  using Adaptor = typename OpConversionPattern<OpTy>::OneToNOpAdaptor;

  PartsPattern(const TypeConverter &converter, MLIRContext *context)
      : OpConversionPattern<OpTy>(converter, context) {
    // A handler may build the same kind of op on another granularity.
    this->setHasBoundedRewriteRecursion();
  }

  virtual Parts lower(ImplicitLocOpBuilder &b, OpTy op,
                      Adaptor adaptor) const = 0;

  LogicalResult
  matchAndRewrite(OpTy op, Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const final {
    if (failed(checkOperands(op, adaptor.getOperands(), rewriter)))
      return failure();
    return replaceWithParts(
        op, *this->getTypeConverter(), rewriter,
        [&](ImplicitLocOpBuilder &b) { return lower(b, op, adaptor); });
  }
};

/// The value of an optional operand in an adaptor, or null.
inline Value getOptional(ValueRange operand) {
  return operand.empty() ? Value() : operand.front();
}

/// Builds the zero point operand of `op` as the part that it becomes: an
/// integer as i32. Null stays null.
Value widenZeroPoint(ImplicitLocOpBuilder &b, Operation *op, Value zeroPoint);

/// Builds the scale and the zero point that `op` chooses.
QuantizedParts chooseParameters(ImplicitLocOpBuilder &b, QuantizeDynamicOp op,
                                Value input);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_PARTSPATTERN_H
