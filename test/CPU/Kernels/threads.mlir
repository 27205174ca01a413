// RUN: quant-opt %s --quant-ops-cpu-select-kernels='target=avx512-vnni threads=2' | FileCheck %s

!x = !quant_ops.tensor<96x1024xui8, symmetric>

// CHECK-LABEL: @even_columns
// CHECK: kernel gemm {{.*}} task(48, 256)
func.func @even_columns(%x: !x, %w: !quant_ops.tensor<1024x512xi8, symmetric>) -> tensor<96x512xf32> {
  %0 = quant_ops.matmul %x, %w : (!x, !quant_ops.tensor<1024x512xi8, symmetric>) -> tensor<96x512xf32>
  return %0 : tensor<96x512xf32>
}

// Five chunks of columns would leave one thread idle for a third of the time.
// CHECK-LABEL: @uneven_columns
// CHECK: kernel gemm {{.*}} task(48, 320)
func.func @uneven_columns(%x: !x, %w: !quant_ops.tensor<1024x320xi8, symmetric>) -> tensor<96x320xf32> {
  %0 = quant_ops.matmul %x, %w : (!x, !quant_ops.tensor<1024x320xi8, symmetric>) -> tensor<96x320xf32>
  return %0 : tensor<96x320xf32>
}

!column = !quant_ops.tensor<2048x4xui8, symmetric>
!row = !quant_ops.tensor<4x64xi8, symmetric>

// There are few products, but many results. Each worker has its own scratch.
// CHECK-LABEL: @shallow
// CHECK: scratch{{.*}}2x{{[0-9]+}}x64xi32
func.func @shallow(%x: !column, %w: !row) -> tensor<2048x64xf32> {
  %0 = quant_ops.matmul %x, %w : (!column, !row) -> tensor<2048x64xf32>
  return %0 : tensor<2048x64xf32>
}
