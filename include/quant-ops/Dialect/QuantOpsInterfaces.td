//===- QuantOpsInterfaces.td - Interfaces of quant_ops --------------------===//

#ifndef QUANT_OPS_DIALECT_QUANTOPSINTERFACES_TD
#define QUANT_OPS_DIALECT_QUANTOPSINTERFACES_TD

include "mlir/IR/Interfaces.td"

def QuantOps_GranularityAttrInterface
    : AttrInterface<"GranularityAttrInterface"> {
  let cppNamespace = "::mlir::quant_ops";
  let description = [{
    Says how the elements of a quantized tensor share parameters: what shape the
    parameters have, and which of them an element uses. Parameters of rank 0 are
    scalars, not tensors.
  }];
  let methods = [
    InterfaceMethod<
      "Checks that the granularity suits data of this shape.",
      "::llvm::LogicalResult", "verifyShape",
      (ins "::llvm::function_ref<::mlir::InFlightDiagnostic()>":$emitError,
           "::llvm::ArrayRef<int64_t>":$shape),
      [{}], [{ return ::mlir::success(); }]>,
    InterfaceMethod<
      "Maps the sizes of the data to the sizes of the parameters.",
      "::mlir::AffineMap", "getShapeMap", (ins "unsigned":$rank)>,
    InterfaceMethod<[{
        Maps the indices of an element to the indices of its parameters. If no
        affine map can, returns null, and a `GranularityHandler` must lower the
        ops.
      }],
      "::mlir::AffineMap", "getIndexMap", (ins "unsigned":$rank),
      [{}], [{ return {}; }]>
  ];
}

def QuantOps_ParameterizedOpInterface
    : OpInterface<"ParameterizedOpInterface"> {
  let cppNamespace = "::mlir::quant_ops";
  let description = [{
    An op that takes the parameters of its quantized result as operands.
  }];
  let methods = [
    InterfaceMethod<"The data operand.", "::mlir::Value", "getInput">,
    InterfaceMethod<"The scale operand.", "::mlir::Value", "getScale">,
    InterfaceMethod<"The zero point operand; null if the result is symmetric.",
                    "::mlir::Value", "getZeroPoint">
  ];
}

def QuantOps_ProductOpInterface : OpInterface<"ProductOpInterface"> {
  let cppNamespace = "::mlir::quant_ops";
  let description = [{
    An op that sums products of two operands: `conv`, `conv_transpose` and
    `matmul`.
  }];
  let methods = [
    InterfaceMethod<"The input, or left matrix.", "::mlir::Value", "getLhs">,
    InterfaceMethod<"The weight, or right matrix.", "::mlir::Value", "getRhs">,
    InterfaceMethod<"The bias, or null.", "::mlir::Value", "getBias">,
    InterfaceMethod<"The result's dimension of output channels or columns.",
                    "unsigned", "getResultChannelAxis">,
    InterfaceMethod<"The dimension of `rhs` that holds the output channels.",
                    "unsigned", "getRhsChannelAxis">
  ];
}

#endif // QUANT_OPS_DIALECT_QUANTOPSINTERFACES_TD
