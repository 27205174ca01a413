// RUN: quant-opt %s --convert-quant-ops-to-linalg | FileCheck %s --implicit-check-not=quant_ops
// RUN: %{save} %t "int32(0)" "int32(1)" "int32(2)"
// RUN: quant-run %s --input=%t0.npy --backend=loops | FileCheck %s --check-prefix=FIRST
// RUN: quant-run %s --input=%t1.npy --backend=loops | FileCheck %s --check-prefix=SECOND
// RUN: quant-run %s --input=%t0.npy | FileCheck %s --check-prefix=FIRST
// RUN: quant-run %s --input=%t1.npy | FileCheck %s --check-prefix=SECOND
// RUN: quant-run %s --input=%t2.npy | FileCheck %s --check-prefix=FIRST

// (7 - 1) * 0.5 and (9 - 4) * 8; any mix of their parts gives another value.
// FIRST-COUNT-6: [3{{(.0)?}}]
// SECOND-COUNT-6: [40{{(.0)?}}]
!q = !quant_ops.tensor<1xi8>

// CHECK-LABEL: @choose(
// CHECK-SAME: tensor<1xi8> {test.first}, %{{[^:]*}}: f32, %{{[^:]*}}: i32, %{{[^:]*}}: tensor<1xi8>, %{{[^:]*}}: f32, %{{[^:]*}}: i32, %{{[^:]*}}: i32 {test.flag})
// CHECK-SAME: -> (tensor<1xi8> {test.result}, f32, i32)
func.func private @choose(%a: !q {test.first}, %b: !q, %flag: i32 {test.flag}) -> (!q {test.result}) {
  cf.switch %flag : i32, [default: ^done(%a : !q), 0: ^pair(%b, %a : !q, !q), 1: ^pair(%a, %b : !q, !q)]
^pair(%unused: !q, %second: !q):
  %zero = arith.constant 0 : i32
  %is_zero = arith.cmpi eq, %flag, %zero : i32
  cf.cond_br %is_zero, ^done(%second : !q), ^last
^last:
  cf.br ^done(%second : !q)
^done(%result: !q):
  return %result : !q
}

func.func private @make(%code: i8, %s: f32, %z: i32) -> !q {
  %bits = tensor.from_elements %code : tensor<1xi8>
  %q = quant_ops.make_per_tensor %bits, %s, %z : (tensor<1xi8>, f32, i32) -> !q
  return %q : !q
}

func.func @main(%flag: i32) -> (tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) {
  %seven = arith.constant 7 : i8
  %nine = arith.constant 9 : i8
  %half = arith.constant 0.5 : f32
  %eight = arith.constant 8.0 : f32
  %one = arith.constant 1 : i32
  %four = arith.constant 4 : i32
  %a = call @make(%seven, %half, %one) : (i8, f32, i32) -> !q
  %b = call @make(%nine, %eight, %four) : (i8, f32, i32) -> !q
  %second = arith.cmpi eq, %flag, %one : i32
  %count = arith.index_cast %flag : i32 to index

  %branched = call @choose(%a, %b, %flag) : (!q, !q, i32) -> !q
  %selected = scf.execute_region -> !q {
    %chosen = arith.select %second, %b, %a : !q
    scf.yield %chosen : !q
  }
  %if = scf.if %second -> !q {
    scf.yield %b : !q
  } else {
    scf.yield %a : !q
  }
  %switched = scf.index_switch %count -> !q
  case 1 {
    scf.yield %b : !q
  }
  default {
    scf.yield %a : !q
  }
  %while:3 = scf.while (%x = %a, %y = %b, %i = %flag) : (!q, !q, i32) -> (!q, !q, i32) {
    %more = arith.cmpi sge, %i, %one : i32
    scf.condition(%more) %x, %y, %i : !q, !q, i32
  } do {
  ^bb0(%x: !q, %y: !q, %i: i32):
    %next = arith.subi %i, %one : i32
    scf.yield %y, %x, %next : !q, !q, i32
  }
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %for:2 = scf.for %i = %c0 to %count step %c1 iter_args(%x = %a, %y = %b) -> (!q, !q) {
    scf.yield %y, %x : !q, !q
  }

  %0 = quant_ops.dequantize %branched : (!q) -> tensor<1xf32>
  %1 = quant_ops.dequantize %selected : (!q) -> tensor<1xf32>
  %2 = quant_ops.dequantize %if : (!q) -> tensor<1xf32>
  %3 = quant_ops.dequantize %switched : (!q) -> tensor<1xf32>
  %4 = quant_ops.dequantize %while#0 : (!q) -> tensor<1xf32>
  %5 = quant_ops.dequantize %for#0 : (!q) -> tensor<1xf32>
  return %0, %1, %2, %3, %4, %5 : tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>
}

// CHECK-LABEL: @other_carriers
// CHECK: ub.poison : tensor<1xi8>
// CHECK: affine.for {{.*}} -> (tensor<1xi8>, f32, i32)
// CHECK: call_indirect %{{.*}} : (i8, f32, i32) -> (tensor<1xi8>, f32, i32)
func.func private @other_carriers(%n: index, %code: i8, %s: f32, %z: i32) -> !q {
  %none = ub.poison : !q
  %make = func.constant @make : (i8, f32, i32) -> !q
  %0 = affine.for %i = 0 to %n iter_args(%q = %none) -> !q {
    %next = func.call_indirect %make(%code, %s, %z) : (i8, f32, i32) -> !q
    affine.yield %next : !q
  }
  return %0 : !q
}
