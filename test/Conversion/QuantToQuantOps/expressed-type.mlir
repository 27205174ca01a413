// A scale has the expressed type, so the values are those of upstream's own lowering.
// RUN: quant-opt %s --convert-quant-to-quant-ops -o %t.ours
// RUN: quant-opt %s --lower-quant-ops --strip-func-quant-types --canonicalize -o %t.upstream
// RUN: quant-run %t.ours --backend=loops | FileCheck %s
// RUN: quant-run %t.upstream --backend=loops | FileCheck %s

!tensor = !quant.uniform<i8:bf16, 0.1>
!axis = !quant.uniform<i8:f16:0, {0.1, 0.9}>
!blocks = !quant.uniform<i8:bf16:{0:1}, {0.1, 0.3}>

// CHECK: [0.90234375, 1.3046875]
// CHECK: [0.89990234, 11.6953125]
// CHECK: [0.90234375, 3.90625]
func.func @main() -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %bits = arith.constant dense<[9, 13]> : tensor<2xi8>
  %p = quant.scast %bits : tensor<2xi8> to tensor<2x!tensor>
  %q = quant.scast %bits : tensor<2xi8> to tensor<2x!axis>
  %r = quant.scast %bits : tensor<2xi8> to tensor<2x!blocks>
  %x = quant.dcast %p : tensor<2x!tensor> to tensor<2xbf16>
  %y = quant.dcast %q : tensor<2x!axis> to tensor<2xf16>
  %z = quant.dcast %r : tensor<2x!blocks> to tensor<2xbf16>
  %0 = arith.extf %x : tensor<2xbf16> to tensor<2xf32>
  %1 = arith.extf %y : tensor<2xf16> to tensor<2xf32>
  %2 = arith.extf %z : tensor<2xbf16> to tensor<2xf32>
  return %0, %1, %2 : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}
