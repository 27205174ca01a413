// Ops that upstream's bufferization or its conversion to LLVM does not take.
// RUN: %{save} %t "int32([1, 2, 3])"
// RUN: quant-run %s --input=%t0.npy | FileCheck %s
// RUN: quant-run %s --input=%t0.npy --backend=loops | FileCheck %s

// CHECK: [1, 2],
// CHECK-NEXT: [3, 9]
// CHECK: [1, 2, 3]
// CHECK: [1, 4, 27]
func.func @main(%x: tensor<3xi32>) -> (tensor<2x2xi32>, tensor<3xi32>, tensor<3xi32>) {
  %nine = arith.constant 9 : i32
  %tiles = tensor.empty() : tensor<2x2xi32>
  %row = tensor.empty() : tensor<3xi32>
  %packed = linalg.pack %x padding_value(%nine : i32) inner_dims_pos = [0] inner_tiles = [2]
      into %tiles : tensor<3xi32> -> tensor<2x2xi32>
  %unpacked = linalg.unpack %packed inner_dims_pos = [0] inner_tiles = [2]
      into %row : tensor<2x2xi32> -> tensor<3xi32>
  %powers = scf.forall (%i) in (3) shared_outs(%all = %row) -> tensor<3xi32> {
    %one = tensor.extract_slice %x[%i] [1] [1] : tensor<3xi32> to tensor<1xi32>
    %power = math.ipowi %one, %one : tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %power into %all[%i] [1] [1] : tensor<1xi32> into tensor<3xi32>
    }
  }
  return %packed, %unpacked, %powers : tensor<2x2xi32>, tensor<3xi32>, tensor<3xi32>
}
