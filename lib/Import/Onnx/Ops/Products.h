//===- Products.h - What the float and quantized products share -----------===//

#ifndef QUANT_OPS_LIB_IMPORT_ONNX_OPS_PRODUCTS_H
#define QUANT_OPS_LIB_IMPORT_ONNX_OPS_PRODUCTS_H

#include "Import/Onnx/Node.h"

namespace mlir::quant_ops::onnx {

/// The attributes of a sliding window, with `auto_pad` worked out.
struct Window {
  /// `sizes` and `kernel` are spatial. Reports a fault and returns nothing.
  static std::optional<Window> read(Node &n, ArrayRef<int64_t> sizes,
                                    ArrayRef<int64_t> kernel,
                                    bool isTransposed = false);

  int64_t getSpan(size_t axis) const {
    return dilations[axis] * (kernel[axis] - 1) + 1;
  }

  Shape kernel, strides, dilations, begin, end, outputPadding, outputSizes;
};

/// Each operand is a float or a quantized tensor. The result is an accumulator
/// if `realType` is null. Both report a fault and return null.
Value emitConv(Node &n, Value x, Value w, Value bias, Type realType,
               bool isTransposed = false);
Value emitMatmul(Node &n, Value lhs, Value rhs, Value bias, Type realType,
                 bool transposeRhs = false);

/// Makes vector operands matrices, and drops their axis from the result.
class MatrixOperands {
public:
  MatrixOperands(Emitter &b, Tensor lhs, Tensor rhs);
  Tensor restore(Emitter &b, Tensor result) const;

  Tensor lhs, rhs;

private:
  bool lhsIsVector, rhsIsVector;
};

} // namespace mlir::quant_ops::onnx

#endif // QUANT_OPS_LIB_IMPORT_ONNX_OPS_PRODUCTS_H
