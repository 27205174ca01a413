// RUN: quant-opt --load-dialect-plugin=%libdir/ExamplePlugin.so %s --quant-ops-integer-only --verify-diagnostics

!own = !quant_ops.tensor<4xi8, #example.codebook<2>, symmetric>
!q = !quant_ops.tensor<4xi8, symmetric>
!f = tensor<4xf32>

func.func @far_apart(%bits: tensor<4xi8>) -> !q {
  %one = arith.constant 1.0 : f32
  %scales = arith.constant dense<[1.0, 1.0e10]> : tensor<2xf32>
  %q = quant_ops.make_custom %bits, %scales : (tensor<4xi8>, tensor<2xf32>) -> !own
  %x = quant_ops.dequantize %q : (!own) -> !f
  // expected-error @+1 {{it needs 64 bits, and for those a granularity must have an index map}}
  %sum = arith.addf %x, %x : !f
  %r = quant_ops.quantize %sum, %one : (!f, f32) -> !q
  return %r : !q
}
