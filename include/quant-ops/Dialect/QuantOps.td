//===- QuantOps.td - The ops of quant_ops ---------------------------------===//

#ifndef QUANT_OPS_DIALECT_QUANTOPS_TD
#define QUANT_OPS_DIALECT_QUANTOPS_TD

include "quant-ops/Dialect/QuantOpsOpBase.td"

//===----------------------------------------------------------------------===//
// Assembling and taking apart
//===----------------------------------------------------------------------===//

class QuantOps_MakeOp<string mnemonic, string granularity, string example>
    : QuantOps_CheckedOp<mnemonic, [QuantOps_ParameterizedOpInterface]> {
  let summary = "Gives storage " # granularity;
  let description = [{
    Returns the bits of `input`, unchanged, as a quantized tensor. An integer
    zero point may have any width: at the storage's width it has the storage's
    signedness, and at any other it is signed. It may lie outside the storage
    range. If the result has an offset, `zero_point` is that offset.

    Constraints:
    - (M1) The result has the granularity that the op is named for.
    - (M2) `input` has the result's storage type, signless.
    - (P1) `input` has the result's shape.
    - (P2) `scale` has the result's scale type and parameter shape.
    - (P3) `zero_point` is given unless the result is symmetric. It has the
      parameter shape, and is an integer or the float that the result says.
    - (P4) An integer zero point fits i32.

    ```mlir}] # example # [{```
  }];
  let arguments = (ins AnyRankedTensor:$input, AnyType:$scale,
                       Optional<AnyType>:$zero_point);
  let results = (outs QuantOps_Tensor:$result);
  // The result's type follows from the operands, apart from these two facts.
  let builders = [OpBuilder<(ins
    "::mlir::Value":$input, "::mlir::Value":$scale, "::mlir::Value":$zeroPoint,
    "::mlir::quant_ops::GranularityAttrInterface":$granularity,
    CArg<"bool", "false">:$isUnsigned), [{
      build($_builder, $_state,
            inferQuantizedType({input, scale, zeroPoint}, granularity, isUnsigned),
            input, scale, zeroPoint);
    }]>];
  let hasFolder = 1;
}

def QuantOps_MakePerTensorOp
    : QuantOps_MakeOp<"make_per_tensor", "one scale and zero point", [{
    %q = quant_ops.make_per_tensor %bits, %s, %z
        : (tensor<4x9xi8>, f32, i32) -> !quant_ops.tensor<4x9xui8>
    }]>;

def QuantOps_MakePerChannelOp
    : QuantOps_MakeOp<"make_per_channel", "parameters along an axis", [{
    %q = quant_ops.make_per_channel %bits, %s : (tensor<4x9xi8>, tensor<4xf32>)
        -> !quant_ops.tensor<4x9xi8, per_channel<0>, symmetric>
    }]>;

def QuantOps_MakePerBlockOp
    : QuantOps_MakeOp<"make_per_block", "parameters for each block", [{
    %q = quant_ops.make_per_block %bits, %s : (tensor<4x80xi4>, tensor<4x3xf16>)
        -> !quant_ops.tensor<4x80xi4, per_block<1, 32>, symmetric, scale = f16>
    }]>;

def QuantOps_MakeCustomOp
    : QuantOps_MakeOp<"make_custom", "parameters of another granularity", [{
    %q = quant_ops.make_custom %bits, %s : (tensor<4x8xi8>, tensor<2xf32>)
        -> !quant_ops.tensor<4x8xi8, #example.interleaved<2>, symmetric>
    }]>;

class QuantOps_PartOp<string mnemonic>
    : QuantOps_Op<mnemonic, [AlwaysSpeculatable, QuantOps_ReifiesShape]> {
  let arguments = (ins QuantOps_Tensor:$input);
  let results = (outs AnyType:$result);
  let builders = [OpBuilder<(ins "::mlir::Value":$input)>];
  let hasFolder = 1;
  let hasVerifier = 1;
}

def QuantOps_IntReprOp : QuantOps_PartOp<"int_repr"> {
  let summary = "Returns the storage of a quantized tensor";
  let description = [{
    (A1) The result is a builtin tensor of the same shape and bits, signless.

    ```mlir
    %bits = quant_ops.int_repr %q : (!quant_ops.tensor<4xui8>) -> tensor<4xi8>
    ```
  }];
}

def QuantOps_ScaleOp : QuantOps_PartOp<"scale"> {
  let summary = "Returns the scale of a quantized tensor";
  let description = [{
    (A1) The result has the scale type and the parameter shape.

    ```mlir
    %s = quant_ops.scale %q : (!quant_ops.tensor<4xui8>) -> f32
    ```
  }];
}

def QuantOps_ZeroPointOp : QuantOps_PartOp<"zero_point"> {
  let summary = "Returns the zero point or the offset of a quantized tensor";
  let description = [{
    Constraints:
    - (A1) The result has the parameter shape, and is i32 or the float that the
      operand says.
    - (A2) The operand is not symmetric.

    ```mlir
    %z = quant_ops.zero_point %q : (!quant_ops.tensor<4xui8>) -> i32
    ```
  }];
}

//===----------------------------------------------------------------------===//
// Converting values
//===----------------------------------------------------------------------===//

def QuantOps_QuantizeOp
    : QuantOps_ClampingOp<"quantize", [QuantOps_ParameterizedOpInterface]> {
  let summary = "Rounds real values to codes";
  let description = [{
    `clamp` is to `qmin..qmax`, the storage range by default. It and the
    addition of an integer `z` are exact. Infinities saturate and a NaN counts as
    0, so every input has a defined result.

    | Case | Code |
    |---|---|
    | integer `z` | `clamp(rne(x / s) + z)` |
    | integer `z`, `reciprocal` | `clamp(rne(x * (1 / s)) + z)` |
    | integer `z`, `zero_point_first` | `clamp(rne(x / s + f32(z)))`, as in StableHLO; `reciprocal` may replace the division |
    | float `z` | `clamp(rne(x * r + z))`, where `r = s == 0 ? 1 : 1 / s` |
    | offset `o` | `clamp(rne((x - o) / s))` |
    | table | the code of the entry nearest to `x / s`; the lowest code on a tie |
    | float storage | `x / s` clamped to the finite range, then the nearest value, ties to even; NaN stays NaN, or is 0 in fp4 and fp6 |

    Constraints: P1 to P4 of `make_per_tensor`, and
    - (Q1) `qmin <= qmax`, both in the storage range.
    - (Q2) `qmin`, `qmax`, `reciprocal` and `zero_point_first` need integer
      storage. With a table there are none of them, and with an offset only the
      first two.

    ```mlir
    %q = quant_ops.quantize %x, %s, %z {qmax = 127}
        : (tensor<4xf32>, f32, i32) -> !quant_ops.tensor<4xui8>
    ```
  }];
  let arguments = !con(
    (ins QuantOps_RealTensor:$input, AnyType:$scale,
         Optional<AnyType>:$zero_point),
    rangeArguments, (ins UnitAttr:$reciprocal, UnitAttr:$zero_point_first));
  // These builders add the zero point after rounding.
  dag builderParameters = (ins
    "::mlir::Value":$input, "::mlir::Value":$scale, "::mlir::Value":$zeroPoint,
    "::mlir::IntegerAttr":$qmin, "::mlir::IntegerAttr":$qmax,
    "::mlir::UnitAttr":$reciprocal);
  let builders = !foreach(type, ["::mlir::Type", "::mlir::TypeRange"],
    OpBuilder<!con((ins type:$result), builderParameters), [{
      build($_builder, $_state, result, input, scale, zeroPoint, qmin, qmax,
            reciprocal, /*zero_point_first=*/::mlir::UnitAttr());
    }]>);
  let useCustomPropertiesEncoding = 1;
}

def QuantOps_QuantizeDynamicOp : QuantOps_ClampingOp<"quantize_dynamic"> {
  let summary = "Quantizes with parameters chosen from the values";
  let description = [{
    Each group of elements that shares parameters gets them from its finite
    elements; with none, `min` and `max` are 0. `s` is clamped to the finite
    range of the scale type and rounded to it, and then 0 becomes 1. `z` and the
    codes, which are those of `quantize`, use that stored `s`.

    | Result | Parameters |
    |---|---|
    | integer `z` | `lo = min(min x, 0)`, `hi = max(max x, 0)`, `s = (hi - lo) / (qmax - qmin)`, `z = clamp(rne(qmin - lo / s))` |
    | symmetric | `s = max abs(x) / qmax`; for float storage, `qmax` is its largest finite value |
    | float `z` | `s = (max x - min x) / (qmax - qmin)`, `z = qmin - min x / s` |
    | offset | `s = (max x - min x) / (qmax - qmin)`, `o = min x - qmin * s`, clamped and rounded to its type as `s` is |
    | table | `s = max abs(x) / max abs(T)` |
    | e8m0 scale | `s = 2 ^ clamp(floor(log2 max abs(x)) - P, -126, 127)`, where `P` is the exponent of the largest value of float storage, or `bits - 2` |

    Constraints: P1, Q1 and Q2 of `quantize`, and
    - (D1) A symmetric result is signed and has `qmax > 0`, or has a table with
      an entry that is not 0.
    - (D2) `qmin < qmax`.

    ```mlir
    %q = quant_ops.quantize_dynamic %x : (tensor<?x64xf32>)
        -> !quant_ops.tensor<?x64xi8, per_block<1, *>, symmetric>
    ```
  }];
  let arguments = !con((ins QuantOps_RealTensor:$input), rangeArguments);
}

def QuantOps_DequantizeOp
    : QuantOps_CheckedOp<"dequantize", [InferShapedTypeOpAdaptor,
                                        QuantOps_ReifiesShape]> {
  let summary = "Returns the real values that codes stand for";
  let description = [{
    Computes `f32(q - z) * s`, where a difference of integers is exact, and
    narrows it to the result's type. With an offset the value is
    `f32(q) * s + o`, and with a table it is `f32(T[q]) * s`. It never folds to a
    constant, which would undo the quantization of a model's weights.

    (P1) The result has the shape of `input`.

    ```mlir
    %x = quant_ops.dequantize %q : (!quant_ops.tensor<4xui8>) -> tensor<4xf32>
    ```
  }];
  let arguments = (ins QuantOps_Tensor:$input);
  let results = (outs QuantOps_RealTensor:$result);
  // The result is f32 unless `elementType` is given.
  let builders = [OpBuilder<(ins
    "::mlir::Value":$input, CArg<"::mlir::Type", "{}">:$elementType)>];
}

def QuantOps_RequantizeOp
    : QuantOps_ClampingOp<"requantize", [QuantOps_ParameterizedOpInterface]> {
  let summary = "Moves codes to other parameters";
  let description = [{
    With `d = q - z_in`, the code is `clamp(v + z_out)`:

    | `rounding` | `v` |
    |---|---|
    | absent | `rne(f32(d) * (s_in / s_out))`, where a NaN counts as 0 |
    | `single` | `(d * M + 2^(n-1)) >> n`, in 64 bits |
    | `double` | as `single`, and if `n > 31` also adding `2^30` (`d >= 0`) or `-2^30` (`d < 0`) before the shift |

    Here `f64(s_in) / f64(s_out) = f * 2^e` with `0.5 <= f < 1`,
    `M = floor(f * 2^31 + 0.5)` (if that is `2^31`, it is halved and `e` grows by
    1), and `n = 31 - e`. If `n > 62`, `v` is 0; if `n < 1`, any `d` but 0
    saturates.

    `multiplier` and `shift` give `M` and `n` directly, as TOSA and TFLite have
    them. The scales then say what the codes stand for, but do not affect them.

    Constraints: P1 to P4 and Q1 of `quantize`, and
    - (R1) Both sides have integer storage, and no float zero point, offset or
      table.
    - (R2) Both sides have the same granularity, or one is per tensor.
    - (R3) With `rounding` and no `multiplier`, `s_in / s_out` is positive.
    - (R4) `multiplier` and `shift` come together, and with `rounding`.
    - (R5) Both have one entry. Or, if the side that is not per tensor has a
      static number of scales, both have one for each, in row-major order.
    - (R6) No multiplier is negative, and each shift is in 1..62.

    ```mlir
    %y = quant_ops.requantize %q, %s, %z {rounding = #quant_ops.rounding<double>}
        : (!quant_ops.tensor<4xi32, symmetric>, f32, i32)
        -> !quant_ops.tensor<4xui8>
    %t = quant_ops.requantize %sums, %s {rounding = #quant_ops.rounding<single>,
            multiplier = array<i32: 1518500250, 1073741824>,
            shift = array<i32: 38, 40>}
        : (!quant_ops.tensor<?x2xi32, per_channel<1>, symmetric>, f32)
        -> !quant_ops.tensor<?x2xi8, symmetric>
    ```
  }];
  let arguments = !con(
    (ins QuantOps_Tensor:$input, AnyType:$scale, Optional<AnyType>:$zero_point),
    rangeArguments, (ins OptionalAttr<QuantOps_RoundingAttr>:$rounding,
                         OptionalAttr<DenseI32ArrayAttr>:$multiplier,
                         OptionalAttr<DenseI32ArrayAttr>:$shift));
  // These builders leave the multiplier and the shift to the scales.
  dag builderParameters = (ins
    "::mlir::Value":$input, "::mlir::Value":$scale, "::mlir::Value":$zeroPoint,
    "::mlir::IntegerAttr":$qmin, "::mlir::IntegerAttr":$qmax,
    "::mlir::quant_ops::RoundingAttr":$rounding);
  let builders = !foreach(type, ["::mlir::Type", "::mlir::TypeRange"],
    OpBuilder<!con((ins type:$result), builderParameters), [{
      build($_builder, $_state, result, input, scale, zeroPoint, qmin, qmax,
            rounding, /*multiplier=*/nullptr, /*shift=*/nullptr);
    }]>);
  let useCustomPropertiesEncoding = 1;
  let hasFolder = 1;
}

//===----------------------------------------------------------------------===//
// Sub-byte storage
//===----------------------------------------------------------------------===//

def QuantOps_SubByteTensor : RankedTensorOf<[
    I<1>, I<2>, I<3>, I<4>, I<5>, I<6>, I<7>, F4E2M1FN, F6E2M3FN, F6E3M2FN]>;
def QuantOps_Bytes : 1DTensorOf<[I8]>;

def QuantOps_PackOp
    : QuantOps_CheckedOp<"pack", [InferShapedTypeOpAdaptor,
                                  QuantOps_ReifiesShape]> {
  let summary = "Packs elements of under 8 bits into bytes";
  let description = [{
    The bytes are one stream of bits, lowest first, in which element `i` of the
    row-major order starts at bit `i * b`. Bits left over in the last byte are
    zero.

    (K1) `n` elements of `b` bits take `ceil(n * b / 8)` bytes.

    ```mlir
    // 1, 2, ..., 9 become 0x21, 0x43, 0x65, 0x87, 0x09.
    %bytes = quant_ops.pack %x : (tensor<3x3xi4>) -> tensor<5xi8>
    ```
  }];
  let arguments = (ins QuantOps_SubByteTensor:$input);
  let results = (outs QuantOps_Bytes:$result);
  let builders = [OpBuilder<(ins "::mlir::Value":$input)>];
  let hasFolder = 1;
}

def QuantOps_UnpackOp : QuantOps_CheckedOp<"unpack", [QuantOps_ReifiesShape]> {
  let summary = "Reads bytes as elements of under 8 bits";
  let description = [{
    The inverse of `pack`. It never folds to a constant, so that packed
    constants stay packed.

    Constraints: K1 of `pack`, and
    - (K2) There is one size operand for each dynamic dimension of the result,
      and none is negative.

    ```mlir
    %x = quant_ops.unpack %bytes, %rows
        : (tensor<?xi8>, index) -> tensor<?x3xi4>
    ```
  }];
  let arguments = (ins QuantOps_Bytes:$input, Variadic<Index>:$dynamic_sizes);
  let results = (outs QuantOps_SubByteTensor:$result);
  let hasFolder = 1;
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

class QuantOps_ProductOp<string mnemonic>
    : QuantOps_CheckedOp<mnemonic, [QuantOps_ProductOpInterface,
                                    InferShapedTypeOpAdaptor,
                                    QuantOps_ReifiesShape]> {
  // These builders infer the result's type. `elementType` is i32 for the
  // accumulator form, and a float for the real form. `bias` may be null.
  dag builderParameters = (ins "::mlir::Value":$lhs, "::mlir::Value":$rhs,
                               "::mlir::Value":$bias,
                               "::mlir::Type":$elementType);
  dag operandArguments = (ins
    QuantOps_RealOrQuantized:$lhs, QuantOps_RealOrQuantized:$rhs,
    Optional<1DTensorOf<[I32, F32, F16, BF16]>>:$bias);
  let results = (outs QuantOps_RealOrQuantized:$result);
  let hasFolder = 1;
  let extraClassDeclaration = [{
    unsigned getResultChannelAxis();
    unsigned getRhsChannelAxis();
  }];
}

class QuantOps_ConvolutionOp<string mnemonic> : QuantOps_ProductOp<mnemonic> {
  dag convolutionArguments = !con(operandArguments, (ins
    OptionalAttr<DenseI64ArrayAttr>:$strides,
    OptionalAttr<DenseI64ArrayAttr>:$dilations,
    OptionalAttr<DenseI64ArrayAttr>:$padding,
    DefaultValuedOptionalAttr<QuantOps_I64Attr, "1">:$groups,
    UnitAttr:$channels_last));
  // An empty array stands for its default.
  dag convolutionParameters = !con(builderParameters, (ins
    CArg<"::llvm::ArrayRef<int64_t>", "{}">:$strides,
    CArg<"::llvm::ArrayRef<int64_t>", "{}">:$dilations,
    CArg<"::llvm::ArrayRef<int64_t>", "{}">:$padding,
    CArg<"int64_t", "1">:$groups, CArg<"bool", "false">:$channelsLast));
}

def QuantOps_ConvOp : QuantOps_ConvolutionOp<"conv"> {
  let summary = "Convolution in one, two or three dimensions";
  let description = [{
    The input `x` and the result are `N, C, spatial...`, or `N, spatial..., C`
    with `channels_last`. The weight `w` is `O, C/groups, kernel...` in both.
    `padding` lists every begin and then every end, and is real zero. With
    `span = dilation * (kernel - 1) + 1`, an output size is
    `(in + begin + end - span) / stride + 1`.

    The result's type picks the form:

    - **Accumulator**, a quantized tensor. Its storage is
      `sum((x - zx) * (w - zw)) + bias` modulo 2^32, and its scale `sx * sw`.
    - **Real**, a float tensor. Each operand is float or quantized in any way.
      The value is the sum of the products of the dequantized operands, in any
      order: over `K` products it is within
      `(K + 4) * 2^-23 * (sum abs(x * w) + abs(bias))` of exact. Where
      integer codes meet a weight with an offset, their products and the offset
      are summed apart, so `abs(w)` there stands for `abs(q * s) + abs(o)`.

    Constraints:
    - (C1) The operands and the result have one rank: 3, 4 or 5.
    - (C2) Each array has an entry for each spatial dimension; `padding` has two.
    - (C3) `strides`, `dilations` and `groups` are positive, `padding` is not
      negative, and all are below 2^31.
    - (C4) `groups` divides the input and the output channels, and the weight
      has the input's channels.
    - (C5) The kernel is not empty, and fits the padded input unless the input
      is empty.
    - (C6) The result has the sizes above.
    - (F1) The bias has an entry for each output channel. It is i32 in the
      accumulator form and float in the real form.

    The accumulator form also needs:
    - (F2) Both operands have integer storage, and no float zero point, offset or
      table.
    - (F3) `x` is per tensor, and the parameters of `w` depend only on the
      output channel.
    - (F4) The result is symmetric i32 with an f32 scale, per tensor if `w` is,
      and otherwise per output channel.
    - (F5) The zero points lie in the storage range.

    ```mlir
    %y = quant_ops.conv %x, %w {groups = 2, padding = array<i64: 1, 1, 1, 1>}
        : (!quant_ops.tensor<?x4x9x9xui8>,
           !quant_ops.tensor<8x2x3x3xi8, per_channel<0>, symmetric>)
        -> !quant_ops.tensor<?x8x9x9xi32, per_channel<1>, symmetric>
    ```
  }];
  let arguments = convolutionArguments;
  let builders = [OpBuilder<convolutionParameters>];
}

def QuantOps_ConvTransposeOp : QuantOps_ConvolutionOp<"conv_transpose"> {
  let summary = "Transposed convolution in one, two or three dimensions";
  let description = [{
    Input element `i` and kernel element `k` contribute to output element
    `i * stride + k * dilation - begin`, so an output size is
    `(in - 1) * stride + span - begin - end + output_padding`. The weight is
    `C, O/groups, kernel...`; if it is `per_channel<1>`, all groups share its
    `O/groups` parameters.

    Layouts, forms and constraints are those of `conv`, except that the kernel
    need not fit the input, and
    - (C7) `output_padding` is less than the stride or the dilation, and not
      negative.

    ```mlir
    %y = quant_ops.conv_transpose %x, %w {strides = array<i64: 2, 2>}
        : (!quant_ops.tensor<1x4x8x8xui8>,
           !quant_ops.tensor<4x3x2x2xi8, per_channel<1>, symmetric>)
        -> tensor<1x3x16x16xf32>
    ```
  }];
  let arguments = !con(convolutionArguments,
                       (ins OptionalAttr<DenseI64ArrayAttr>:$output_padding));
  let builders = [OpBuilder<!con(convolutionParameters, (ins
    CArg<"::llvm::ArrayRef<int64_t>", "{}">:$outputPadding))>];
}

def QuantOps_MatmulOp : QuantOps_ProductOp<"matmul"> {
  let summary = "Matrix product, with broadcast batches";
  let description = [{
    Multiplies `batch..., M, K` by `batch..., K, N`, or with `transpose_b` by
    `batch..., N, K`. The forms are those of `conv`, with columns for output
    channels.

    Constraints: F1 to F5 of `conv`, and
    - (X1) Both operands have rank 2 or more, and the result the greater rank.
    - (X2) The operands agree on `K`.
    - (X3) Batch dimensions broadcast as in NumPy, but only a static 1 is
      stretched.
    - (X4) The result is `batch..., M, N`.

    ```mlir
    %y = quant_ops.matmul %x, %w, %bias {transpose_b}
        : (tensor<?x64xf32>,
           !quant_ops.tensor<10x64xi4, per_block<1, 32>, symmetric>,
           tensor<10xf32>) -> tensor<?x10xf32>
    ```
  }];
  let arguments = !con(operandArguments, (ins UnitAttr:$transpose_b));
  let builders = [OpBuilder<!con(builderParameters,
                                 (ins CArg<"bool", "false">:$transposeB))>];
}

#endif // QUANT_OPS_DIALECT_QUANTOPS_TD
