//===- Quantization.h - ONNX's parameters as quant_ops types --------------===//

#ifndef QUANT_OPS_LIB_IMPORT_ONNX_OPS_QUANTIZATION_H
#define QUANT_OPS_LIB_IMPORT_ONNX_OPS_QUANTIZATION_H

#include "Import/Onnx/Node.h"
#include "quant-ops/Dialect/QuantOps.h"

namespace mlir::quant_ops::onnx {

/// The scale and the optional zero point of a tensor, as a node gives them.
struct Parameters {
  Tensor scale, zeroPoint;
  /// These matter only if there are several parameters.
  int64_t axis = 1, blockSize = 0;
};

/// A quantized type, with operands for its parameters.
struct Scheme {
  /// Reports a fault and returns nothing.
  static std::optional<Scheme> get(Node &n, ArrayRef<int64_t> shape,
                                   ElementType storage, Parameters parameters);

  QuantizedTensorType type;
  Value scale, zeroPoint;
};

// These report a fault, or pass on a null operand, by returning null.

/// The quantized tensor that `codes` stand for.
Value attach(Node &n, Tensor codes, const Parameters &parameters);
Tensor dequantize(Node &n, Value quantized, Type realType);
/// The codes of a float tensor, or of a quantized one in other parameters.
Tensor quantize(Node &n, Value x, ElementType storage,
                const Parameters &parameters);
Tensor getCodes(Node &n, Value quantized);

} // namespace mlir::quant_ops::onnx

#endif // QUANT_OPS_LIB_IMPORT_ONNX_OPS_QUANTIZATION_H
