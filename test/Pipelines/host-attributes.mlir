// A host's attributes reach the op that does the work of the one that had them.
// RUN: quant-opt %s --quant-ops-to-linalg-pipeline=raise | FileCheck %s
// RUN: quant-opt %s --convert-linalg-to-quant-ops --quant-ops-fuse-qdq | FileCheck %s --check-prefix=FUSED

!x = !quant_ops.tensor<2x4xi8, symmetric>
!w = !quant_ops.tensor<4x3xi8, symmetric>
!y = !quant_ops.tensor<2x3xi8, symmetric>

// CHECK-LABEL: @layer
// CHECK:         linalg.generic {{.*}} {host.id = "input"}
// CHECK:         linalg.generic {{.*}}"reduction"{{.*}} {host.tile = [8, 8]}
// CHECK:         linalg.generic {{.*}} {host.id = "output"}
// CHECK:         tensor.collapse_shape {{.*}} {host.id = "flat"} : tensor<2x3xi8>
// CHECK:         linalg.generic {{.*}} {host.id = "real"}
// FUSED:         quant_ops.matmul {{.*}} {host.tile = [8, 8]} {{.*}} -> !quant_ops.tensor<2x3xi32, symmetric>
// FUSED:         quant_ops.requantize {{.*}} {host.id = "output"}
func.func @layer(%real: tensor<2x4xf32>, %codes: tensor<4x3xi8>) -> (tensor<6xf32>, tensor<2x3xf32>) {
  %s = arith.constant 0.5 : f32
  %zero = arith.constant dense<0.0> : tensor<2x3xf32>
  %xq = quant_ops.quantize %real, %s {host.id = "input"} : (tensor<2x4xf32>, f32) -> !x
  %wq = quant_ops.make_per_tensor %codes, %s : (tensor<4x3xi8>, f32) -> !w
  %x = quant_ops.dequantize %xq : (!x) -> tensor<2x4xf32>
  %w = quant_ops.dequantize %wq : (!w) -> tensor<4x3xf32>
  %y = linalg.matmul {host.tile = [8, 8]} ins(%x, %w : tensor<2x4xf32>, tensor<4x3xf32>) outs(%zero : tensor<2x3xf32>) -> tensor<2x3xf32>
  %yq = quant_ops.quantize %y, %s {host.id = "output"} : (tensor<2x3xf32>, f32) -> !y
  %z = quant_ops.dequantize %yq : (!y) -> tensor<2x3xf32>
  %flat = tensor.collapse_shape %z [[0, 1]] {host.id = "flat"} : tensor<2x3xf32> into tensor<6xf32>
  %again = quant_ops.dequantize %yq {host.id = "real"} : (!y) -> tensor<2x3xf32>
  return %flat, %again : tensor<6xf32>, tensor<2x3xf32>
}

// CHECK-LABEL: @others
// CHECK:         linalg.generic {{.*}}"reduction"{{.*}} {host.id = "conv"}
// CHECK:         linalg.generic {{.*}} {host.id = "unpack"}
// CHECK:         linalg.generic {{.*}} {host.id = "pack"}
// CHECK:         call @declared({{.*}}) {host.id = "call"}
func.func @others(%x: !quant_ops.tensor<1x4x5xui8>, %w: !quant_ops.tensor<6x2x3xi8, symmetric>, %bytes: tensor<2xi8>, %n: tensor<4xi4>, %q: !x)
    -> (tensor<1x6x3xf32>, tensor<4xi4>, tensor<2xi8>) {
  %y = quant_ops.conv %x, %w {groups = 2, host.id = "conv"} : (!quant_ops.tensor<1x4x5xui8>, !quant_ops.tensor<6x2x3xi8, symmetric>) -> tensor<1x6x3xf32>
  %unpacked = quant_ops.unpack %bytes {host.id = "unpack"} : (tensor<2xi8>) -> tensor<4xi4>
  %packed = quant_ops.pack %n {host.id = "pack"} : (tensor<4xi4>) -> tensor<2xi8>
  call @declared(%q) {host.id = "call"} : (!x) -> ()
  return %y, %unpacked, %packed : tensor<1x6x3xf32>, tensor<4xi4>, tensor<2xi8>
}
func.func private @declared(!x)
