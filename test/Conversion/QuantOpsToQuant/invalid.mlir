// RUN: not quant-opt %s --convert-quant-ops-to-quant --split-input-file 2>&1 | FileCheck %s

!f = tensor<5xf32>
!q = !quant_ops.tensor<5xi8, symmetric>
!float_zero = !quant_ops.tensor<5xi8, zero_point = f32>
!short = !quant_ops.tensor<5xi8, per_block<4>, symmetric>
!mx = !quant_ops.tensor<5xi4, per_block<5>, symmetric, scale = f8E8M0FNU>
!fp8 = !quant_ops.tensor<5xf8E5M2, symmetric>
func.func @formats(%x: !f, %unknown: f32, %flag: i1) -> (!q, !q, !float_zero, !short, !mx, !fp8, !q, !q) {
  %s = arith.constant 0.5 : f32
  %t = arith.constant 0.25 : f32
  %negative = arith.constant -0.5 : f32
  %two = arith.constant dense<0.5> : tensor<2xf32>
  %power = arith.constant dense<0.5> : tensor<1xf8E8M0FNU>
  // CHECK: :[[#@LINE+2]]:{{.*}} 'quant_ops.quantize' op cannot be expressed in the quant dialect: its parameters are known only at run time
  // CHECK: note: lower it with --convert-quant-ops-to-linalg instead, or register a GranularityHandler
  %0 = quant_ops.quantize %x, %unknown : (!f, f32) -> !q
  // CHECK: :[[#@LINE+1]]:{{.*}} its parameters are known only at run time
  %1 = quant_ops.quantize_dynamic %x : (!f) -> !q
  // CHECK: :[[#@LINE+1]]:{{.*}} its zero points are float
  %2 = quant_ops.quantize %x, %s, %s : (!f, f32, f32) -> !float_zero
  // CHECK: :[[#@LINE+1]]:{{.*}} its last block may be short
  %3 = quant_ops.quantize %x, %two : (!f, tensor<2xf32>) -> !short
  // CHECK: :[[#@LINE+1]]:{{.*}} it has an e8m0 scale on integer storage
  %4 = quant_ops.quantize %x, %power : (!f, tensor<1xf8E8M0FNU>) -> !mx
  // CHECK: :[[#@LINE+1]]:{{.*}} its storage, 'f8E5M2', is float
  %5 = quant_ops.quantize %x, %s : (!f, f32) -> !fp8
  // CHECK: :[[#@LINE+1]]:{{.*}} a scale is not positive and finite
  %6 = quant_ops.quantize %x, %negative : (!f, f32) -> !q
  // CHECK: error: {{.*}} in a call or a branch
  %a = quant_ops.quantize %x, %s : (!f, f32) -> !q
  %b = quant_ops.quantize %x, %t : (!f, f32) -> !q
  %7 = arith.select %flag, %a, %b : !q
  return %0, %1, %2, %3, %4, %5, %6, %7 : !q, !q, !float_zero, !short, !mx, !fp8, !q, !q
}

// -----

!q = !quant_ops.tensor<1x1xi8, symmetric>
// CHECK-DAG: error: 'func.func' op {{.*}} its parameters are known only at run time
// CHECK-DAG: error: 'quant_ops.matmul' op {{.*}} it is in accumulator form
func.func @argument(%q: !q) -> !quant_ops.tensor<1x1xi32, symmetric> {
  %0 = quant_ops.matmul %q, %q : (!q, !q) -> !quant_ops.tensor<1x1xi32, symmetric>
  return %0 : !quant_ops.tensor<1x1xi32, symmetric>
}

// -----

// CHECK: error: {{.*}} it has no body to give the parameters
func.func private @declared(!quant_ops.tensor<1xi8>)

// -----

func.func @reciprocal(%x: tensor<1xf32>) -> !quant_ops.tensor<1xi8, symmetric> {
  %s = arith.constant 0.1 : f32
  // CHECK: error: {{.*}} qcast divides in float, so it rounds differently
  %0 = quant_ops.quantize %x, %s {reciprocal} : (tensor<1xf32>, f32) -> !quant_ops.tensor<1xi8, symmetric>
  return %0 : !quant_ops.tensor<1xi8, symmetric>
}

// -----

!tensor = !quant_ops.tensor<2xi8>
!channels = !quant_ops.tensor<2xui8, per_channel<0>>
!blocks = !quant_ops.tensor<2xi4, per_block<1>>
func.func @zero_points(%x: tensor<2xf32>) -> (!tensor, !channels, !blocks) {
  %s = arith.constant 0.5 : f32
  %z = arith.constant 128 : i32
  %scales = arith.constant dense<0.5> : tensor<2xf32>
  %zeros = arith.constant dense<[8, -1]> : tensor<2xi32>
  // CHECK: :[[#@LINE+1]]:{{.*}} its zero point 128 is outside the storage range, -128 to 127
  %0 = quant_ops.quantize %x, %s, %z : (tensor<2xf32>, f32, i32) -> !tensor
  // CHECK: :[[#@LINE+1]]:{{.*}} its zero point -1 is outside the storage range, 0 to 255
  %1 = quant_ops.quantize %x, %scales, %zeros : (tensor<2xf32>, tensor<2xf32>, tensor<2xi32>) -> !channels
  // CHECK: :[[#@LINE+1]]:{{.*}} its zero point 8 is outside the storage range, -8 to 7
  %2 = quant_ops.quantize %x, %scales, %zeros : (tensor<2xf32>, tensor<2xf32>, tensor<2xi32>) -> !blocks
  return %0, %1, %2 : !tensor, !channels, !blocks
}

// -----

// CHECK: error: {{.*}} parameters cannot be followed through a value of type '(!quant_ops.tensor<1xi8>) -> ()'
func.func @function_value(%f: (!quant_ops.tensor<1xi8>) -> ()) {
  return
}

// CHECK: error: {{.*}} it has no return to give the parameters
func.func @endless() -> !quant_ops.tensor<1xi8> {
  cf.br ^loop
^loop:
  cf.br ^loop
}

// -----

!offset = !quant_ops.tensor<5xui4, offset = f32>
!table = !quant_ops.tensor<5xui1, symmetric, table = dense<[-1, 1]> : tensor<2xi8>>
func.func @offsets_and_tables(%x: tensor<5xf32>) -> (!offset, !table) {
  %s = arith.constant 0.5 : f32
  // CHECK: :[[#@LINE+1]]:{{.*}} cannot be expressed in the quant dialect: it has an offset
  %0 = quant_ops.quantize %x, %s, %s : (tensor<5xf32>, f32, f32) -> !offset
  // CHECK: :[[#@LINE+1]]:{{.*}} cannot be expressed in the quant dialect: its codes select the entries of a table
  %1 = quant_ops.quantize %x, %s : (tensor<5xf32>, f32) -> !table
  return %0, %1 : !offset, !table
}
