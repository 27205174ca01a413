//===- QuantOpsOpBase.td - What the ops have in common --------------------===//

#ifndef QUANT_OPS_DIALECT_QUANTOPSOPBASE_TD
#define QUANT_OPS_DIALECT_QUANTOPSOPBASE_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "quant-ops/Dialect/QuantOpsAttrs.td"
include "quant-ops/Dialect/QuantOpsTypes.td"

def QuantOps_RealTensor : RankedTensorOf<[F32, F16, BF16]>;
def QuantOps_RealOrQuantized
    : AnyTypeOf<[QuantOps_RealTensor, QuantOps_Tensor]>;

// I64Attr's accessor is unsigned.
def QuantOps_I64Attr : SignlessIntegerAttrBase<I64, "64-bit integer"> {
  let returnType = "int64_t";
  let convertFromStorage = "$_self.getInt()";
}

// The sizes of a builtin result can be computed without the op. Those of a
// quantized one are asked of its `int_repr`.
defvar QuantOps_ReifiesShape = DeclareOpInterfaceMethods<
    ReifyRankedShapedTypeOpInterface, ["reifyResultShapes"]>;

class QuantOps_Op<string mnemonic, list<Trait> traits = []>
    : Op<QuantOps_Dialect, mnemonic, traits # [NoMemoryEffect]> {
  let assemblyFormat =
      "operands attr-dict `:` functional-type(operands, results)";
}

// An op with constraints that run-time values can break.
class QuantOps_CheckedOp<string mnemonic, list<Trait> traits = []>
    : QuantOps_Op<mnemonic, traits # [
        DeclareOpInterfaceMethods<ConditionallySpeculatable>]> {
  let hasVerifier = 1;
  let hasCanonicalizer = 1;
  let extraClassDefinition = [{
    ::mlir::Speculation::Speculatability $cppClass::getSpeculatability() {
      return getStaticSpeculatability(*this);
    }
  }];
}

// An op that produces codes within `qmin..qmax`.
class QuantOps_ClampingOp<string mnemonic, list<Trait> traits = []>
    : QuantOps_CheckedOp<mnemonic, traits> {
  dag rangeArguments = (ins OptionalAttr<QuantOps_I64Attr>:$qmin,
                            OptionalAttr<QuantOps_I64Attr>:$qmax);
  let results = (outs QuantOps_Tensor:$result);
  let extraClassDeclaration = [{
    /// The least and the greatest code that the op gives on integer storage.
    std::pair<int64_t, int64_t> getCodeRange() {
      return {getQmin().value_or(getType().getStorageMin()),
              getQmax().value_or(getType().getStorageMax())};
    }
  }];
}

#endif // QUANT_OPS_DIALECT_QUANTOPSOPBASE_TD
