//===- Kernel.td - The kernel op ------------------------------------------===//
//
// This dialect is private to the CPU pipeline, and makes no promise.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPS_LIB_CPU_IR_KERNEL_TD
#define QUANT_OPS_LIB_CPU_IR_KERNEL_TD

include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def QuantCPU_Dialect : Dialect {
  let name = "quant_cpu";
  let cppNamespace = "::mlir::quant_ops::cpu";
  let summary = "Planned kernels, between quant_ops and vector code";
  let useDefaultAttributePrinterParser = 1;
}

def QuantCPU_Algorithm : I32Enum<"Algorithm", "how the sums are formed", [
    // Windows are copied into rows, which multiply panels of the weights.
    I32EnumCase<"Gemm", 0, "gemm">,
    // A product of matrices for each element of a transformed tile.
    I32EnumCase<"Winograd", 1, "winograd">,
    // Each lane works on its own group.
    I32EnumCase<"Channelwise", 2, "channelwise">]> {
  let cppNamespace = "::mlir::quant_ops::cpu";
}

def QuantCPU_Step : I32Enum<"Step", "what one step adds to a lane", [
    I32EnumCase<"Float", 0, "float">,
    I32EnumCase<"Word", 1, "word">,
    I32EnumCase<"Pairs", 2, "pairs">,
    I32EnumCase<"Quads", 3, "quads">]> {
  let cppNamespace = "::mlir::quant_ops::cpu";
}

def QuantCPU_PlanAttr : AttrDef<QuantCPU_Dialect, "Plan"> {
  let mnemonic = "plan";
  let summary = "The choices of the cost model";
  let parameters = (ins
    EnumParameter<QuantCPU_Algorithm>:$algorithm,
    EnumParameter<QuantCPU_Step>:$step,
    // The sums that stay in registers.
    "int64_t":$tile_rows,
    "int64_t":$tile_columns,
    // One task covers this many rows and columns of the result. For
    // `channelwise`, those of an image.
    "int64_t":$task_rows,
    "int64_t":$task_columns,
    // The side of the result's tile, for `winograd`.
    "int64_t":$winograd_side,
    // The contracted channels that share weight parameters, or 0.
    "int64_t":$block_size,
    // Whether each panel of weights is decoded once, into the last scratch.
    "bool":$stages_weights,
    // Whether packed pairs are multiplied without masking; see `Gemm::telescope`.
    "bool":$telescopes,
    // Whether weights are asked for ahead of their use.
    "bool":$prefetches
  );
  let assemblyFormat = "`<` struct(params) `>`";
}

def QuantCPU_KernelOp : Op<QuantCPU_Dialect, "kernel", [
    AttrSizedOperandSegments, DestinationStyleOpInterface,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    SingleBlock]> {
  let summary = "A channels-last convolution or a matmul, with its epilogue";
  let description = [{
    Sums products of `input`, less its scalar `zero_point`, and the packed
    `weights`. A matmul is a convolution with no `window`; its first
    `batch_rank` dimensions select weights. The first window begins at `start`,
    and what lies outside the input is zero. With the step `quads` the input is
    only shifted to the instruction's signedness, and the epilogue must take out
    the zero point.

    A weight is a code of `weight_type`, less `weight_offset` and its entry of
    `weight_zero_points`. With `weight_scales` the sums are floats, to which each
    block adds its own sum times its scale and any of `row_scales`.

    The region computes an element of the result from a sum and the elements of
    `extras` that `extra_maps` select. Bufferization allocates `scratch`, whose
    types the plan chose, with a first dimension for each worker.
  }];
  let arguments = (ins
    AnyShaped:$input, Optional<I32>:$zero_point, AnyShaped:$weights,
    Optional<AnyShaped>:$weight_scales, Optional<AnyShaped>:$weight_zero_points,
    Optional<AnyShaped>:$row_scales, Variadic<AnyType>:$extras, AnyShaped:$init,
    Variadic<AnyMemRef>:$scratch,
    DenseI64ArrayAttr:$window, DenseI64ArrayAttr:$strides,
    DenseI64ArrayAttr:$dilations, DenseI64ArrayAttr:$start,
    I64Attr:$groups, I64Attr:$batch_rank, UnitAttr:$unsigned_input,
    TypeAttr:$weight_type, SI64Attr:$weight_offset,
    AffineMapArrayAttr:$extra_maps, TypeArrayAttr:$scratch_types,
    QuantCPU_PlanAttr:$plan);
  let results = (outs Optional<AnyRankedTensor>:$result);
  let regions = (region SizedRegion<1>:$epilogue);
  
  let extraClassDeclaration = [{
    ::mlir::MutableOperandRange getDpsInitsMutable() { return getInitMutable(); }
  }];
}

def QuantCPU_YieldOp : Op<QuantCPU_Dialect, "yield", [
    Pure, Terminator, HasParent<"KernelOp">]> {
  let summary = "Gives an element of a kernel's result";
  let arguments = (ins AnyType:$value);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

#endif // QUANT_OPS_LIB_CPU_IR_KERNEL_TD
