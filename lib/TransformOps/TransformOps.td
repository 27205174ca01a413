//===- TransformOps.td - The patterns, for transform scripts --------------===//

#ifndef QUANT_OPS_LIB_TRANSFORMOPS_TRANSFORMOPS_TD
#define QUANT_OPS_LIB_TRANSFORMOPS_TRANSFORMOPS_TD

include "mlir/Dialect/Transform/IR/TransformDialect.td"
include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.td"

class QuantOps_PatternsOp<string mnemonic, string populate>
    : Op<Transform_Dialect, "apply_patterns.quant_ops." # mnemonic,
         [DeclareOpInterfaceMethods<PatternDescriptorOpInterface>]> {
  let cppNamespace = "::mlir::quant_ops";
  let assemblyFormat = "attr-dict";
  let extraClassDefinition = [{
    void $cppClass::populatePatterns(::mlir::RewritePatternSet &patterns) {
      }] # populate # [{(patterns);
    }
  }];
}

// These bring their own type converter, and say which ops are legal.
class QuantOps_ConversionPatternsOp<string mnemonic, string populate,
                                    string legality>
    : Op<Transform_Dialect, "apply_conversion_patterns.quant_ops." # mnemonic,
         [DeclareOpInterfaceMethods<ConversionPatternDescriptorOpInterface,
              ["getTypeConverter", "populateConversionTargetRules"]>]> {
  let cppNamespace = "::mlir::quant_ops";
  let assemblyFormat = "attr-dict";
  let extraClassDefinition = [{
    std::unique_ptr<::mlir::TypeConverter> $cppClass::getTypeConverter() {
      return createTypeConverter();
    }
    void $cppClass::populatePatterns(::mlir::TypeConverter &converter,
                                     ::mlir::RewritePatternSet &patterns) {
      }] # populate # [{(converter, patterns);
    }
    void $cppClass::populateConversionTargetRules(
        const ::mlir::TypeConverter &converter,
        ::mlir::ConversionTarget &target) {
      }] # legality # [{(getContext(), converter, target);
    }
  }];
}

def ApplyFuseQDQPatternsOp
    : QuantOps_PatternsOp<"fuse_qdq", "populateFuseQDQPatterns"> {
  let summary = "The patterns of --quant-ops-fuse-qdq";
}

def ApplyExcessPrecisionPatternsOp
    : QuantOps_PatternsOp<"excess_precision", "populateExcessPrecisionPatterns"> {
  let summary = "The patterns that --quant-ops-fuse-qdq=excess-precision adds";
}

def ApplyShareQParamsPatternsOp
    : QuantOps_PatternsOp<"share_qparams", "populateShareQParamsPatterns"> {
  let summary = "The patterns of --quant-ops-share-qparams";
}

def ApplyQuantizeActivationsPatternsOp
    : QuantOps_PatternsOp<"quantize_activations", ""> {
  let summary = "The pattern of --quant-ops-quantize-activations";
  let arguments = (ins
    DefaultValuedOptionalAttr<
        ConfinedAttr<I64Attr, [IntNonNegative, IntMaxValue<2147483647>]>,
        "0">:$block_size,
    UnitAttr:$per_row);
  let extraClassDefinition = [{
    void $cppClass::populatePatterns(::mlir::RewritePatternSet &patterns) {
      populateQuantizeActivationsPatterns(
          patterns, {static_cast<int64_t>(getBlockSize()), getPerRow()});
    }
  }];
}

def ApplyLinalgToQuantOpsPatternsOp
    : QuantOps_PatternsOp<"raise", "populateLinalgToQuantOpsPatterns"> {
  let summary = "The patterns of --convert-linalg-to-quant-ops";
}

def ApplyNarrowSumsToQuantOpsPatternsOp
    : QuantOps_PatternsOp<"raise_narrow_sums",
                          "populateNarrowSumsToQuantOpsPatterns"> {
  let summary = "The patterns that --convert-linalg-to-quant-ops=excess-precision adds";
}

def ApplyElementConversionPatternsOp : QuantOps_ConversionPatternsOp<
    "elements", "populateQuantOpsElementPatterns",
    "allowLoweredOps"> {
  let summary = "Lowers the ops that assemble, take apart or convert quantized tensors";
}

def ApplyProductConversionPatternsOp : QuantOps_ConversionPatternsOp<
    "products", "populateQuantOpsProductPatterns",
    "allowLoweredOps"> {
  let summary = "Lowers conv, conv_transpose and matmul";
}

def ApplyPackingConversionPatternsOp : QuantOps_ConversionPatternsOp<
    "packing", "populateQuantOpsPackingPatterns",
    "allowLoweredOps"> {
  let summary = "Lowers pack and unpack";
}

def ApplyControlFlowConversionPatternsOp : QuantOps_ConversionPatternsOp<
    "control_flow", "populateQuantOpsControlFlowPatterns",
    "populateQuantOpsControlFlowLegality"> {
  let summary = "Passes parts through functions, branches, loops and globals";
}

#endif // QUANT_OPS_LIB_TRANSFORMOPS_TRANSFORMOPS_TD
