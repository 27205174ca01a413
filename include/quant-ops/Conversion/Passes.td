//===- Passes.td - Conversions to and from quant_ops ----------------------===//

#ifndef QUANT_OPS_CONVERSION_PASSES_TD
#define QUANT_OPS_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertQuantOpsToLinalgPass : Pass<"convert-quant-ops-to-linalg"> {
  let summary = "Lower quant_ops to linalg generics";
  let description = [{
    Replaces every quant_ops op with `linalg.generic`, `tensor`, `arith` and
    `math` ops that compute the same values. A quantized argument, result or
    block argument becomes its storage, its scale and, unless it is symmetric,
    its zero point. A granularity's handler is asked first.

    Products are summed by a generic with the loops, maps and body of upstream's
    named op for them. Constant weights are rearranged for that at compile time.
    Codes are multiplied as signed integers of their own width, and zero points
    are taken out of the sums, as a part of the bias where they are constant. A
    transposed convolution becomes an ordinary one for each remainder of the
    stride. The real form runs on integer products if both operands have integer
    codes and their parameters are constant over a sum, or over blocks of it.

    Without `allow-loops`, one tensor holds the sums of all blocks, and weights
    that meet floats are decoded inside the sum. With it, an `scf.for` takes a
    few blocks or columns at a time, wherever that tensor would be larger than the
    weights, or each weight is used more than once.

    A `tensor.extract`, `extract_slice` or `gather` of a `dequantize` or an
    `unpack` decodes just the elements that it reads.

    It is an error if constant parameters break a constraint, or if a
    granularity has neither an index map nor a handler that accepts the op.
  }];
  let options = [
    Option<"centreOperands", "centre-operands", "bool", "false",
           "Subtract zero points before multiplying, from wider copies">,
    Option<"allowLoops", "allow-loops", "bool", "false",
           "Build scf.for loops over parts of a weight, as the pipeline does">
  ];
}

def ConvertLinalgToQuantOpsPass : Pass<"convert-linalg-to-quant-ops"> {
  let summary = "Recognize quantize, dequantize and their products in linalg";
  let description = [{
    Replaces elementwise code that computes a `quantize` or a `dequantize`, be it
    a chain of ops, one generic or part of one, if it provably gives the same
    value for every input on which the source is not poison. Parameters may be
    computed at run time, and indexed in blocks, as by `k floordiv 32`, along a
    static dimension.

    | Part | Must be |
    |---|---|
    | arithmetic | f32. A dequantize may be f16 or bf16, if that holds each difference exactly |
    | rounding | to nearest even, also in a `truncf`; a quantize must clamp |
    | zero point | within i32, by its constants, its type or a clamp; within 2^24 if it is added as a float, which may be before the rounding. A dequantize takes any other float as `zero_point = f32` |
    | integer add or subtract | unable to wrap, or `overflow<nsw>` |
    | the code of a NaN | poison, or the zero point. If it is a bound and the scales are positive constants, a select before the `quantize` keeps it, which `--quant-ops-fuse-qdq` drops where no NaN can arrive |

    Where only the `dequantize` qualifies, the code before it stays and gives it
    its codes. Constant codes that fit 4 or 2 bits, with their zero points, are
    narrowed and packed.

    Fake quantization rounds and clamps, but has no integer type. It is raised
    too, although codes cannot hold two of its values: -0 becomes 0, and a NaN that
    would pass its clamp gets a code.

    Then replaces each contraction or convolution, named or generic:

    | Factors | Become `matmul`, `conv` or `conv_transpose` |
    |---|---|
    | one is dequantized, or is codes of at most 16 bits converted to floats | in real form |
    | both are integers of at most 16 bits, summed in i32, as in linalg's `_q` ops; each may have one zero point, provably within its range | in accumulator form, with scales of 1 |

    It moves out what fusion has put into the body, sees through the reshapes
    around grouped and depthwise forms, takes a broadcast vector in `outs` as the
    bias, and takes a convolution with a flipped weight over a strided
    `insert_slice` as a transposed one. A `cf.assert` in a body is kept.

    Float sums must be f32. With `excess-precision` they may be f16 or bf16, and
    are then rounded once, at the end. The result is within the bound of the real
    form, where the source may be off by `K * u * sum abs(x * w)` over K products,
    with `u` 2^-11 for f16 and 2^-8 for bf16.

    Everything else is left exactly as it was.
  }];
  let options = [
    Option<"excessPrecision", "excess-precision", "bool", "false",
           "Also raise products that are summed in f16 or bf16, to sum in f32">
  ];
}

def ConvertCompositesToQuantOpsPass : Pass<"convert-composites-to-quant-ops"> {
  let summary = "Convert JAX's quantize and dequantize composites";
  let description = [{
    Replaces Intel Neural Compressor's `inc.quantize` and `inc.dequantize`, also
    with the endings `_int8`, `_fp8`, `_int8_asymmetric` and `_asymmetric`. It
    takes a `stablehlo.composite` of that `name`, registered or in generic form,
    or a `func.call` of a function of that name and any counter, such as
    `@inc.quantize_0`. Private functions that only those led to are erased. It
    lowers no other StableHLO.

    The operands are `(x, scale[, zero point])`. The parameters broadcast over
    `x`, and the axes they vary along give the granularity. JAX computes in the
    type of `x`, and adds the zero point in float; ours is f32, and adds an
    integer exactly.

    A zero point may be a float, or wider than i32. Unless it is known to be
    whole and to fit i32, it is taken as an f32, and the values are JAX's for
    f32 data: a dequantize gets `zero_point = f32`, and a quantize becomes one to
    i32, followed by `trunc(clamp(f32(q) + z))` in a generic.
  }];
  let options = [
    ListOption<"quantizeNames", "quantize-names", "std::string",
               "More names of composites that quantize">,
    ListOption<"dequantizeNames", "dequantize-names", "std::string",
               "More names of composites that dequantize">
  ];
}

def ConvertQuantToQuantOpsPass : Pass<"convert-quant-to-quant-ops"> {
  let summary = "Convert upstream's quant dialect to quant_ops";
  let description = [{
    Replaces `quant.qcast` and `quant.dcast`, per tensor, per axis and
    sub-channel, by `quantize` and `dequantize` with constant parameters. Values
    of those types become their signless storage, also in function types,
    constants and control flow. Ops of other dialects may compute with such types,
    and so keep them, behind a `quant.scast`.

    Scales are rounded to the expressed type, and then held and used as f32.
    `quantize` rounds to nearest even and saturates, whereas upstream's own
    lowering of `qcast` computes in the expressed type, truncates and wraps.
  }];
}

def ConvertStablehloToQuantOpsPass : Pass<"convert-stablehlo-to-quant-ops"> {
  let summary = "Convert StableHLO's quantized ops to quant_ops";
  let description = [{
    Takes the `!quant.uniform` types off StableHLO's ops, registered or in generic
    form, and off the rest as `--convert-quant-to-quant-ops` does.

    | Op | Becomes |
    |---|---|
    | `uniform_quantize` | `quantize` with `zero_point_first`, after a `dequantize` if its operand is quantized |
    | `uniform_dequantize` | `dequantize` |
    | `constant` | an `arith.constant` of the codes |
    | control flow; an op that moves elements of one type; a maximum or minimum of one signed type, also as a reduction | the same op on storage |
    | `dot`, `dot_general`, `convolution` and other arithmetic | the same op on floats, between `dequantize` and `quantize` |

    Other ops keep their types. Once StableHLO's own pass has made linalg of the
    products, `--convert-linalg-to-quant-ops` finds them. StableHLO quantizes and
    dequantizes in the expressed type, and we do so in f32.
  }];
}

def ConvertTosaToQuantOpsPass : Pass<"convert-tosa-to-quant-ops"> {
  let summary = "Convert TOSA's integer products and rescales to quant_ops";
  let description = [{
    Replaces `conv2d`, `conv3d`, `depthwise_conv2d`, `transpose_conv2d` and
    `matmul` on integers by products in accumulator form, and `rescale`, with a
    `clamp` that is its only user, by `requantize` with the same multipliers and
    shifts. No value changes. `INEXACT_ROUND` rounds once. TOSA has no real
    scales, so all are 1.

    TOSA's ops read nothing from a `!quant.uniform` type but its storage. So they
    get that, and the rest is converted as by `--convert-quant-to-quant-ops`.
    Storage is signless, so an op that needs an unsigned type's sign keeps it.

    An op with 48-bit sums, or with multipliers or shifts that are not constant,
    is left with a warning. A negative multiplier, or a shift outside 1..62, is an
    error. Other TOSA ops are for upstream's passes.
  }];
}

def ConvertQuantOpsToQuantPass : Pass<"convert-quant-ops-to-quant"> {
  let summary = "Convert quant_ops to upstream's quant dialect";
  let description = [{
    Offers each op to the handler of its granularity, and then moves constant
    parameters into `!quant.uniform` types, also in function signatures and
    control flow. `requantize` becomes a `dcast` and a `qcast`. Upstream has no
    products, so those in real form stay, on float operands; `pack` and `unpack`
    stay too.

    What those types cannot express is an error: run-time or differing
    parameters, scales that are not positive, float storage or zero points, an
    offset, a table, a zero point outside the storage range, short blocks, an e8m0
    scale, `reciprocal`, `rounding`, accumulators, and a function value with
    quantized types that is not just called.

    Upstream's lowering of `qcast` truncates and wraps, and its canonicalizer
    deletes a `qcast` with its `dcast`, so values may change from there on.
  }];
}

#endif // QUANT_OPS_CONVERSION_PASSES_TD
