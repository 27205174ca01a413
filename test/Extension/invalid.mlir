// RUN: quant-opt --load-dialect-plugin=%libdir/ExamplePlugin.so %s --split-input-file --convert-quant-ops-to-linalg --verify-diagnostics

// expected-error @below {{the rank (1) and the period (0) must be positive}}
func.func private @f(!quant_ops.tensor<4xi8, #example.interleaved<0>>)

// -----

func.func @f(%bits: tensor<4xi8>, %s: tensor<3xf32>) {
  // expected-error @below {{dimension 0 of the scale (3) must be the parameter count that the data and the granularity give (2)}}
  %0 = quant_ops.make_custom %bits, %s : (tensor<4xi8>, tensor<3xf32>) -> !quant_ops.tensor<4xi8, #example.interleaved<2>, symmetric>
  return
}

// -----

func.func @f(%q: !quant_ops.tensor<4xi8, #example.codebook<2>>) {
  // expected-error @below {{its granularity #example.codebook<2> must have an index map, or a handler that accepts the op}}
  // expected-error @below {{failed to legalize}}
  %0 = quant_ops.dequantize %q : (!quant_ops.tensor<4xi8, #example.codebook<2>>) -> tensor<4xf32>
  return
}

// -----

func.func private @runtime_dequantize(tensor<4xi16>, tensor<2xf32>) -> tensor<4xf16>

func.func @f(%q: !quant_ops.tensor<4xi16, #example.codebook<2>, symmetric>) {
  // expected-error @below {{was lowered by a handler to 'tensor<4xf16>', which must be 'tensor<4xf32>'}}
  // expected-error @below {{failed to legalize}}
  %0 = quant_ops.dequantize %q : (!quant_ops.tensor<4xi16, #example.codebook<2>, symmetric>) -> tensor<4xf32>
  return
}
