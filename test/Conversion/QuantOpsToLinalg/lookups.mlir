// No tensor of the table's shape is left: only the rows that are read decode.
// RUN: quant-opt %s --convert-quant-ops-to-linalg | FileCheck %s --implicit-check-not='tensor<4x3x'
// RUN: quant-run %s --backend=loops | FileCheck %s --check-prefix=VALUE
// RUN: quant-run %s | FileCheck %s --check-prefix=VALUE
// CHECK: arith.constant {{.*}} : tensor<6xi8>

// The rows are 0 1 2, 3 4 5, 6 7 8 and 9 10 11, less 0.5, times 1, 2, 4 and 8.
// VALUE: 68{{.*}}76{{.*}}84
// VALUE-NEXT: 5{{.*}}7{{.*}}9
// VALUE: 68{{.*}}76{{.*}}84
// VALUE-NEXT: 5{{.*}}7{{.*}}9
// VALUE: 22{{.*}}30
!table = !quant_ops.tensor<4x3xui4, per_channel<0>, zero_point = f32>
func.func @main() -> (tensor<2x3xf32>, tensor<2x3xf32>, tensor<2xf32>) {
  %bytes = arith.constant dense<[0x10, 0x32, 0x54, 0x76, 0x98, 0xBA]> : tensor<6xi8>
  %s = arith.constant dense<[1.0, 2.0, 4.0, 8.0]> : tensor<4xf32>
  %z = arith.constant dense<0.5> : tensor<4xf32>
  %codes = quant_ops.unpack %bytes : (tensor<6xi8>) -> tensor<4x3xi4>
  %q = quant_ops.make_per_channel %codes, %s, %z : (tensor<4x3xi4>, tensor<4xf32>, tensor<4xf32>) -> !table
  %table = quant_ops.dequantize %q : (!table) -> tensor<4x3xf32>

  %rows = arith.constant dense<[[3], [1]]> : tensor<2x1xi64>
  %gathered = tensor.gather %table[%rows] gather_dims([0]) : (tensor<4x3xf32>, tensor<2x1xi64>) -> tensor<2x3xf32>
  %empty = tensor.empty() : tensor<2x3xf32>
  %extracted = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, 0)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]} ins(%rows : tensor<2x1xi64>) outs(%empty : tensor<2x3xf32>) {
  ^bb0(%row: i64, %unused: f32):
    %i = arith.index_cast %row : i64 to index
    %j = linalg.index 1 : index
    %element = tensor.extract %table[%i, %j] : tensor<4x3xf32>
    linalg.yield %element : f32
  } -> tensor<2x3xf32>
  %sliced = tensor.extract_slice %table[2, 0] [1, 2] [1, 2] : tensor<4x3xf32> to tensor<2xf32>
  return %gathered, %extracted, %sliced : tensor<2x3xf32>, tensor<2x3xf32>, tensor<2xf32>
}
