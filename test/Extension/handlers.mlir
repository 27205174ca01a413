// RUN: quant-opt --load-dialect-plugin=%libdir/ExamplePlugin.so %s --convert-quant-ops-to-linalg | FileCheck %s
// RUN: quant-opt --load-dialect-plugin=%libdir/ExamplePlugin.so %s --quant-ops-to-linalg-pipeline | FileCheck %s

// Handlers belong to a context, which takes one for each granularity.
// RUN: echo | not quant-opt --load-dialect-plugin=%libdir/ExamplePlugin.so --load-pass-plugin=%libdir/ExamplePlugin.so \
// RUN:   --pass-pipeline='builtin.module(test-register-handler)' 2>&1 | FileCheck %s --check-prefix=TWICE
// TWICE: registered
// TWICE: error: the granularity 'quant_ops.per_channel' already has a handler in this context, and may have only one
// TWICE: refused

func.func private @runtime_quantize(tensor<2x2xf32>, tensor<2xf32>) -> tensor<2x2xi16>
func.func private @runtime_quantize_dynamic(tensor<2x2xf32>) -> (tensor<2x2xi16>, tensor<2xf32>)
func.func private @runtime_dequantize(tensor<2x2xi16>, tensor<2xf32>) -> tensor<2x2xf32>

!own = !quant_ops.tensor<2x2xi16, #example.codebook<2>, symmetric>
!built_in = !quant_ops.tensor<2x2xi16, per_channel<0>, symmetric>
!declined = !quant_ops.tensor<2x2xi8, per_channel<0>, symmetric>

// CHECK-LABEL: @own_granularity
// CHECK: %[[PARTS:.*]]:2 = call @runtime_quantize_dynamic(%arg0)
// CHECK: %[[REAL:.*]] = call @runtime_dequantize(%[[PARTS]]#0, %[[PARTS]]#1)
// CHECK: linalg.generic {{.*}} ins(%arg0, %[[REAL]] :
func.func @own_granularity(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %q = quant_ops.quantize_dynamic %x : (tensor<2x2xf32>) -> !own
  %0 = quant_ops.matmul %x, %q : (tensor<2x2xf32>, !own) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CHECK-LABEL: @built_in_granularity
// CHECK-NEXT: %[[CODES:.*]] = call @runtime_quantize(%arg0, %arg1)
// CHECK-NEXT: %[[REAL:.*]] = call @runtime_dequantize(%[[CODES]], %arg1)
// CHECK-NEXT: return %[[REAL]]
func.func @built_in_granularity(%x: tensor<2x2xf32>, %s: tensor<2xf32>) -> tensor<2x2xf32> {
  %q = quant_ops.quantize %x, %s : (tensor<2x2xf32>, tensor<2xf32>) -> !built_in
  %0 = quant_ops.dequantize %q : (!built_in) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CHECK-LABEL: @declined
// CHECK-NOT: call
// CHECK: math.roundeven
func.func @declined(%x: tensor<2x2xf32>, %s: tensor<2xf32>) -> !declined {
  %q = quant_ops.quantize %x, %s : (tensor<2x2xf32>, tensor<2xf32>) -> !declined
  return %q : !declined
}
