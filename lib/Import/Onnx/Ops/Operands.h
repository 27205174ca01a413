//===- Operands.h - What the float and the quantized ops share ------------===//

#ifndef QUANT_OPS_LIB_IMPORT_ONNX_OPS_OPERANDS_H
#define QUANT_OPS_LIB_IMPORT_ONNX_OPS_OPERANDS_H

#include "Import/Onnx/Node.h"

namespace mlir::quant_ops::onnx {

/// Reads the attributes of a window, and works out `auto_pad`. `sizes` and
/// `kernel` are spatial.
std::optional<SlidingWindow> readWindow(Node &n, ArrayRef<Index> sizes,
                                        ArrayRef<int64_t> kernel,
                                        bool isTransposed = false);

/// These build a product of float or quantized tensors, which is an accumulator
/// if `realType` is null. After reporting a fault they return null.
Value importConv(Node &n, Value x, Value w, Value bias, Type realType,
                 bool isTransposed = false);
Value importMatmul(Node &n, Value lhs, Value rhs, Value bias, Type realType,
                   bool transposeRhs = false);

/// Makes vector operands matrices, and drops their axis from the result.
class MatrixOperands {
public:
  MatrixOperands(LayerBuilder &b, Tensor lhs, Tensor rhs);
  /// Returns null if `result` is null.
  Tensor restore(LayerBuilder &b, Tensor result) const;

  Tensor lhs, rhs;

private:
  bool lhsIsVector, rhsIsVector;
};

/// The scale and the optional zero point of a tensor, as a node gives them.
struct ParameterInputs {
  Tensor scale, zeroPoint;
  /// These matter only if there are several parameters.
  int64_t axis = 1, blockSize = 0;
};

/// The quantized tensor that `codes` stand for. It is null after reporting a
/// fault, or if `codes` is.
Value attach(Node &n, Tensor codes, const ParameterInputs &parameters);
/// The codes of a float or quantized tensor, or null after reporting a fault.
Tensor quantize(Node &n, Value x, ElementType storage,
                const ParameterInputs &parameters);

/// Quantizes `x` as `DynamicQuantizeLinear` does.
Value quantizeDynamically(LayerBuilder &b, Tensor x);

/// Takes the entries of `data` at `indices` along `axis`, as `Gather` does. It
/// returns null after reporting a fault.
Tensor importGather(Node &n, Tensor data, Tensor indices, int64_t axis);

} // namespace mlir::quant_ops::onnx

#endif // QUANT_OPS_LIB_IMPORT_ONNX_OPS_OPERANDS_H
