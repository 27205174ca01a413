// An index has 32 bits in constants, inputs, the workspace and results alike.
// REQUIRES: qemu-i386
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %{save} x "int64([10, 20, 30])" "int64(2)"
// DEFINE: %{run} = %python %S/../Differential/emulated.py %s --triple=i686-linux-gnu \
// DEFINE:   --input=x0.npy --input=x1.npy --output=0.npy --output=1.npy --output=2.npy
// DEFINE: %{show} = %python -c "import numpy; print(*(numpy.load(f'{i}.npy').tolist() for i in range(3)))"
// RUN: %{run} && %{show} | FileCheck %s
// RUN: %{run} --cpu=pentium4 && %{show} | FileCheck %s
// CHECK: [1, -2, 3] [11, 18, 33, -4, 5, 2147483647, 7, 7, 7] [21, 38]

// Some ABIs of 64-bit processors have 32-bit pointers.
// RUN: quant-opt %s --quant-ops-to-cpu-pipeline=triple=x86_64-linux-gnux32 | FileCheck %s --check-prefix=X32
// X32: llvm.mlir.global {{.*}} !llvm.array<3 x i32>

func.func @main(%x: tensor<3xindex>, %n: index) -> (tensor<3xindex>, tensor<9xindex>, tensor<?xindex>) {
  %resource = arith.constant dense_resource<numbers> : tensor<3xindex>
  %dense = arith.constant dense<[-4, 5, 2147483647]> : tensor<3xindex>
  %splat = arith.constant dense<7> : tensor<3xindex>
  %sum = arith.addi %x, %resource : tensor<3xindex>
  %all = tensor.concat dim(0) %sum, %dense, %splat : (tensor<3xindex>, tensor<3xindex>, tensor<3xindex>) -> tensor<9xindex>
  %more = arith.addi %sum, %x : tensor<3xindex>
  %some = tensor.extract_slice %more[0] [%n] [1] : tensor<3xindex> to tensor<?xindex>
  return %resource, %all, %some : tensor<3xindex>, tensor<9xindex>, tensor<?xindex>
}
{-# dialect_resources: { builtin: { numbers: "0x080000000100000000000000FEFFFFFFFFFFFFFF0300000000000000" } } #-}
