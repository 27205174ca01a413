// Each family lowers its own ops, and the type converter joins them to the rest.
// RUN: quant-opt %s %{apply}=products | FileCheck %s --check-prefix=PRODUCTS
// RUN: quant-opt %s %{apply}=elements | FileCheck %s --check-prefix=ELEMENTS
// RUN: quant-opt %s %{apply}=packing | FileCheck %s --check-prefix=PACKING
// RUN: quant-opt %s %{apply}=control_flow | FileCheck %s --check-prefix=FLOW

// RUN: quant-opt %s %{apply}=products | quant-run - | FileCheck %s --check-prefix=VALUE
// RUN: quant-opt %s %{apply}=elements | quant-run - | FileCheck %s --check-prefix=VALUE
// RUN: quant-opt %s %{apply}=packing | quant-run - | FileCheck %s --check-prefix=VALUE
// RUN: quant-opt %s %{apply}=control_flow | quant-run - | FileCheck %s --check-prefix=VALUE

!x = !quant_ops.tensor<1x2xui8>
!w = !quant_ops.tensor<2x2xi4, per_channel<1>, symmetric>
!sums = !quant_ops.tensor<1x2xi32, per_channel<1>, symmetric>

// PRODUCTS-LABEL: @layer(%arg0: !quant_ops.tensor<1x2xui8>
// PRODUCTS-DAG:     quant_ops.int_repr %arg0
// PRODUCTS-DAG:     quant_ops.zero_point %arg0
// PRODUCTS-DAG:     quant_ops.scale %arg1
// PRODUCTS:         arith.muli
// PRODUCTS:         %[[SUMS:.*]] = quant_ops.make_per_channel
// PRODUCTS:         return %[[SUMS]]
// ELEMENTS:         quant_ops.matmul
// FLOW-LABEL:     @layer(%arg0: tensor<1x2xi8>, %arg1: f32, %arg2: i32, %arg3: tensor<2x2xi4>, %arg4: tensor<2xf32>)
// FLOW-SAME:          -> (tensor<1x2xi32>, tensor<2xf32>)
// FLOW:             quant_ops.make_per_tensor %arg0, %arg1, %arg2
// FLOW:             quant_ops.matmul
func.func private @layer(%x: !x, %w: !w) -> !sums {
  %sums = quant_ops.matmul %x, %w : (!x, !w) -> !sums
  return %sums : !sums
}

// PRODUCTS:       quant_ops.unpack
// PRODUCTS:       quant_ops.dequantize
// ELEMENTS:       %[[SUMS:.*]] = call @layer
// ELEMENTS:       quant_ops.int_repr %[[SUMS]]
// ELEMENTS-NOT:   quant_ops.dequantize
// PACKING:        quant_ops.matmul
// PACKING-NOT:    quant_ops.unpack
// PACKING:        quant_ops.make_per_channel

// (1, 3) times ((1, 2), (3, -1)), and then the scales.
// VALUE: {{\[\[}}5, -1]]
func.func @main() -> tensor<1x2xf32> {
  %codes = arith.constant dense<[[11, 13]]> : tensor<1x2xi8>
  %scale = arith.constant 0.5 : f32
  %zero = arith.constant 10 : i32
  %x = quant_ops.make_per_tensor %codes, %scale, %zero : (tensor<1x2xi8>, f32, i32) -> !x
  %bytes = arith.constant dense<[0x21, 0xF3]> : tensor<2xi8>
  %nibbles = quant_ops.unpack %bytes : (tensor<2xi8>) -> tensor<2x2xi4>
  %scales = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %w = quant_ops.make_per_channel %nibbles, %scales : (tensor<2x2xi4>, tensor<2xf32>) -> !w
  %sums = call @layer(%x, %w) : (!x, !w) -> !sums
  %y = quant_ops.dequantize %sums : (!sums) -> tensor<1x2xf32>
  return %y : tensor<1x2xf32>
}
