!x = !quant_ops.tensor<1x2xui8>
!w = !quant_ops.tensor<2x2xi8, per_channel<1>, symmetric>

func.func @layer(%real: tensor<1x2xf32>) -> tensor<1x2xf32> {
  %scale = arith.constant 0.5 : f32
  %zero = arith.constant 10 : i32
  %xq = quant_ops.quantize %real, %scale, %zero : (tensor<1x2xf32>, f32, i32) -> !x
  %cached = "host.cache"(%xq) : (!x) -> !x
  %x = quant_ops.dequantize %cached : (!x) -> tensor<1x2xf32>
  %codes = arith.constant dense<[[1, 2], [3, -1]]> : tensor<2x2xi8>
  %scales = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %wq = quant_ops.make_per_channel %codes, %scales : (tensor<2x2xi8>, tensor<2xf32>) -> !w
  %w = quant_ops.dequantize %wq : (!w) -> tensor<2x2xf32>
  %y = quant_ops.matmul %x, %w : (tensor<1x2xf32>, tensor<2x2xf32>) -> tensor<1x2xf32>
  return %y : tensor<1x2xf32>
}
