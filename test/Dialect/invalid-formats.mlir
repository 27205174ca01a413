// What is wrong with an offset, a table or a number of packed bytes.
// RUN: quant-opt %s --split-input-file --verify-diagnostics

// T1
// expected-error @below {{offset type ('i32') must be f32 or f16}}
func.func private @f(!quant_ops.tensor<4xui4, offset = i32>)

// -----

// T1
// expected-error @below {{storage type ('i1') must be one of}}
func.func private @f(!quant_ops.tensor<4xi1>)

// -----

// expected-error @below {{takes only one of 'symmetric', 'zero_point' and 'offset'}}
func.func private @f(!quant_ops.tensor<4xui4, zero_point = f32, offset = f32>)

// -----

// T2
// expected-error @below {{'f6E2M3FN' storage must be 'symmetric'}}
func.func private @f(!quant_ops.tensor<4xf6E2M3FN, offset = f32>)

// -----

// T4
// expected-error @below {{needs 'per_block' and 'symmetric', but the type is #quant_ops.per_block<4> with an offset}}
func.func private @f(!quant_ops.tensor<4xi5, per_block<4>, offset = f32, scale = f8E8M0FNU>)

// -----

// T6
// expected-error @below {{the table ('tensor<3xf32>') must have an entry for each code of 'ui2', as tensor<4xf32> or tensor<4xi8>}}
func.func private @f(!quant_ops.tensor<4xui2, symmetric, table = dense<1.0> : tensor<3xf32>>)

// -----

// T6
// expected-error @below {{the table ('tensor<4xf16>') must have an entry for each code of 'ui2', as tensor<4xf32> or tensor<4xi8>}}
func.func private @f(!quant_ops.tensor<4xui2, symmetric, table = dense<1.0> : tensor<4xf16>>)

// -----

// T6
// expected-error @below {{a table needs storage of ui1 to ui8, but the storage is 'i2'}}
func.func private @f(!quant_ops.tensor<4xi2, symmetric, table = dense<1.0> : tensor<4xf32>>)

// -----

// T6
// expected-error @below {{a table needs 'symmetric', in place of a zero point or an offset}}
func.func private @f(!quant_ops.tensor<4xui2, table = dense<1.0> : tensor<4xf32>>)

// -----

// T6
// expected-error @below {{entry 1 of the table (INF) must be finite}}
func.func private @f(!quant_ops.tensor<4xui1, symmetric, table = dense<[0.0, 0x7F800000]> : tensor<2xf32>>)

// -----

// P3
!q = !quant_ops.tensor<4xui4, offset = f16>
func.func @f(%codes: tensor<4xi4>, %s: f32) {
  // expected-error @below {{needs an offset of type 'f16'}}
  %0 = quant_ops.make_per_tensor %codes, %s : (tensor<4xi4>, f32) -> !q
  return
}

// -----

// P3
!q = !quant_ops.tensor<4xui4, offset = f16>
func.func @f(%codes: tensor<4xi4>, %s: f32, %z: i32) {
  // expected-error @below {{the offset ('i32') must be 'f16'}}
  %0 = quant_ops.make_per_tensor %codes, %s, %z : (tensor<4xi4>, f32, i32) -> !q
  return
}

// -----

// P3
!q = !quant_ops.tensor<4xui4, per_block<2>, offset = f32>
func.func @f(%codes: tensor<4xi4>, %s: tensor<2xf32>, %o: tensor<3xf32>) {
  // expected-error @below {{dimension 0 of the offset (3) must be the parameter count that the data and the granularity give (2)}}
  %0 = quant_ops.make_per_block %codes, %s, %o : (tensor<4xi4>, tensor<2xf32>, tensor<3xf32>) -> !q
  return
}

// -----

// Q2
!q = !quant_ops.tensor<4xui4, offset = f32>
func.func @f(%x: tensor<4xf32>, %s: f32) {
  // expected-error @below {{reciprocal needs a result without an offset}}
  %0 = quant_ops.quantize %x, %s, %s {reciprocal} : (tensor<4xf32>, f32, f32) -> !q
  return
}

// -----

// Q2
!q = !quant_ops.tensor<4xui1, symmetric, table = dense<[-1, 1]> : tensor<2xi8>>
func.func @f(%x: tensor<4xf32>, %s: f32) {
  // expected-error @below {{qmax needs a result without a table}}
  %0 = quant_ops.quantize %x, %s {qmax = 1} : (tensor<4xf32>, f32) -> !q
  return
}

// -----

// D1
!q = !quant_ops.tensor<4xui1, symmetric, table = dense<0> : tensor<2xi8>>
func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{needs a table with an entry that is not 0}}
  %0 = quant_ops.quantize_dynamic %x : (tensor<4xf32>) -> !q
  return
}

// -----

// R1
!q = !quant_ops.tensor<4xui4, offset = f32>
func.func @f(%q: !q, %s: f32) {
  // expected-error @below {{needs integer storage and zero points, and no offset or table}}
  %0 = quant_ops.requantize %q, %s : (!q, f32) -> !quant_ops.tensor<4xi8, symmetric>
  return
}

// -----

// F2
!q = !quant_ops.tensor<4x4xui1, symmetric, table = dense<[-1, 1]> : tensor<2xi8>>
func.func @f(%q: !q) {
  // expected-error @below {{operands with integer storage and zero points, and no offset or table}}
  %0 = quant_ops.matmul %q, %q : (!q, !q) -> !quant_ops.tensor<4x4xi32, symmetric>
  return
}

// -----

// K1
func.func @f(%bytes: tensor<5xi8>) {
  // expected-error @below {{the byte count (5) must be what the unpacked shape takes (6)}}
  %0 = quant_ops.unpack %bytes : (tensor<5xi8>) -> tensor<3x3xi5>
  return
}

// -----

// K1
func.func @f(%codes: tensor<5xf6E3M2FN>) {
  // expected-error @below {{the byte count (5) must be what the unpacked shape takes (4)}}
  %0 = quant_ops.pack %codes : (tensor<5xf6E3M2FN>) -> tensor<5xi8>
  return
}
