// A handle to a product follows it into the accumulator form.
// RUN: quant-opt %s --transform-interpreter --verify-diagnostics | FileCheck %s

!q = !quant_ops.tensor<4x4xi8, symmetric>

// CHECK: quant_ops.matmul {{.*}} {host.found} {{.*}} -> !quant_ops.tensor<4x4xi32, symmetric>
func.func @product(%codes: tensor<4x4xi8>) -> tensor<4x4xf32> {
  %s = arith.constant 0.5 : f32
  %x = quant_ops.make_per_tensor %codes, %s : (tensor<4x4xi8>, f32) -> !q
  %y = quant_ops.matmul %x, %x : (!q, !q) -> tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %product = transform.structured.match ops{["quant_ops.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %function = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %function { transform.apply_patterns.quant_ops.fuse_qdq } : !transform.any_op
    transform.annotate %product "host.found" : !transform.any_op
    transform.yield
  }
}
