// RUN: quant-opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics \
// RUN:   --convert-composites-to-quant-ops='quantize-names=acme.q dequantize-names=acme.dq' | FileCheck %s

// CHECK-NOT: @inc.quantize_fp8_12
func.func private @inc.quantize_fp8_12(tensor<2x3xbf16>, tensor<bf16>) -> tensor<2x3xf8E4M3>
func.func private @inc.quantizer(tensor<2x3xbf16>, tensor<bf16>) -> tensor<2x3xf8E4M3>

// CHECK-LABEL: @calls
//       CHECK: quant_ops.quantize {{.*}} -> !quant_ops.tensor<2x3xf8E4M3, symmetric>
//       CHECK: call @inc.quantizer
func.func @calls(%x: tensor<2x3xbf16>, %s: tensor<bf16>) -> (tensor<2x3xf8E4M3>, tensor<2x3xf8E4M3>) {
  %0 = call @inc.quantize_fp8_12(%x, %s) : (tensor<2x3xbf16>, tensor<bf16>) -> tensor<2x3xf8E4M3>
  %1 = call @inc.quantizer(%x, %s) : (tensor<2x3xbf16>, tensor<bf16>) -> tensor<2x3xf8E4M3>
  return %0, %1 : tensor<2x3xf8E4M3>, tensor<2x3xf8E4M3>
}

// The name decides, and not the decomposition.
// CHECK-LABEL: @names_and_axes
//       CHECK: quant_ops.quantize {{.*}} -> !quant_ops.tensor<?x3x4xui8, per_channel<0>>
//       CHECK: quant_ops.dequantize {{.*}} (!quant_ops.tensor<?x3x4xui8, per_block<1, *, 1>>)
//       CHECK: name = "other"
func.func @names_and_axes(%x: tensor<?x3x4xf32>, %s: tensor<?x1x1xf32>, %t: tensor<?x1x4xf32>, %z: tensor<1xi32>) -> tensor<?x3x4xf32> {
  %0 = "stablehlo.composite"(%x, %s, %z) <{decomposition = @a, name = "acme.q"}>
      : (tensor<?x3x4xf32>, tensor<?x1x1xf32>, tensor<1xi32>) -> tensor<?x3x4xui8>
  %1 = "stablehlo.composite"(%0, %t, %z) <{decomposition = @b, name = "inc.dequantize_asymmetric"}>
      : (tensor<?x3x4xui8>, tensor<?x1x4xf32>, tensor<1xi32>) -> tensor<?x3x4xf32>
  %2 = "stablehlo.composite"(%1, %s) <{decomposition = @inc.quantize, name = "other"}>
      : (tensor<?x3x4xf32>, tensor<?x1x1xf32>) -> tensor<?x3x4xf32>
  return %2 : tensor<?x3x4xf32>
}

// -----

func.func @invalid(%x: tensor<2x3xf32>, %s: tensor<1xf32>, %t: tensor<2xf32>, %z: tensor<1xi32>, %d: tensor<2x3xf64>) {
  // expected-error @+1 {{must take the ranked tensors (x, scale[, zero point])}}
  %0 = "stablehlo.composite"(%x) <{name = "inc.quantize"}> : (tensor<2x3xf32>) -> tensor<2x3xi8>
  // expected-error @+1 {{has a parameter of type 'tensor<2xf32>', which does not broadcast to the input, 'tensor<2x3xf32>'}}
  %1 = "stablehlo.composite"(%x, %t) <{name = "inc.quantize"}> : (tensor<2x3xf32>, tensor<2xf32>) -> tensor<2x3xi8>
  // expected-error @+1 {{needs real values and a scale of f32, f16 or bf16, but has 'f64' and 'f32'}}
  %2 = "stablehlo.composite"(%d, %s) <{name = "inc.quantize"}> : (tensor<2x3xf64>, tensor<1xf32>) -> tensor<2x3xi8>
  // expected-error @+1 {{needs a zero point that is a signless integer, f32, f16 or bf16, but has 'tensor<2x3xf64>'}}
  %3 = "stablehlo.composite"(%x, %s, %d) <{name = "inc.quantize"}> : (tensor<2x3xf32>, tensor<1xf32>, tensor<2x3xf64>) -> tensor<2x3xi8>
  // expected-error @+1 {{symmetric}}
  %4 = "stablehlo.composite"(%x, %s, %z) <{name = "inc.quantize"}> : (tensor<2x3xf32>, tensor<1xf32>, tensor<1xi32>) -> tensor<2x3xf8E4M3>
  return
}
