//===- QuantOpsAttrs.td - Attributes of quant_ops -------------------------===//

#ifndef QUANT_OPS_DIALECT_QUANTOPSATTRS_TD
#define QUANT_OPS_DIALECT_QUANTOPSATTRS_TD

include "mlir/IR/EnumAttr.td"
include "quant-ops/Dialect/QuantOpsBase.td"
include "quant-ops/Dialect/QuantOpsInterfaces.td"

class QuantOps_Granularity<string name, string keyword,
                           list<string> methods = []>
    : AttrDef<QuantOps_Dialect, name,
              [DeclareAttrInterfaceMethods<QuantOps_GranularityAttrInterface,
                                           ["getIndexMap"] # methods>]> {
  let mnemonic = keyword;
}

def QuantOps_PerTensorAttr : QuantOps_Granularity<"PerTensor", "per_tensor"> {
  let summary = "One scalar scale and zero point for all elements";
  let description = [{
    The granularity of a quantized type that names none.
  }];
}

def QuantOps_PerChannelAttr
    : QuantOps_Granularity<"PerChannel", "per_channel", ["verifyShape"]> {
  let summary = "Parameters of rank 1, an entry for each index along an axis";
  let description = [{
    A `!quant_ops.tensor<64x3x7x7xi8, per_channel<0>>` has 64 scales.
  }];
  let parameters = (ins "int64_t":$axis);
  let assemblyFormat = "`<` $axis `>`";
}

def QuantOps_PerBlockAttr
    : QuantOps_Granularity<"PerBlock", "per_block", ["verifyShape"]> {
  let summary = "Parameters of the data's rank, an entry for each block";
  let description = [{
    There is one block size for each dimension, or `*` for all of it. A
    dimension of size `d` in blocks of `b` has `ceil(d / b)` entries, so its
    last block may be short: a `!quant_ops.tensor<3x11xi4, per_block<1, 4>>` has
    3x3 scales, and with `per_block<1, *>` it has 3x1.
  }];
  let parameters = (ins ArrayRefParameter<"int64_t">:$blockSizes);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// The block size that is written `*`.
    static constexpr int64_t kWhole = ::mlir::ShapedType::kDynamic;
  }];
}

def QuantOps_Rounding : I32Enum<"Rounding", "fixed-point rounding", [
    I32EnumCase<"Single", 0, "single">,
    I32EnumCase<"Double", 1, "double">]> {
  let cppNamespace = "::mlir::quant_ops";
}

def QuantOps_RoundingAttr
    : EnumAttr<QuantOps_Dialect, QuantOps_Rounding, "rounding"> {
  let description = [{
    Makes `requantize` work in fixed point, rounding once (`single`) or as TOSA's
    double rounding does (`double`).
  }];
  let assemblyFormat = "`<` $value `>`";
}

#endif // QUANT_OPS_DIALECT_QUANTOPSATTRS_TD
