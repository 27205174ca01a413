// RUN: quant-opt %s --quant-ops-integer-only -o %t
// RUN: FileCheck %s --check-prefix=WIDTH < %t
// RUN: quant-run %t --backend=loops | FileCheck %s
// RUN: quant-run %t --backend=cpu | FileCheck %s

!i = tensor<4xi8>
!f = tensor<4xf32>
!q = !quant_ops.tensor<4xi8, symmetric>

// WIDTH-LABEL: @close
//   WIDTH-NOT: tensor<4xi64>
//       WIDTH: return
func.func private @close(%a: !i, %b: !i) -> !i {
  %large = arith.constant 16.0 : f32
  %one = arith.constant 1.0 : f32
  %p = quant_ops.make_per_tensor %a, %large : (!i, f32) -> !q
  %q = quant_ops.make_per_tensor %b, %one : (!i, f32) -> !q
  %x = quant_ops.dequantize %p : (!q) -> !f
  %y = quant_ops.dequantize %q : (!q) -> !f
  %sum = arith.addf %x, %y : !f
  %r = quant_ops.quantize %sum, %one : (!f, f32) -> !q
  %codes = quant_ops.int_repr %r : (!q) -> !i
  return %codes : !i
}

// The large operand saturates the sum or is 0, and cancels in the difference.
// WIDTH-LABEL: @far_apart
//       WIDTH: tensor<4xi64>
func.func private @far_apart(%a: !i, %b: !i) -> (!i, !i, !f) {
  %large = arith.constant 1.0e10 : f32
  %one = arith.constant 1.0 : f32
  %p = quant_ops.make_per_tensor %a, %large : (!i, f32) -> !q
  %q = quant_ops.make_per_tensor %b, %one : (!i, f32) -> !q
  %x = quant_ops.dequantize %p : (!q) -> !f
  %y = quant_ops.dequantize %q : (!q) -> !f
  %sum = arith.addf %x, %y : !f
  %difference = arith.subf %sum, %x : !f
  %r = quant_ops.quantize %sum, %one : (!f, f32) -> !q
  %s = quant_ops.quantize %difference, %one : (!f, f32) -> !q
  %0 = quant_ops.int_repr %r : (!q) -> !i
  %1 = quant_ops.int_repr %s : (!q) -> !i
  return %0, %1, %sum : !i, !i, !f
}

// A bound that no value reaches does not set the scale.
// WIDTH-LABEL: @distant_bound
//   WIDTH-NOT: tensor<4xi64>
//       WIDTH: return
func.func private @distant_bound(%a: !i, %b: !i) -> !i {
  %one = arith.constant 1.0 : f32
  %lowest = arith.constant -3.0e38 : f32
  %p = quant_ops.make_per_tensor %a, %one : (!i, f32) -> !q
  %q = quant_ops.make_per_tensor %b, %one : (!i, f32) -> !q
  %x = quant_ops.dequantize %p : (!q) -> !f
  %y = quant_ops.dequantize %q : (!q) -> !f
  %empty = tensor.empty() : !f
  %z = linalg.map ins(%x, %y : !f, !f) outs(%empty : !f) (%u: f32, %v: f32, %out: f32) {
    %sum = arith.addf %u, %v : f32
    %bounded = arith.maximumf %sum, %lowest : f32
    linalg.yield %bounded : f32
  }
  %r = quant_ops.quantize %z, %one : (!f, f32) -> !q
  %codes = quant_ops.int_repr %r : (!q) -> !i
  return %codes : !i
}

// 32 bits are enough for the coarse codes, and would lose the small operand of the float result.
func.func private @float_user(%a: !i, %b: !i) -> (!i, !f) {
  %large = arith.constant 1.0e10 : f32
  %one = arith.constant 1.0 : f32
  %p = quant_ops.make_per_tensor %a, %large : (!i, f32) -> !q
  %q = quant_ops.make_per_tensor %b, %one : (!i, f32) -> !q
  %x = quant_ops.dequantize %p : (!q) -> !f
  %y = quant_ops.dequantize %q : (!q) -> !f
  %sum = arith.addf %x, %y : !f
  %r = quant_ops.quantize %sum, %large : (!f, f32) -> !q
  %codes = quant_ops.int_repr %r : (!q) -> !i
  return %codes, %sum : !i, !f
}

// CHECK: [3, -77, 21, -25]
// CHECK: [3, -77, 127, -128]
// CHECK: [3, -77, 5, 7]
// CHECK: [3, -77, 1e+10, -2e+10]
// CHECK: [3, -77, 6, 5]
// CHECK: [0, 0, 1, -2]
// CHECK: [3, -77, 1e+10, -2e+10]
func.func @main() -> (!i, !i, !i, !f, !i, !i, !f) {
  %a = arith.constant dense<[0, 0, 1, -2]> : !i
  %b = arith.constant dense<[3, -77, 5, 7]> : !i
  %0 = call @close(%a, %b) : (!i, !i) -> !i
  %1:3 = call @far_apart(%a, %b) : (!i, !i) -> (!i, !i, !f)
  %2 = call @distant_bound(%a, %b) : (!i, !i) -> !i
  %3:2 = call @float_user(%a, %b) : (!i, !i) -> (!i, !f)
  return %0, %1#0, %1#1, %1#2, %2, %3#0, %3#1 : !i, !i, !i, !f, !i, !i, !f
}
