//===- Kernel.td - The ops of the kernels ---------------------------------===//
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
  let dependentDialects = ["::mlir::tensor::TensorDialect"];
}

def QuantCPU_Algorithm : I32Enum<"Algorithm", "how the sums are formed", [
    // Im2col, and a product of matrices.
    I32EnumCase<"Gemm", 0, "gemm">,
    // A product of matrices for each element of a transformed tile.
    I32EnumCase<"Winograd", 1, "winograd">,
    // Each lane works on its own group.
    I32EnumCase<"Channelwise", 2, "channelwise">,
    // A product of matrices that reads the windows where they are.
    I32EnumCase<"Direct", 3, "direct">]> {
  let cppNamespace = "::mlir::quant_ops::cpu";
}

def QuantCPU_Shaped : AnyTypeOf<[AnyRankedTensor, AnyStridedMemRef]>;
defvar perDimension = DefaultValuedAttr<DenseI64ArrayAttr, "{}">;

def QuantCPU_KernelOp : Op<QuantCPU_Dialect, "kernel", [
    AttrSizedOperandSegments, DestinationStyleOpInterface,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    SingleBlock]> {
  let summary = "A channels-last convolution or a matmul, with its epilogue";
  let description = [{
    Sums products of `input`, less its scalar `zero_point`, and the packed
    `weights`. A matmul is a convolution with no `window`; its first
    `batch_rank` dimensions select weights. The first window begins at `start`,
    and what lies outside the input is zero. Unless there are blocks of bytes, an
    input as wide as the instruction's operands is only shifted to their
    signedness, and the epilogue must take out the zero point.

    A weight is a code of `weight_type`, or its entry of `table`, less
    `weight_zero_point` and its block's entry of `weight_zero_points`. A block
    has `block_size` channels. With `scales` the sums are floats, to which each
    block adds its own sum times its scale, and the sum of its input times any of
    `offsets`, both times any of `row_scales`. With `partial_size`, only that many
    products at a time are added in i32, and integer sums are i64.

    `scales` and `offsets` are each a tensor of floats, or one of `codes` and one
    of their scales. An entry of each serves as many blocks as its `spans` says,
    a zero point as many as a scale, and a row's scale `row_span`. With
    `computed_parameters` they are decoded by other ops, which must not be folded.

    The region computes an element of the result from a sum and the elements of
    `extras` that `extra_maps` select. Bufferization allocates `scratch`, of
    `scratch_types`, with a first dimension for each worker.

    The rest is the cost model's plan. `tile` is the register tile, and `task` the
    part of the result that a worker takes at a time; for `direct` its rows are
    those of an image, and for `channelwise` its columns too. With `predecode`, a
    panel of weights is decoded once, into the last scratch.
    `unmasked` selects the weight format of that name. The products
    of `short_steps` instructions are added in i16 before they are widened. With
    dynamic rows, the tile and the task are the largest that may be used, and a
    few rows are multiplied without `predecode`.
  }];
  let arguments = (ins
    QuantCPU_Shaped:$input, Optional<I32>:$zero_point, QuantCPU_Shaped:$weights,
    Optional<QuantCPU_Shaped>:$table, Variadic<QuantCPU_Shaped>:$scales,
    Variadic<QuantCPU_Shaped>:$offsets,
    Optional<QuantCPU_Shaped>:$weight_zero_points,
    Optional<QuantCPU_Shaped>:$row_scales, Variadic<AnyType>:$extras,
    QuantCPU_Shaped:$init, Variadic<AnyStaticShapeMemRef>:$scratch,
    // What is computed.
    perDimension:$window, perDimension:$strides, perDimension:$dilations,
    perDimension:$start, DefaultValuedProp<I64Prop, "1">:$groups,
    DefaultValuedProp<I64Prop, "0">:$batch_rank, UnitProp:$unsigned_input,
    TypeAttr:$weight_type, DefaultValuedProp<I64Prop, "0">:$weight_zero_point,
    OptionalAttr<TypeAttr>:$scale_codes, OptionalAttr<TypeAttr>:$offset_codes,
    perDimension:$scale_spans, perDimension:$offset_spans,
    DefaultValuedProp<I64Prop, "1">:$row_span, UnitProp:$computed_parameters,
    DefaultValuedProp<I64Prop, "0">:$block_size,
    DefaultValuedProp<I64Prop, "0">:$partial_size,
    DefaultValuedAttr<AffineMapArrayAttr, "{}">:$extra_maps,
    // How it is computed.
    EnumProp<QuantCPU_Algorithm>:$algorithm, StringProp:$target_name,
    StringProp:$instruction_name, I64Prop:$tile_rows, I64Prop:$tile_columns,
    I64Prop:$task_rows, I64Prop:$task_columns,
    DefaultValuedProp<I64Prop, "0">:$winograd_side,
    DefaultValuedProp<I64Prop, "1">:$short_steps, UnitProp:$predecode,
    UnitProp:$unmasked, UnitProp:$prefetch,
    TypedArrayAttrBase<TypeAttrOf<AnyStaticShapeMemRef>,
                       "array of static memref types">:$scratch_types);
  let results = (outs Optional<AnyRankedTensor>:$result);
  let regions = (region SizedRegion<1>:$epilogue);

  let assemblyFormat = [{
    $algorithm `target` `(` $target_name `)`
    `instruction` `(` $instruction_name `)`
    `tile` `(` $tile_rows `,` $tile_columns `)`
    `task` `(` $task_rows `,` $task_columns `)`
    oilist(`winograd_side` `(` $winograd_side `)` | `predecode` $predecode |
           `unmasked` $unmasked | `prefetch` $prefetch |
           `short_steps` `(` $short_steps `)`)
    `\n` ` ` ` ` `input` `(` $input `:` type($input) `)`
    oilist(`unsigned_input` $unsigned_input | `zero_point` `(` $zero_point `)` |
           `row_scales` `(` $row_scales `:` type($row_scales) `)` |
           `row_span` `(` $row_span `)` |
           `batch_rank` `(` $batch_rank `)` | `groups` `(` $groups `)`)
    (`window` `(` $window^ `)` `strides` `(` $strides `)`
     `dilations` `(` $dilations `)` `start` `(` $start `)`)?
    `\n` ` ` ` ` `weights` `(` $weights `:` type($weights) `)`
    `weight_type` `(` $weight_type `)`
    oilist(`weight_zero_point` `(` $weight_zero_point `)` |
           `table` `(` $table `:` type($table) `)` |
           `block_size` `(` $block_size `)` |
           `partial_size` `(` $partial_size `)` |
           `computed_parameters` $computed_parameters |
           `weight_zero_points` `(` $weight_zero_points `:`
                                    type($weight_zero_points) `)`)
    (`scales` `(` $scales^ `:` type($scales) `)` `spans` `(` $scale_spans `)`
     (`codes` `(` $scale_codes^ `)`)?)?
    (`offsets` `(` $offsets^ `:` type($offsets) `)` `spans` `(` $offset_spans `)`
     (`codes` `(` $offset_codes^ `)`)?)?
    `\n` ` ` ` ` `scratch_types` `(` $scratch_types `)`
    (`scratch` `(` $scratch^ `:` type($scratch) `)`)?
    `\n` ` ` ` ` `outs` `(` $init `:` type($init) `)`
    (`extras` `(` $extras^ `:` type($extras) `)` `extra_maps` `(` $extra_maps `)`)?
    attr-dict-with-keyword $epilogue (`->` type($result)^)?
  }];
  let builders = [
    // Builds a kernel on tensors, whose epilogue yields the sum.
    OpBuilder<(ins "Value":$input, "Value":$weights, "Value":$init,
                   "const Properties &":$plan)>
  ];
  let hasCanonicalizer = 1;
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    MutableOperandRange getDpsInitsMutable() { return getInitMutable(); }
    const Target &getTarget() { return *Target::lookup(getTargetName()); }
    const Instruction &getInstruction() {
      return *getTarget().lookupInstruction(getInstructionName());
    }
    /// Whether the operands have room for the input less its zero point.
    bool centresInput();
    /// Whether the instruction takes the weight's codes as they are, in the
    /// place of the input, and the input as signed bytes. Zero points then come
    /// out of each block's sum, as their product with the sum of its input.
    bool multipliesRawCodes() {
      return getInstruction().multipliesBytes() && getBlockSize();
    }
  }];
}

def QuantCPU_Floats : AnyTypeOf<[RankedTensorOf<[F32]>, StridedMemRefOf<[F32]>],
                                "", "::mlir::ShapedType">;

def QuantCPU_AttentionOp : Op<QuantCPU_Dialect, "attention", [
    AttrSizedOperandSegments, DestinationStyleOpInterface,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    SingleBlock]> {
  let summary = "A product of floats, a softmax, and a product with its result";
  let description = [{
    The loops are the batch, a row `s`, a key `t` and a channel `c`. `maps` go from
    them to the inputs, and the result has all but `t`:

        product[s, t] = sum(query[s, c] * keys[t, c] for c < depth)
        weights[s] = softmax(score(product[s, t]) for t < key_count)
        result[s, c] = sum(weights[s, t] * values[t, c] for t < key_count)

    The region computes `score` from a product, its indices, and an element of each
    of `extras`. With `zero_nan_weights`, a weight that is NaN counts as 0, as all
    are in a row whose scores are all -infinity. A value whose weight is 0 may not
    be read. With `rounds_weights`, the region also takes a weight, and yields what
    stands in for that too. Upstream's deallocation would refuse a second region.

    The scores of `block_keys` keys are kept at a time.

    Bufferization allocates `scratch`, with a first dimension for each worker.
  }];
  let arguments = (ins
    QuantCPU_Floats:$query, QuantCPU_Floats:$keys, QuantCPU_Floats:$values,
    Variadic<QuantCPU_Shaped>:$extras, Index:$key_count, QuantCPU_Floats:$init,
    Optional<AnyStaticShapeMemRef>:$scratch, AffineMapArrayAttr:$maps,
    I64Prop:$depth, DefaultValuedProp<I64Prop, "48">:$block_keys,
    UnitProp:$zero_nan_weights, UnitProp:$rounds_weights, StringProp:$target_name,
    TypeAttrOf<AnyStaticShapeMemRef>:$scratch_type);
  let results = (outs Optional<AnyRankedTensor>:$result);
  let regions = (region SizedRegion<1>:$score);

  let assemblyFormat = [{
    `target` `(` $target_name `)` `depth` `(` $depth `)`
    `key_count` `(` $key_count `)`
    oilist(`block_keys` `(` $block_keys `)` | `zero_nan_weights` $zero_nan_weights |
           `rounds_weights` $rounds_weights)
    `\n` ` ` ` ` `ins` `(` $query `,` $keys `,` $values `:`
                           type($query) `,` type($keys) `,` type($values) `)`
    (`extras` `(` $extras^ `:` type($extras) `)`)? `maps` `(` $maps `)`
    `\n` ` ` ` ` `scratch_type` `(` $scratch_type `)`
    (`scratch` `(` $scratch^ `:` type($scratch) `)`)?
    `outs` `(` $init `:` type($init) `)`
    attr-dict-with-keyword $score (`->` type($result)^)?
  }];
  let hasCanonicalizer = 1;
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    MutableOperandRange getDpsInitsMutable() { return getInitMutable(); }
    const Target &getTarget() { return *Target::lookup(getTargetName()); }
    unsigned getNumLoops() { return getInit().getType().getRank() + 1; }
    /// Whether an input may have `map`: it divides none of the last three loops.
    static bool isReadable(AffineMap map);
  }];
}

def QuantCPU_YieldOp : Op<QuantCPU_Dialect, "yield", [
    Pure, Terminator, ParentOneOf<["KernelOp", "AttentionOp"]>]> {
  let summary = "Gives an element of a kernel's result, or a score";
  let arguments = (ins AnyType:$value, Optional<F32>:$weight);
  let assemblyFormat = "$value (`,` $weight^)? attr-dict `:` type($value)";
  let builders = [OpBuilder<(ins "Value":$value), [{
    build($_builder, $_state, value, Value());
  }]>];
}

#endif // QUANT_OPS_LIB_CPU_IR_KERNEL_TD
