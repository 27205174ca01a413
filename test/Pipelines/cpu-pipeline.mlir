// Stock tools take the result on: it names its target, and keeps MLIR's usual
// calling convention.
// RUN: quant-opt %s --quant-ops-to-cpu-pipeline | mlir-runner -e main --entry-point-result=f32 \
// RUN:   | FileCheck %s --check-prefix=VALUE
// VALUE: 1.050000e+01

// RUN: quant-opt %s --quant-ops-to-cpu-pipeline='triple=x86_64-linux-gnu cpu=haswell features=-fma' \
// RUN:   | mlir-translate --mlir-to-llvmir | FileCheck %s
// CHECK: target triple = "x86_64-unknown-linux-gnu"
// CHECK: define { ptr, ptr, i64, [2 x i64], [2 x i64] } @product(
// CHECK: "target-cpu"="haswell" "target-features"="{{.*}}+avx2,{{.*}},-fma"

// RUN: not quant-opt %s --quant-ops-to-cpu-pipeline=cpu=abacus 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: unknown CPU 'abacus'

!codes = !quant_ops.tensor<2x2xi8, symmetric>

func.func @product(%bits: tensor<2x2xi8>) -> tensor<2x2xf32> {
  %scale = arith.constant 0.5 : f32
  %q = quant_ops.make_per_tensor %bits, %scale : (tensor<2x2xi8>, f32) -> !codes
  %y = quant_ops.matmul %q, %q : (!codes, !codes) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

func.func @main() -> f32 {
  %c1 = arith.constant 1 : index
  %bits = arith.constant dense<[[1, 2], [3, 6]]> : tensor<2x2xi8>
  %y = call @product(%bits) : (tensor<2x2xi8>) -> tensor<2x2xf32>
  %last = tensor.extract %y[%c1, %c1] : tensor<2x2xf32>
  return %last : f32
}
