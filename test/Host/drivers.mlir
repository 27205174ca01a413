// The rewrite patterns of all families together, under upstream's drivers.
// RUN: %{host-opt} %s --pass-pipeline='builtin.module(func.func(test-apply-patterns))' | FileCheck %s --check-prefixes=CHECK,GREEDY
// RUN: %{host-opt} %s --pass-pipeline='builtin.module(test-apply-patterns{walk})' | FileCheck %s
// RUN: %{host-opt} %s --pass-pipeline='builtin.module(test-apply-patterns{explain})' -o /dev/null 2>&1 | FileCheck %s --check-prefix=WHY

!x = !quant_ops.tensor<4x2xi8, symmetric>
!w = !quant_ops.tensor<4x3xi8, symmetric>

// CHECK-LABEL: @layer
// CHECK:       %[[T:.*]] = linalg.transpose ins(%{{.*}} : tensor<4x2xi8>)
// CHECK:       quant_ops.matmul {{.*}} : (!quant_ops.tensor<2x4xi8, symmetric>, !quant_ops.tensor<4x3xi8, symmetric>)
// GREEDY-SAME:   -> !quant_ops.tensor<2x3xi32, symmetric>
// GREEDY-NEXT: quant_ops.requantize
func.func @layer(%xc: tensor<4x2xi8>, %wc: tensor<4x3xi8>) -> !quant_ops.tensor<2x3xi8, symmetric> {
  %s = arith.constant 0.5 : f32
  %xq = quant_ops.make_per_tensor %xc, %s : (tensor<4x2xi8>, f32) -> !x
  %wq = quant_ops.make_per_tensor %wc, %s : (tensor<4x3xi8>, f32) -> !w
  %x = quant_ops.dequantize %xq : (!x) -> tensor<4x2xf32>
  %w = quant_ops.dequantize %wq : (!w) -> tensor<4x3xf32>
  %e = tensor.empty() : tensor<2x4xf32>
  %t = linalg.transpose ins(%x : tensor<4x2xf32>) outs(%e : tensor<2x4xf32>) permutation = [1, 0]
  %y = quant_ops.matmul %t, %w : (tensor<2x4xf32>, tensor<4x3xf32>) -> tensor<2x3xf32>
  %q = quant_ops.quantize %y, %s : (tensor<2x3xf32>, f32) -> !quant_ops.tensor<2x3xi8, symmetric>
  return %q : !quant_ops.tensor<2x3xi8, symmetric>
}

// CHECK-LABEL: @left_alone
// CHECK:       quant_ops.matmul %arg0, %arg1
// CHECK:       tensor.concat {{.*}} -> tensor<8x3xf32>
// CHECK:       linalg.matmul
func.func @left_alone(%x: tensor<2x4xf32>, %w: !w, %v: !w, %f: tensor<4x3xf32>, %sum: tensor<2x3xf32>)
    -> (tensor<2x3xf32>, tensor<8x3xf32>, tensor<2x3xf32>) {
  // WHY-DAG: :[[@LINE+1]]:8): the input is float: it is not quantized
  %y = quant_ops.matmul %x, %w : (tensor<2x4xf32>, !w) -> tensor<2x3xf32>
  %a = quant_ops.dequantize %w : (!w) -> tensor<4x3xf32>
  %b = quant_ops.dequantize %v : (!w) -> tensor<4x3xf32>
  // WHY-DAG: :[[@LINE+1]]:8): its inputs have different parameters
  %c = tensor.concat dim(0) %a, %b : (tensor<4x3xf32>, tensor<4x3xf32>) -> tensor<8x3xf32>
  // WHY-DAG: :[[@LINE+1]]:8): {{.*}}dequantized
  %m = linalg.matmul ins(%x, %f : tensor<2x4xf32>, tensor<4x3xf32>) outs(%sum : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %y, %c, %m : tensor<2x3xf32>, tensor<8x3xf32>, tensor<2x3xf32>
}
