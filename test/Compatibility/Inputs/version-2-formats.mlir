// The types that format version 2 adds. Never edit this file or its bytecode: a
// later version gets files of its own.
!offset = !quant_ops.tensor<2x8xui5, per_block<1, 4>, offset = f16, scale = f8E4M3FN>
!floats = !quant_ops.tensor<?xui1, symmetric, table = dense<[-1.0, 0.25]> : tensor<2xf32>>
!integers = !quant_ops.tensor<?xui2, symmetric, table = dense<[-127, 3, 0, 113]> : tensor<4xi8>>
func.func @offset(%bytes: tensor<10xi8>, %s: tensor<2x2xf8E4M3FN>, %o: tensor<2x2xf16>) -> !offset {
  %codes = quant_ops.unpack %bytes : (tensor<10xi8>) -> tensor<2x8xi5>
  %q = quant_ops.make_per_block %codes, %s, %o : (tensor<2x8xi5>, tensor<2x2xf8E4M3FN>, tensor<2x2xf16>) -> !offset
  return %q : !offset
}
func.func @tables(%x: tensor<?xf32>, %s: f32) -> (!floats, !integers) {
  %0 = quant_ops.quantize %x, %s : (tensor<?xf32>, f32) -> !floats
  %1 = quant_ops.quantize_dynamic %x : (tensor<?xf32>) -> !integers
  return %0, %1 : !floats, !integers
}
func.func @pack(%bits: tensor<9xi1>, %floats: tensor<4xf6E3M2FN>) -> (tensor<2xi8>, tensor<3xi8>) {
  %0 = quant_ops.pack %bits : (tensor<9xi1>) -> tensor<2xi8>
  %1 = quant_ops.pack %floats : (tensor<4xf6E3M2FN>) -> tensor<3xi8>
  return %0, %1 : tensor<2xi8>, tensor<3xi8>
}
func.func private @integers(!quant_ops.tensor<4xi3>, !quant_ops.tensor<4xi5>, !quant_ops.tensor<4xi6>, !quant_ops.tensor<4xi7>, !quant_ops.tensor<4xui3>, !quant_ops.tensor<4xui6>, !quant_ops.tensor<4xui7, offset = f32>)
func.func private @floats(!quant_ops.tensor<4xf6E2M3FN, symmetric>, !quant_ops.tensor<4xf6E3M2FN, symmetric>, !quant_ops.tensor<4xf8E4M3FNUZ, symmetric>, !quant_ops.tensor<4xf8E5M2FNUZ, symmetric>)
