//===- Passes.td - Rewrites within quant_ops and linalg -------------------===//

#ifndef QUANT_OPS_TRANSFORMS_PASSES_TD
#define QUANT_OPS_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def FuseQDQPass : Pass<"quant-ops-fuse-qdq"> {
  let summary = "Fold dequantize, bias, clamp and quantize into integer ops";
  let description = [{
    Gives `conv`, `conv_transpose` and `matmul` the quantized tensors that their
    operands are dequantized from, looking through transposes, reshapes, slices
    and zero padding. An add of a vector along the output channels becomes the
    bias.

    The product takes the accumulator form if its scales are constant, any bias
    is i32 at the scale `f32(sx * sw)`, and the sum provably fits i32. Otherwise
    it keeps the real form, which cannot overflow.

    A ReLU or clamp before a `quantize` becomes its `qmin` and `qmax`, and a
    `quantize` of a `dequantize` becomes a `requantize`.

    A quantized result moves by one step at most, where float rounding meets a
    tie, and a float result stays within the bound of the real form. So only f32
    values are folded, and only into codes of at most 16 bits.

    With `excess-precision`, a product also takes operands that are dequantized
    to f16 or bf16, and so no longer rounds them to that type. Before its own
    rounding, a result then moves by up to `(2u + u^2) * sum abs(x * w)` more,
    where `u` is 2^-11 for f16 and 2^-8 for bf16, provided that the operands are
    zero or in the type's normal range. It moves towards the exact product of the
    quantized values. A code that is computed from it may move by as much.
  }];
  let options = [
    Option<"excessPrecision", "excess-precision", "bool", "false",
           "Do not round the operands of a product to f16 or bf16">
  ];
}

def ShareQParamsPass : Pass<"quant-ops-share-qparams"> {
  let summary = "Run ops that need no rescaling on storage";
  let description = [{
    Takes the ops that implement `StorageOpInterface`: maximum, minimum, clamp,
    max and min pooling, select, concat, pad, slice, gather, transpose, reshape
    and broadcast, named or written as a `linalg.generic`.

    An op whose inputs are dequantized with equal parameters runs on their
    storage, which is exact. Otherwise, if its result is quantized, the inputs
    are requantized to the result's parameters, which moves a code by one step
    at most. Parameters that vary along an axis follow it. Ops that compare need
    a provably positive scale.

    With `unify`, each cluster of such ops first gets one set of parameters that
    covers the ranges of all the tensors around it, and the `quantize` and
    `requantize` ops that make those tensors are changed to use it. They still
    saturate where they did. A value may then move by half a step of the old
    parameters and half a step of the new. A tensor whose codes are used as such,
    by `int_repr`, a `return` or an accumulator, keeps its parameters. Only
    constant, positive, per-tensor parameters are unified.
  }];
  let options = [
    Option<"unify", "unify", "bool", "false",
           "Give each cluster one set of parameters, so that no rescale is left">
  ];
}

def QuantizeActivationsPass : Pass<"quant-ops-quantize-activations"> {
  let summary = "Quantize the inputs of weight-only products to i8 at run time";
  let description = [{
    Fuses, and then gives each product of a float input and a quantized weight a
    `quantize_dynamic` of that input to symmetric i8 with f32 scales, so that it
    runs on integer products. Products of one input share it, if their blocks
    agree. A weight that is dequantized to f16 or bf16 is no longer rounded to it.

    | Op | A scale for each |
    |---|---|
    | `matmul` | block of a row. By default the blocks are those of the weight along `K`, or whole rows if it has none |
    | `conv`, `conv_transpose` | image of the batch, whatever the options |

    A product that would still multiply floats is left alone, with a remark. So
    are those with float codes, a float zero point or a table of f32.

    Each activation moves by at most `m / 253.9`, where `m` is the greatest
    magnitude that shares its scale, provided that `m` is 0 or at least 2^-119. So
    a result moves by at most `sum (m / 253.9) * abs(w)`, besides the bound of the
    real form. A NaN counts as 0 and an infinity saturates, so neither reaches the
    result.
  }];
  let options = [
    Option<"blockSize", "block-size", "int64_t", "0",
           "The number of activations that share a scale; 0 follows the weight">,
    Option<"perRow", "per-row", "bool", "false",
           "Give each row one scale, whatever the weight's blocks">
  ];
}

def ChannelsLastPass : Pass<"quant-ops-channels-last"> {
  let summary = "Make quantized convolutions channels-last, and cancel transposes";
  let description = [{
    Gives each `conv` and `conv_transpose` that has a quantized operand the
    attribute `channels_last`, between two transposes. The one after it then moves
    down through `quantize`, `dequantize`, `requantize` and the like, and through
    the element-wise ops, pools, reductions, pads, slices, concatenations, casts
    and reshapes that lead to another of our ops. Where it meets the transpose before
    the next convolution, both go. A named linalg op that it passes becomes a
    generic.

    Signatures stay as they are, and so do a host's own convolutions and the code
    after the last quantized value. An input whose parameters are neither per
    tensor nor per channel keeps its layout. Run this after fusion.
  }];
}

def IntegerOnlyPass : Pass<"quant-ops-integer-only"> {
  let summary = "Leave no float arithmetic between quantize and dequantize";
  let description = [{
    Fuses and shares, and then rewrites every float op on a path from a
    `dequantize` to a `quantize`. An op that cannot be made integer is an error.
    Scales must be constant and positive, and zero points constant integers.

    | Op | Becomes |
    |---|---|
    | `requantize` | fixed point, with `rounding` |
    | `conv`, `conv_transpose`, `matmul` | the accumulator form; a bias that is not constant or could overflow becomes an add; a 16-bit input whose sums could overflow gives a product for each of its bytes |
    | add, subtract, multiply, divide by a constant, maximum, minimum, compare, select, sum pooling, mean | integer arithmetic |
    | any function of one value of at most 8 bits | a table of its float results |
    | softmax, as `linalg.softmax` or spelled out | tables of `exp`, and a reciprocal per row |

    Each `quantize` rounds a value that is within 0.3 of its own steps of what
    exact arithmetic makes of the dequantized operands. So a code is off by one
    step at most, and only near a tie. This holds for every input: the pass
    bounds the error of each op, uses i32 where that is enough, and i64
    elsewhere. Where even i64 is not, as when an operand's range is over about
    2^52 steps of the result, the `quantize` is an error.

    Other results are measured by the finest step of the tensors that they come
    from, where an accumulator counts as 16 bits. A comparison may go either way
    if its operands are within 0.3 of that step. A value that is also used as a
    float is that close too, or else is still computed in float for that use.

    The multiplier of a `requantize` has 31 bits, which can add a step to an i32
    result. A product whose result is left in float has its bias rounded to a
    multiple of `sx * sw`.
  }];
  let options = [
    Option<"rounding", "rounding", "::mlir::quant_ops::Rounding",
           "::mlir::quant_ops::Rounding::Double",
           "How requantize rounds: single or double (the default)", [{
      ::llvm::cl::values(
        clEnumValN(::mlir::quant_ops::Rounding::Single, "single", "Round once"),
        clEnumValN(::mlir::quant_ops::Rounding::Double, "double",
                   "Round as TOSA's double rounding does"))
    }]>
  ];
}

def ReportPass : Pass<"quant-ops-report"> {
  let summary = "Print a table of the layers, and how each will run";
  let description = [{
    Prints to standard output a row for each contraction and convolution, of
    quant_ops, linalg or another dialect: its name or location, the schemes of
    its operands, its multiply-accumulates, the bytes of its constant weights
    with their parameters, whether its products are integer, and if not, why.

    It needs no pass before it, and changes nothing. It runs the passes that
    `--quant-ops-to-linalg-pipeline` has before its conversion on a copy, and
    asks the lowerings about the result. A host that has not called
    `registerPasses` gets only fusion and sharing on that copy.
  }];
  let options = [
    Option<"raise", "raise", "bool", "true",
           "Describe the pipelines with their option `raise` (the default), or without">
  ];
}

#endif // QUANT_OPS_TRANSFORMS_PASSES_TD
