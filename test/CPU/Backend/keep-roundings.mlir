// RUN: %{save} %t "float32([0.5, 1, 3])"
// RUN: quant-run %s --input=%t0.npy | FileCheck %s
// RUN: quant-opt %s --quant-ops-cpu-keep-roundings | FileCheck %s --check-prefix=IR

// From 256 on, bf16 values are 2 apart. Fusion puts all these ops in one loop.
// CHECK: [0, 0, 4]
func.func @main(%a: tensor<3xf32>) -> tensor<3xf32> {
  %x = arith.truncf %a : tensor<3xf32> to tensor<3xbf16>
  %large = arith.constant dense<256.0> : tensor<3xbf16>
  %sum = arith.addf %x, %large : tensor<3xbf16>
  %difference = arith.subf %sum, %large : tensor<3xbf16>
  %y = arith.extf %difference : tensor<3xbf16> to tensor<3xf32>
  return %y : tensor<3xf32>
}

// IR-LABEL: @flags(
// IR-NEXT: arith.truncf %arg0 : f32 to bf16
// IR-NEXT: arith.extf %{{.*}} fastmath<contract> : bf16 to f32
func.func @flags(%a: f32) -> f32 {
  %0 = arith.truncf %a fastmath<contract> : f32 to bf16
  %1 = arith.extf %0 fastmath<contract> : bf16 to f32
  return %1 : f32
}
