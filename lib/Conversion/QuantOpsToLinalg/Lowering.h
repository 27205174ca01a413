//===- Lowering.h - The steps of the conversion to linalg -----------------===//

#ifndef QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_LOWERING_H
#define QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_LOWERING_H

#include "Utils/Products.h"

namespace mlir::quant_ops {

/// Does what `--convert-quant-ops-to-linalg` does, and then may clean up the
/// ops that this built.
LogicalResult convertToLinalg(Operation *root, bool cleanUp);

// Each `lower` builds the parts of an op's result. Operands are taken apart
// already, and zero point operands are i32 or f32.

Value lowerQuantize(ImplicitLocOpBuilder &b, QuantizeOp op, Value input,
                    Value scale, Value zeroPoint);
Value lowerRequantize(ImplicitLocOpBuilder &b, RequantizeOp op,
                      const Operand &input, Value scale, Value zeroPoint);
QuantizedParts lowerQuantizeDynamic(ImplicitLocOpBuilder &b,
                                    QuantizeDynamicOp op, Value input);
Value lowerPack(ImplicitLocOpBuilder &b, Value input);
Value lowerUnpack(ImplicitLocOpBuilder &b, RankedTensorType type, Value bytes,
                  ValueRange dynamicSizes);
SmallVector<Value> lowerProduct(ImplicitLocOpBuilder &b,
                                const Product &product);

/// Builds the scale and the zero point that `op` chooses.
QuantizedParts chooseParameters(ImplicitLocOpBuilder &b, QuantizeDynamicOp op,
                                Value input);

/// Makes the ops that read a few elements of a `dequantize` or an `unpack`
/// compute just those.
void inlineLookups(Operation *root);

/// The loops that sum products, over views of the operands.
struct LoopNest {
  SmallVector<Value, 2> lhs, rhs;
  AffineMap lhsMap, rhsMap, resultMap;
  SmallVector<Index> resultSizes;
  /// The loop over the contracted channels.
  unsigned depthLoop;
  /// The indices, in the op's own operands, of the elements that an iteration
  /// reads. A convolution has none for its input, which is padded.
  std::function<SmallVector<Index>(GenericBody &)> lhsIndices, rhsIndices;
};

/// Builds the sums of `product`, of `elementType`, from one or more nests.
/// `lhs` and `rhs` are tensors shaped like its operands, apart from the number
/// of contracted channels; `sum` builds the result of one nest over their
/// views.
Value buildLoopNests(ImplicitLocOpBuilder &b, const Product &product,
                     ValueRange lhs, ValueRange rhs, Type elementType,
                     function_ref<Value(const LoopNest &)> sum);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_LOWERING_H
