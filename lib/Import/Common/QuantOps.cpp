//===- QuantOps.cpp - Layers that are ops of the dialect ------------------===//

#include "Import/Common/Layers.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::importer;

Value importer::attachParameters(LayerBuilder &b, QuantizedTensorType type,
                                 QuantizedParts parts) {
  // A dequantize mostly has the parameters of the quantize before it.
  if (auto codes = parts.storage.getDefiningOp<IntReprOp>()) {
    Value source = codes.getInput();
    auto producer = source.getDefiningOp<ParameterizedOpInterface>();
    if (producer && source.getType() == type &&
        producer.getScale() == parts.scale &&
        producer.getZeroPoint() == parts.zeroPoint)
      return source;
  }
  return makeQuantized(b, b.getLoc(), type, parts);
}

Tensor importer::quantize(LayerBuilder &b, QuantizedTensorType type,
                          QuantizedParts parts) {
  SmallVector<Value> operands{parts.storage, parts.scale, parts.zeroPoint};
  llvm::erase(operands, Value());
  return getCodes(b, getQuantizedType(parts.storage)
                         ? b.op<RequantizeOp>(type, operands)
                         : b.op<QuantizeOp>(type, operands));
}

Tensor importer::dequantize(LayerBuilder &b, Value quantized, Type realType) {
  if (!quantized)
    return {};
  return b.op<DequantizeOp>(quantized, realType);
}

Tensor importer::getCodes(LayerBuilder &b, Value quantized) {
  if (!quantized)
    return {};
  return {b.op<IntReprOp>(quantized), getQuantizedType(quantized).isUnsigned()};
}
