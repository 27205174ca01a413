//===- QuantOpsTypes.td - The quantized tensor type -----------------------===//

#ifndef QUANT_OPS_DIALECT_QUANTOPSTYPES_TD
#define QUANT_OPS_DIALECT_QUANTOPSTYPES_TD

include "mlir/IR/AttrTypeBase.td"
include "quant-ops/Dialect/QuantOpsBase.td"

def QuantOps_Tensor : TypeDef<QuantOps_Dialect, "QuantizedTensor"> {
  let mnemonic = "tensor";
  let summary = "quantized tensor";
  let description = [{
    ```
    !quant_ops.tensor<SHAPE x STORAGE [, GRANULARITY]
                      [, symmetric | , zero_point = f32 | , offset = TYPE]
                      [, scale = TYPE] [, table = ENTRIES]>
    ```

    | Part | Values |
    |---|---|
    | storage | `i2` to `i8`, `i16`, `i32` (signed); `ui1` to `ui8`, `ui16`; `f8E4M3FN f8E4M3 f8E5M2 f8E4M3FNUZ f8E5M2FNUZ f6E2M3FN f6E3M2FN f4E2M1FN` |
    | granularity | none for per tensor, `per_channel<axis>`, `per_block<b0, b1, ...>`, or any attribute with `GranularityAttrInterface` |
    | zero point | i32 by default; `zero_point = f32`; or `symmetric`: it is 0, and ops take no operand for it |
    | offset | `f32` or `f16`. It is added after scaling, and takes the zero point's place among the operands and parts |
    | scale | f32 by default; `f16`, `bf16`, `f8E4M3FN` or `f8E8M0FNU`. It may be negative |
    | table | a dense tensor of f32 or i8, in which a code selects the number to scale |

    Scales in two levels need no syntax: the scale or the offset is the
    `dequantize` of another quantized tensor.

    Builtin tensors of storage are signless: this type alone says whether their
    bits are signed.

    Constraints:
    - (T1) The storage, scale, zero point and offset types are among those above.
    - (T2) `i32` and float storage are `symmetric`.
    - (T3) The granularity suits the shape.
    - (T4) An `f8E8M0FNU` scale needs float storage, or `i2` to `i8` with
      `per_block` and `symmetric`.
    - (T5) The static sizes multiply to at most 2^56.
    - (T6) A table needs `symmetric`, unsigned storage of `n <= 8` bits, and has
      `2^n` finite entries.

    ```mlir
    !quant_ops.tensor<?x3x224x224xui8>
    !quant_ops.tensor<64x3x7x7xi8, per_channel<0>, symmetric>
    !quant_ops.tensor<1000x64xui4, per_channel<0>, zero_point = f32>
    !quant_ops.tensor<?x4096xi8, per_block<1, 32>, symmetric, scale = f8E8M0FNU>
    !quant_ops.tensor<8x64xui5, per_block<1, 32>, offset = f16, scale = f16>
    !quant_ops.tensor<8x64xui2, per_block<1, 64>, symmetric,
                      table = dense<[-1.0, -0.25, 0.25, 1.0]> : tensor<4xf32>>
    ```
  }];

  let parameters = (ins
    ArrayRefParameter<"int64_t">:$shape,
    TypeParameter<"::mlir::Type", "signless if signed">:$storageType,
    "GranularityAttrInterface":$granularity,
    TypeParameter<"::mlir::Type",
                  "that of the offset, if any; null if symmetric">:$zeroPointType,
    "::mlir::FloatType":$scaleType,
    TypeParameter<"bool", "whether the third part is an offset">:$withOffset,
    TypeParameter<"::mlir::DenseElementsAttr", "may be null">:$table
  );
  let builders = [
    TypeBuilder<(ins
      "::llvm::ArrayRef<int64_t>":$shape, "::mlir::Type":$storageType,
      "GranularityAttrInterface":$granularity, "::mlir::Type":$zeroPointType,
      "::mlir::FloatType":$scaleType), [{
      return $_get($_ctxt, shape, storageType, granularity, zeroPointType,
                   scaleType, /*withOffset=*/false, ::mlir::DenseElementsAttr());
    }]>,
    TypeBuilderWithInferredContext<(ins
      "::llvm::ArrayRef<int64_t>":$shape, "::mlir::Type":$storageType,
      "GranularityAttrInterface":$granularity, "bool":$symmetric), [{
      ::mlir::MLIRContext *context = storageType.getContext();
      ::mlir::Type zeroPointType;
      if (!symmetric)
        zeroPointType = ::mlir::IntegerType::get(context, 32);
      return $_get(context, shape, storageType, granularity, zeroPointType,
                   ::mlir::Float32Type::get(context), /*withOffset=*/false,
                   ::mlir::DenseElementsAttr());
    }]>
  ];
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;

  let extraClassDeclaration = [{
    /// Verifies the parameters of a type that has no offset and no table.
    static ::llvm::LogicalResult
    verify(::llvm::function_ref<::mlir::InFlightDiagnostic()> emitError,
           ::llvm::ArrayRef<int64_t> shape, ::mlir::Type storageType,
           GranularityAttrInterface granularity, ::mlir::Type zeroPointType,
           ::mlir::FloatType scaleType) {
      return verify(emitError, shape, storageType, granularity, zeroPointType,
                    scaleType, /*withOffset=*/false, /*table=*/{});
    }

    int64_t getRank() const { return getShape().size(); }
    bool isSymmetric() const { return !getZeroPointType(); }
    bool isUnsigned() const { return getStorageType().isUnsignedInteger(); }
    bool hasIntegerStorage() const { return getStorageType().isInteger(); }
    bool hasFloatZeroPoint() const {
      return !isSymmetric() && !hasOffset() && getZeroPointType().isF32();
    }
    bool hasOffset() const { return getWithOffset(); }
    /// Whether a value is its scale times the difference of two integers, the
    /// code and the zero point.
    bool isUniformInteger() const {
      return hasIntegerStorage() && !hasFloatZeroPoint() && !hasOffset() &&
             !getTable();
    }
    bool isPerTensor() const {
      return ::llvm::isa<PerTensorAttr>(getGranularity());
    }
    unsigned getStorageWidth() const {
      return getStorageType().getIntOrFloatBitWidth();
    }

    /// The least and the greatest code of integer storage.
    int64_t getStorageMin() const;
    int64_t getStorageMax() const;

    /// The types of the three parts, as `int_repr`, `scale` and `zero_point`
    /// return them. That of a symmetric tensor's zero point is null.
    ::mlir::RankedTensorType getStorageTensorType() const;
    ::mlir::Type getScalePartType() const;
    ::mlir::Type getZeroPointPartType() const;

    ::llvm::SmallVector<int64_t> getParameterShape() const;

    /// The granularity's index map for this rank. It may be null.
    ::mlir::AffineMap getIndexMap() const {
      return getGranularity().getIndexMap(getRank());
    }

    /// Returns n such that, along `dim`, the parameters can change only at
    /// multiples of n; or nothing if they never change along it.
    std::optional<int64_t> getRunLength(unsigned dim) const;

    /// Returns this type with another shape, and another granularity if given.
    QuantizedTensorType clone(::llvm::ArrayRef<int64_t> shape,
                              GranularityAttrInterface granularity = {}) const;
  }];
}

#endif // QUANT_OPS_DIALECT_QUANTOPSTYPES_TD
