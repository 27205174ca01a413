// Guard pages catch an access one element outside a buffer, at either end.
// RUN: %{save} %t "int8([1, 2, 3])" "int64([0, 2])" "int64([0, 3])" "int64([-1, 2])"
// RUN: quant-run %s --input=%t0.npy --input=%t1.npy --guard-pages=after | FileCheck %s
// RUN: quant-run %s --input=%t0.npy --input=%t1.npy --guard-pages=before | FileCheck %s
// RUN: not --crash quant-run %s --input=%t0.npy --input=%t2.npy --guard-pages=after
// RUN: not --crash quant-run %s --input=%t0.npy --input=%t3.npy --guard-pages=before

// CHECK: [1, 3]
func.func @main(%table: tensor<3xi8>, %positions: tensor<2xindex>) -> tensor<2xi8> {
  %init = tensor.empty() : tensor<2xi8>
  %y = linalg.map ins(%positions : tensor<2xindex>) outs(%init : tensor<2xi8>) (%i: index, %unused: i8) {
    %entry = tensor.extract %table[%i] : tensor<3xi8>
    linalg.yield %entry : i8
  }
  return %y : tensor<2xi8>
}
