// RUN: quant-opt %s --convert-quant-to-quant-ops --allow-unregistered-dialect --split-input-file --verify-diagnostics | FileCheck %s

!narrow = !quant.uniform<i8<-127:127>:f32, 0.5>
!axis = !quant.uniform<u8:f16:1, {0.5:128, 0.25:200}>
!blocks = !quant.uniform<u4:f32:{0:1, 1:2}, {{0.5:8, 1.0:15}, {2.0:0, 4.0:1}}>

// CHECK: func.func private @declared(tensor<?x2xi8>) -> tensor<2x4xi4>
func.func private @declared(tensor<?x2x!axis>) -> tensor<2x4x!blocks>

// CHECK-LABEL: @signature(%arg0: tensor<?x2xf16>) -> (tensor<?x2xi8>, tensor<2x4xf32>)
//       CHECK: arith.constant dense<[128, 200]> : tensor<2xi32>
//       CHECK: quant_ops.quantize {{.*}} -> !quant_ops.tensor<?x2xui8, per_channel<1>>
//       CHECK: arith.constant dense<{{\[\[}}8, 15], [0, 1]]> : tensor<2x2xi32>
//       CHECK: quant_ops.dequantize {{.*}} (!quant_ops.tensor<2x4xui4, per_block<1, 2>>)
func.func @signature(%x: tensor<?x2xf16>) -> (tensor<?x2x!axis>, tensor<2x4xf32>) {
  %q = quant.qcast %x : tensor<?x2xf16> to tensor<?x2x!axis>
  %r = call @declared(%q) : (tensor<?x2x!axis>) -> tensor<2x4x!blocks>
  %y = quant.dcast %r : tensor<2x4x!blocks> to tensor<2x4xf32>
  return %q, %y : tensor<?x2x!axis>, tensor<2x4xf32>
}

// CHECK-LABEL: @scalar_in_a_branch
//       CHECK: quant_ops.quantize {{.*}} {qmin = -127 : i64} {{.*}} -> !quant_ops.tensor<i8, symmetric>
//       CHECK: ^bb1(%[[CODE:[0-9]+]]: i8)
//  CHECK-NEXT: return %[[CODE]]
func.func @scalar_in_a_branch(%x: f32) -> i8 {
  %q = quant.qcast %x : f32 to !narrow
  cf.br ^next(%q : !narrow)
^next(%r: !narrow):
  %bits = quant.scast %r : !narrow to i8
  return %bits : i8
}

// CHECK-LABEL: @other_dialects_keep_their_types
//       CHECK: %[[IN:.*]] = quant.scast %arg0
//       CHECK: %[[OUT:.*]] = "other.negate"(%[[IN]])
//       CHECK: quant.scast %[[OUT]]
func.func @other_dialects_keep_their_types(%q: tensor<4x!narrow>) -> tensor<4x!narrow> {
  %r = "other.negate"(%q) : (tensor<4x!narrow>) -> tensor<4x!narrow>
  return %r : tensor<4x!narrow>
}

// -----

func.func @unranked(%x: tensor<*xf32>) {
  // expected-error @+1 {{it needs a rank and an expressed type of f32, f16 or bf16}}
  %q = quant.qcast %x : tensor<*xf32> to tensor<*x!quant.uniform<i8:f32, 0.5>>
  return
}

// -----

func.func @odd_width(%x: tensor<4xf32>) {
  // expected-error @+1 {{cannot be converted to quant_ops}}
  %q = quant.qcast %x : tensor<4xf32> to tensor<4x!quant.uniform<i9:f32, 0.5>>
  return
}

// -----

!q = !quant.uniform<i8:f32, 0.5>
!f = (tensor<2x!q>) -> tensor<2x!q>

// CHECK: @apply((tensor<2xi8>) -> tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>
func.func private @apply(!f, tensor<2x!q>) -> tensor<2x!q>

// CHECK-LABEL: @function_values_and_constants
//       CHECK: arith.constant dense_resource<codes> : tensor<2xi8>
//       CHECK: call_indirect {{.*}} : ((tensor<2xi8>) -> tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>
func.func @function_values_and_constants(%f: !f) -> tensor<2x!q> {
  %x = arith.constant dense_resource<codes> : tensor<2x!q>
  %apply = func.constant @apply : (!f, tensor<2x!q>) -> tensor<2x!q>
  %y = func.call_indirect %apply(%f, %x) : (!f, tensor<2x!q>) -> tensor<2x!q>
  return %y : tensor<2x!q>
}

// CHECK-LABEL: @branch_in_another_dialect
//       CHECK: ^bb1(%{{.*}}: i8)
func.func @branch_in_another_dialect(%x: !q) {
  "other.region"() ({
    cf.br ^next(%x : !q)
  ^next(%y: !q):
    "other.end"(%y) : (!q) -> ()
  }) : () -> ()
  return
}

{-# dialect_resources: { builtin: { codes: "0x010000000102" } } #-}

// -----

func.func @function_in_another_dialect(%f: (!quant.uniform<i8:f32, 0.5>) -> ()) {
  // expected-error @+1 {{it keeps its quantized types, and there is no cast for '(!quant.uniform<i8:f32, 5.000000e-01>) -> ()'}}
  "other.call"(%f) : ((!quant.uniform<i8:f32, 0.5>) -> ()) -> ()
  return
}
