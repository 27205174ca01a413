// RUN: quant-opt %s %{apply}=lower --allow-unregistered-dialect | FileCheck %s

!q = !quant_ops.tensor<2x2xi8>

// An op of the host's keeps its types, and so does what it yields.
// CHECK-LABEL: @yield
// CHECK:         shape.assuming_yield %{{.*}} : !quant_ops.tensor<2x2xi8>
// CHECK:         quant_ops.int_repr
// CHECK:         linalg.generic
func.func @yield(%q: !q, %witness: !shape.witness) -> tensor<2x2xf32> {
  %r = shape.assuming %witness -> !q { shape.assuming_yield %q : !q }
  %y = quant_ops.dequantize %r : (!q) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}
