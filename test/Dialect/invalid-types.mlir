// RUN: quant-opt %s --split-input-file --verify-diagnostics

// T1
// expected-error @below {{storage type ('i9') must be one of i2, i3, i4, i5, i6, i7, i8, i16, i32, ui1, ui2}}
func.func private @f(!quant_ops.tensor<4xi9>)

// -----

// T1
// expected-error @below {{storage type ('si8') must be one of}}
func.func private @f(!quant_ops.tensor<4xsi8>)

// -----

// T1
// expected-error @below {{storage type ('ui32') must be one of}}
func.func private @f(!quant_ops.tensor<4xui32, symmetric>)

// -----

// T1
// expected-error @below {{storage type ('f16') must be one of}}
func.func private @f(!quant_ops.tensor<4xf16, symmetric>)

// -----

// T1
// expected-error @below {{scale type ('f64') must be f32, f16, bf16, f8E4M3FN or f8E8M0FNU}}
func.func private @f(!quant_ops.tensor<4xi8, scale = f64>)

// -----

// T1
// expected-error @below {{zero point type ('f16') must be i32 or f32}}
func.func private @f(!quant_ops.tensor<4xi8, zero_point = f16>)

// -----

// T2
// expected-error @below {{'i32' storage must be 'symmetric'}}
func.func private @f(!quant_ops.tensor<4xi32>)

// -----

// T2
// expected-error @below {{'f8E5M2' storage must be 'symmetric'}}
func.func private @f(!quant_ops.tensor<4xf8E5M2, zero_point = f32>)

// -----

// T3
// expected-error @below {{per_channel axis (2) must be at least 0 and less than the rank (2)}}
func.func private @f(!quant_ops.tensor<4x4xi8, per_channel<2>>)

// -----

// T3
// expected-error @below {{per_channel axis (-1) must be at least 0}}
func.func private @f(!quant_ops.tensor<4x4xi8, per_channel<-1>>)

// -----

// T3
// expected-error @below {{the number of block sizes (1) must equal the rank (2)}}
func.func private @f(!quant_ops.tensor<4x4xi8, per_block<2>>)

// -----

// T3
// expected-error @below {{block size (0) must be '*', or positive and below 2^31}}
func.func private @f(!quant_ops.tensor<4x4xi8, per_block<0, *>>)

// -----

// T3
// expected-error @below {{per_block needs rank 1 or more, but the rank is 0}}
func.func private @f(!quant_ops.tensor<i8, per_block<>>)

// -----

// T3
// expected-error @below {{granularity (3 : i64) must implement GranularityAttrInterface}}
func.func private @f(!quant_ops.tensor<4xi8, 3>)

// -----

// T4
// expected-error @below {{an f8E8M0FNU scale needs i2 to i8 or float storage, but the storage is 'ui8'}}
func.func private @f(!quant_ops.tensor<32xui8, per_block<32>, symmetric, scale = f8E8M0FNU>)

// -----

// T4
// expected-error @below {{needs 'per_block' and 'symmetric', but the type is #quant_ops.per_channel<0>}}
func.func private @f(!quant_ops.tensor<32xi8, per_channel<0>, symmetric, scale = f8E8M0FNU>)

// -----

// T4
// expected-error @below {{needs 'per_block' and 'symmetric', but the type is #quant_ops.per_block<32> with a zero point}}
func.func private @f(!quant_ops.tensor<32xi8, per_block<32>, scale = f8E8M0FNU>)

// -----

// T5
// expected-error @below {{the sizes (4294967296, 4294967296) overflow: they must multiply to at most 2^56}}
func.func private @f(!quant_ops.tensor<4294967296x?x4294967296xi8>)

// -----

// Syntax
// expected-error @below {{a quantized type takes only one of 'symmetric', 'zero_point' and 'offset'}}
func.func private @f(!quant_ops.tensor<4xi8, symmetric, zero_point = f32>)

// -----

// Syntax
// expected-error @below {{a quantized type takes only one granularity}}
func.func private @f(!quant_ops.tensor<4xi8, per_channel<0>, per_block<2>>)

// -----

// Syntax
// expected-error @below {{a quantized type takes only one 'scale'}}
func.func private @f(!quant_ops.tensor<4xi8, scale = f16, scale = f16>)

// -----

// Syntax
// expected-error @below {{expected 'per_channel', 'per_block', a granularity attribute}}
func.func private @f(!quant_ops.tensor<4xi8, symetric>)
