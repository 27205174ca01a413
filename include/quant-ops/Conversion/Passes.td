//===- Passes.td - Conversions to and from quant_ops ----------------------===//

#ifndef QUANT_OPS_CONVERSION_PASSES_TD
#define QUANT_OPS_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertQuantOpsToLinalgPass
    : Pass<"convert-quant-ops-to-linalg", "::mlir::ModuleOp"> {
  let summary = "Lower quant_ops to linalg generics";
  let description = [{
    Replaces every quant_ops op with `linalg.generic`, `tensor`, `arith` and
    `math` ops that compute the same values. A quantized argument, result or
    block argument becomes its storage, its scale and, unless it is symmetric,
    its zero point. A granularity's handler is asked first.

    Products are summed by a generic that only sign-extends, multiplies and
    adds, which upstream recognizes as a contraction or convolution. Zero points
    are subtracted beforehand, and a transposed convolution becomes an ordinary
    one for each remainder of the stride. The real form runs on integer products
    if both operands have integer codes and their parameters are constant over a
    sum, or over blocks of it; otherwise weights are decoded inside the loop.

    A `tensor.extract`, `extract_slice` or `gather` of a `dequantize` or an
    `unpack` decodes just the elements that it reads.

    It is an error if constant parameters break a constraint, or if a
    granularity has neither an index map nor a handler that accepts the op.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::linalg::LinalgDialect",
    "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

#endif // QUANT_OPS_CONVERSION_PASSES_TD
