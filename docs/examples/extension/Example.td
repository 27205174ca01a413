//===- Example.td - Two granularities of another project ------------------===//

include "mlir/IR/AttrTypeBase.td"
include "quant-ops/Dialect/QuantOpsInterfaces.td"

def Example_Dialect : Dialect {
  let name = "example";
  let cppNamespace = "::example";
  let useDefaultAttributePrinterParser = 1;
}

// Element `i` of the last dimension uses parameter `i mod period`.
def Example_InterleavedAttr : AttrDef<Example_Dialect, "Interleaved", [
    DeclareAttrInterfaceMethods<QuantOps_GranularityAttrInterface,
                                ["verifyShape", "getIndexMap"]>]> {
  let mnemonic = "interleaved";
  let parameters = (ins "int64_t":$period);
  let assemblyFormat = "`<` $period `>`";
}

// There are `count` parameters, and only a run-time library knows whose.
def Example_CodebookAttr : AttrDef<Example_Dialect, "Codebook", [
    DeclareAttrInterfaceMethods<QuantOps_GranularityAttrInterface>]> {
  let mnemonic = "codebook";
  let parameters = (ins "int64_t":$count);
  let assemblyFormat = "`<` $count `>`";
}

