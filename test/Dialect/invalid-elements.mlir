// RUN: quant-opt %s --split-input-file --verify-diagnostics

// M1
func.func @f(%a: tensor<4xi8>, %b: f32) {
  // expected-error @below {{cannot make a result of granularity #quant_ops.per_channel<0>; use 'quant_ops.make_per_channel'}}
  %0 = quant_ops.make_per_tensor %a, %b : (tensor<4xi8>, f32) -> !quant_ops.tensor<4xi8, per_channel<0>, symmetric>
  return
}

// -----

// M1
func.func @f(%a: tensor<4xi8>, %b: f32) {
  // expected-error @below {{use 'quant_ops.make_per_tensor'}}
  %0 = quant_ops.make_custom %a, %b : (tensor<4xi8>, f32) -> !quant_ops.tensor<4xi8, symmetric>
  return
}

// -----

// M2
func.func @f(%a: tensor<4xui8>, %b: f32) {
  // expected-error @below {{the storage's element type ('ui8') must be 'i8'}}
  %0 = quant_ops.make_per_tensor %a, %b : (tensor<4xui8>, f32) -> !quant_ops.tensor<4xui8, symmetric>
  return
}

// -----

// P1
func.func @f(%a: tensor<4xi8>, %b: f32) {
  // expected-error @below {{the rank of the result (2) must equal that of the input (1)}}
  %0 = quant_ops.make_per_tensor %a, %b : (tensor<4xi8>, f32) -> !quant_ops.tensor<4x1xi8, symmetric>
  return
}

// -----

// P1
func.func @f(%a: !quant_ops.tensor<4xi8>) {
  // expected-error @below {{dimension 0 of the result (5) must be the size that the operands give (4)}}
  %0 = quant_ops.dequantize %a : (!quant_ops.tensor<4xi8>) -> tensor<5xf32>
  return
}

// -----

// P2
func.func @f(%a: tensor<4xf32>, %b: tensor<f32>) {
  // expected-error @below {{the scale ('tensor<f32>') must be 'f32'}}
  %0 = quant_ops.quantize %a, %b : (tensor<4xf32>, tensor<f32>) -> !quant_ops.tensor<4xi8, symmetric>
  return
}

// -----

// P2
func.func @f(%a: tensor<4xi8>, %b: tensor<4xf32>) {
  // expected-error @below {{the scale ('tensor<4xf32>') must be 'tensor<4xf16>'}}
  %0 = quant_ops.make_per_channel %a, %b : (tensor<4xi8>, tensor<4xf32>) -> !quant_ops.tensor<4xi8, per_channel<0>, symmetric, scale = f16>
  return
}

// -----

// P2
func.func @f(%a: tensor<3x4xi8>, %b: tensor<3xf32>) {
  // expected-error @below {{dimension 0 of the scale (3) must be the parameter count that the data and the granularity give (4)}}
  %0 = quant_ops.make_per_channel %a, %b : (tensor<3x4xi8>, tensor<3xf32>) -> !quant_ops.tensor<3x4xi8, per_channel<1>, symmetric>
  return
}

// -----

// P2
func.func @f(%a: tensor<3x11xi4>, %b: tensor<3x2xf32>) {
  // expected-error @below {{dimension 1 of the scale (2) must be the parameter count that the data and the granularity give (3)}}
  %0 = quant_ops.make_per_block %a, %b : (tensor<3x11xi4>, tensor<3x2xf32>) -> !quant_ops.tensor<3x11xi4, per_block<1, 4>, symmetric>
  return
}

// -----

// P3
func.func @f(%a: tensor<4xf32>, %b: f32, %c: i32) {
  // expected-error @below {{takes no zero point, as the result is symmetric}}
  %0 = quant_ops.quantize %a, %b, %c : (tensor<4xf32>, f32, i32) -> !quant_ops.tensor<4xi8, symmetric>
  return
}

// -----

// P3
func.func @f(%a: tensor<4xf32>, %b: f32) {
  // expected-error @below {{needs a zero point of type 'i32', or a 'symmetric' result}}
  %0 = quant_ops.quantize %a, %b : (tensor<4xf32>, f32) -> !quant_ops.tensor<4xi8>
  return
}

// -----

// P3
func.func @f(%a: tensor<4xf32>, %b: f32, %c: f32) {
  // expected-error @below {{the zero point ('f32') must be 'i32', or that at another width}}
  %0 = quant_ops.quantize %a, %b, %c : (tensor<4xf32>, f32, f32) -> !quant_ops.tensor<4xi8>
  return
}

// -----

// P3
func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<5xi8>) {
  // expected-error @below {{dimension 0 of the zero point (5) must be the parameter count}}
  %0 = quant_ops.quantize %a, %b, %c : (tensor<4xf32>, tensor<4xf32>, tensor<5xi8>) -> !quant_ops.tensor<4xi8, per_channel<0>>
  return
}

// -----

// A1
func.func @f(%a: !quant_ops.tensor<4xui8>) {
  // expected-error @below {{the result ('tensor<4xui8>') must be 'tensor<4xi8>'}}
  %0 = quant_ops.int_repr %a : (!quant_ops.tensor<4xui8>) -> tensor<4xui8>
  return
}

// -----

// A1
func.func @f(%a: !quant_ops.tensor<4xi8, per_channel<0>>) {
  // expected-error @below {{the result ('f32') must be 'tensor<4xf32>'}}
  %0 = quant_ops.scale %a : (!quant_ops.tensor<4xi8, per_channel<0>>) -> f32
  return
}

// -----

// A1
func.func @f(%a: !quant_ops.tensor<4xi8>) {
  // expected-error @below {{the result ('i8') must be 'i32'}}
  %0 = quant_ops.zero_point %a : (!quant_ops.tensor<4xi8>) -> i8
  return
}

// -----

// A2
func.func @f(%a: !quant_ops.tensor<4xi8, symmetric>) {
  // expected-error @below {{needs an operand with a zero point, but '!quant_ops.tensor<4xi8, symmetric>' is symmetric}}
  %0 = quant_ops.zero_point %a : (!quant_ops.tensor<4xi8, symmetric>) -> i32
  return
}

// -----

// Q1
func.func @f(%a: tensor<4xf32>, %b: f32, %c: i32) {
  // expected-error @below {{qmin (-1) and qmax (255) must be in order, and in the storage range 0..255}}
  %0 = quant_ops.quantize %a, %b, %c {qmin = -1} : (tensor<4xf32>, f32, i32) -> !quant_ops.tensor<4xui8>
  return
}

// -----

// Q1
func.func @f(%a: !quant_ops.tensor<4xi8>, %b: f32, %c: i32) {
  // expected-error @below {{qmin (5) and qmax (4) must be in order}}
  %0 = quant_ops.requantize %a, %b, %c {qmin = 5, qmax = 4} : (!quant_ops.tensor<4xi8>, f32, i32) -> !quant_ops.tensor<4xui8>
  return
}

// -----

// Q2
func.func @f(%a: tensor<4xf32>, %b: f32) {
  // expected-error @below {{qmin and qmax need integer storage, not 'f8E5M2'}}
  %0 = quant_ops.quantize %a, %b {qmax = 4} : (tensor<4xf32>, f32) -> !quant_ops.tensor<4xf8E5M2, symmetric>
  return
}

// -----

// Q2
func.func @f(%a: tensor<4xf32>, %b: f32) {
  // expected-error @below {{reciprocal needs integer storage, not 'f8E5M2'}}
  %0 = quant_ops.quantize %a, %b {reciprocal} : (tensor<4xf32>, f32) -> !quant_ops.tensor<4xf8E5M2, symmetric>
  return
}

// -----

// Q2
func.func @f(%a: tensor<4xf32>, %b: f32) {
  // expected-error @below {{zero_point_first needs integer storage, not 'f8E5M2'}}
  %0 = quant_ops.quantize %a, %b {zero_point_first} : (tensor<4xf32>, f32) -> !quant_ops.tensor<4xf8E5M2, symmetric>
  return
}

// -----

// D1
func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{a symmetric result needs signed storage, not 'ui8'}}
  %0 = quant_ops.quantize_dynamic %a : (tensor<4xf32>) -> !quant_ops.tensor<4xui8, symmetric>
  return
}

// -----

// D1
func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{qmax (0) must be positive for a symmetric result}}
  %0 = quant_ops.quantize_dynamic %a {qmax = 0} : (tensor<4xf32>) -> !quant_ops.tensor<4xi8, symmetric>
  return
}

// -----

// D2
func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{qmin (3) must be less than qmax (3)}}
  %0 = quant_ops.quantize_dynamic %a {qmin = 3, qmax = 3} : (tensor<4xf32>) -> !quant_ops.tensor<4xi8>
  return
}

// -----

// R1
func.func @f(%a: !quant_ops.tensor<4xf8E5M2, symmetric>, %b: f32) {
  // expected-error @below {{needs integer storage and zero points, and no offset or table, but has '!quant_ops.tensor<4xf8E5M2, symmetric>'}}
  %0 = quant_ops.requantize %a, %b : (!quant_ops.tensor<4xf8E5M2, symmetric>, f32) -> !quant_ops.tensor<4xi8, symmetric>
  return
}

// -----

// R2
func.func @f(%a: !quant_ops.tensor<4x4xi8, per_channel<0>>, %b: tensor<4xf32>) {
  // expected-error @below {{the granularities (#quant_ops.per_channel<0> and #quant_ops.per_channel<1>) must be equal, unless one is per tensor}}
  %0 = quant_ops.requantize %a, %b : (!quant_ops.tensor<4x4xi8, per_channel<0>>, tensor<4xf32>) -> !quant_ops.tensor<4x4xi8, per_channel<1>, symmetric>
  return
}

// -----

// R4
func.func @f(%a: !quant_ops.tensor<4x2xi32, per_channel<1>, symmetric>, %b: f32) {
  // expected-error @below {{needs all of 'multiplier', 'shift' and 'rounding', but 'rounding' is missing}}
  %0 = quant_ops.requantize %a, %b {multiplier = array<i32: 5>, shift = array<i32: 3>} : (!quant_ops.tensor<4x2xi32, per_channel<1>, symmetric>, f32) -> !quant_ops.tensor<4x2xi8, symmetric>
  return
}

// -----

// R4
func.func @f(%a: !quant_ops.tensor<4x2xi32, per_channel<1>, symmetric>, %b: f32) {
  // expected-error @below {{but 'shift' is missing}}
  %0 = quant_ops.requantize %a, %b {multiplier = array<i32: 5>, rounding = #quant_ops.rounding<single>} : (!quant_ops.tensor<4x2xi32, per_channel<1>, symmetric>, f32) -> !quant_ops.tensor<4x2xi8, symmetric>
  return
}

// -----

// R5
func.func @f(%a: !quant_ops.tensor<4x2xi32, per_channel<1>, symmetric>, %b: f32) {
  // expected-error @below {{the numbers of multipliers (2) and of shifts (1) must be equal}}
  %0 = quant_ops.requantize %a, %b {multiplier = array<i32: 5, 6>, shift = array<i32: 3>, rounding = #quant_ops.rounding<single>} : (!quant_ops.tensor<4x2xi32, per_channel<1>, symmetric>, f32) -> !quant_ops.tensor<4x2xi8, symmetric>
  return
}

// -----

// R5
func.func @f(%a: !quant_ops.tensor<4x2xi32, per_channel<1>, symmetric>, %b: f32) {
  // expected-error @below {{the number of multipliers (3) must be 1, or the static number of scales ('tensor<2xf32>')}}
  %0 = quant_ops.requantize %a, %b {multiplier = array<i32: 5, 6, 7>, shift = array<i32: 3, 3, 3>, rounding = #quant_ops.rounding<single>} : (!quant_ops.tensor<4x2xi32, per_channel<1>, symmetric>, f32) -> !quant_ops.tensor<4x2xi8, symmetric>
  return
}

// -----

// R5
func.func @f(%a: !quant_ops.tensor<4x?xi32, per_channel<1>, symmetric>, %b: f32) {
  // expected-error @below {{the number of multipliers (2) must be 1, or the static number of scales ('tensor<?xf32>')}}
  %0 = quant_ops.requantize %a, %b {multiplier = array<i32: 5, 6>, shift = array<i32: 3, 3>, rounding = #quant_ops.rounding<single>} : (!quant_ops.tensor<4x?xi32, per_channel<1>, symmetric>, f32) -> !quant_ops.tensor<4x?xi8, symmetric>
  return
}

// -----

// R6
func.func @f(%a: !quant_ops.tensor<4x2xi32, per_channel<1>, symmetric>, %b: f32) {
  // expected-error @below {{the multiplier (-6) must not be negative}}
  %0 = quant_ops.requantize %a, %b {multiplier = array<i32: 5, -6>, shift = array<i32: 3, 3>, rounding = #quant_ops.rounding<single>} : (!quant_ops.tensor<4x2xi32, per_channel<1>, symmetric>, f32) -> !quant_ops.tensor<4x2xi8, symmetric>
  return
}

// -----

// R6
func.func @f(%a: !quant_ops.tensor<4x2xi32, per_channel<1>, symmetric>, %b: f32) {
  // expected-error @below {{the shift (0) must be in 1..62}}
  %0 = quant_ops.requantize %a, %b {multiplier = array<i32: 5>, shift = array<i32: 0>, rounding = #quant_ops.rounding<single>} : (!quant_ops.tensor<4x2xi32, per_channel<1>, symmetric>, f32) -> !quant_ops.tensor<4x2xi8, symmetric>
  return
}

// -----

// R6
func.func @f(%a: !quant_ops.tensor<4x2xi32, per_channel<1>, symmetric>, %b: f32) {
  // expected-error @below {{the shift (63) must be in 1..62}}
  %0 = quant_ops.requantize %a, %b {multiplier = array<i32: 5>, shift = array<i32: 63>, rounding = #quant_ops.rounding<single>} : (!quant_ops.tensor<4x2xi32, per_channel<1>, symmetric>, f32) -> !quant_ops.tensor<4x2xi8, symmetric>
  return
}

// -----

// K1
func.func @f(%a: tensor<3x3xi4>) {
  // expected-error @below {{the byte count (4) must be what the unpacked shape takes (5)}}
  %0 = quant_ops.pack %a : (tensor<3x3xi4>) -> tensor<4xi8>
  return
}

// -----

// K1
func.func @f(%a: tensor<5xi8>) {
  // expected-error @below {{the byte count (5) must be what the unpacked shape takes (3)}}
  %0 = quant_ops.unpack %a : (tensor<5xi8>) -> tensor<3x3xi2>
  return
}

// -----

// K2
func.func @f(%a: tensor<5xi8>) {
  // expected-error @below {{the number of size operands (0) must equal the result's dynamic dimensions (1)}}
  %0 = quant_ops.unpack %a : (tensor<5xi8>) -> tensor<?x3xi4>
  return
}

// -----

// Spelling
func.func @f(%a: tensor<4xf32>, %b: f32) {
  // expected-error @below {{has no attribute "qmix"; did you mean "qmax"?}}
  %0 = quant_ops.quantize %a, %b {qmix = 3} : (tensor<4xf32>, f32) -> !quant_ops.tensor<4xi8, symmetric>
  return
}
