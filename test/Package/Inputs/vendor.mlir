!per_tensor = !quant_ops.tensor<4xi8, symmetric>
!per_channel = !quant_ops.tensor<4xi8, per_channel<0>, symmetric>

func.func @main(%bits: tensor<4xi8>, %scales: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %scale = arith.constant 0.5 : f32
  %p = quant_ops.make_per_tensor %bits, %scale : (tensor<4xi8>, f32) -> !per_tensor
  %x = quant_ops.dequantize %p : (!per_tensor) -> tensor<4xf32>
  %shuffled = "vendor.shuffle"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %q = quant_ops.make_per_channel %bits, %scales : (tensor<4xi8>, tensor<4xf32>) -> !per_channel
  %y = quant_ops.dequantize %q : (!per_channel) -> tensor<4xf32>
  return %shuffled, %y : tensor<4xf32>, tensor<4xf32>
}
