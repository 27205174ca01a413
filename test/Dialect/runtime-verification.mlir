// DEFINE: %{run} = quant-run %s --no-specialize
// RUN: %{save} %t "ones((2, 3), float32)" "ones(2, float32)" "ones(3, float32)" "int64([0, 2**31])" "int64([0, -2**31])"
// RUN: %{run} --function=parameters --input=%t0.npy --input=%t1.npy --input=%t4.npy
// RUN: not %{run} --function=parameters --input=%t0.npy --input=%t2.npy --input=%t4.npy 2>&1 | FileCheck %s --check-prefix=P2
// RUN: not %{run} --function=parameters --input=%t0.npy --input=%t1.npy --input=%t3.npy 2>&1 | FileCheck %s --check-prefix=P4
// P2: dimension 0 of the scale (?) must be the parameter count {{.*}} see argument 0 and argument 1
// P4: the zero point must fit i32; see argument 2
func.func @parameters(%x: tensor<?x3xf32>, %s: tensor<?xf32>, %z: tensor<?xi64>) -> tensor<?x3xi8> {
  %q = quant_ops.quantize %x, %s, %z : (tensor<?x3xf32>, tensor<?xf32>, tensor<?xi64>) -> !quant_ops.tensor<?x3xi8, per_channel<0>>
  %0 = quant_ops.int_repr %q : (!quant_ops.tensor<?x3xi8, per_channel<0>>) -> tensor<?x3xi8>
  return %0 : tensor<?x3xi8>
}

// RUN: %{save} %t "ones((1, 4, 5), float32)" "ones((2, 2, 3), float32)" "ones((1, 3, 5), float32)" "ones((1, 4, 2), float32)"
// RUN: %{run} --function=conv --input=%t0.npy --input=%t1.npy
// RUN: not %{run} --function=conv --input=%t2.npy --input=%t1.npy 2>&1 | FileCheck %s --check-prefix=C4
// RUN: not %{run} --function=conv --input=%t3.npy --input=%t1.npy 2>&1 | FileCheck %s --check-prefix=C5
// C4: groups (2) must divide the input channels (?); see argument 0
// C5: the padded input (?) must be at least as large as the dilated kernel
func.func @conv(%x: tensor<1x?x?xf32>, %w: tensor<?x?x?xf32>) -> tensor<1x?x?xf32> {
  %0 = quant_ops.conv %x, %w {groups = 2} : (tensor<1x?x?xf32>, tensor<?x?x?xf32>) -> tensor<1x?x?xf32>
  return %0 : tensor<1x?x?xf32>
}

// A dynamic size of 1 is not stretched, even once the tool knows it.
// RUN: %{save} %t "ones((1, 2, 2), int8)" "ones((3, 2, 2), int8)" "int32(255)" "int32(256)"
// RUN: %{run} --function=matmul --input=%t1.npy --input=%t1.npy --input=%t2.npy
// RUN: not quant-run %s --function=matmul --input=%t0.npy --input=%t1.npy --input=%t2.npy 2>&1 | FileCheck %s --check-prefix=X3
// RUN: not %{run} --function=matmul --input=%t1.npy --input=%t1.npy --input=%t3.npy 2>&1 | FileCheck %s --check-prefix=F5
// X3: in batch dimension 0 must be equal, unless one is a static 1; see argument 0 and argument 1
// F5: the input's zero point in the storage range 0..255; see argument 2
func.func @matmul(%a: tensor<?x2x2xi8>, %b: tensor<?x2x2xi8>, %z: i32) -> tensor<?x2x2xi32> {
  %s = arith.constant 1.0 : f32
  %x = quant_ops.make_per_tensor %a, %s, %z : (tensor<?x2x2xi8>, f32, i32) -> !quant_ops.tensor<?x2x2xui8>
  %w = quant_ops.make_per_tensor %b, %s : (tensor<?x2x2xi8>, f32) -> !quant_ops.tensor<?x2x2xi8, symmetric>
  %y = quant_ops.matmul %x, %w : (!quant_ops.tensor<?x2x2xui8>, !quant_ops.tensor<?x2x2xi8, symmetric>) -> !quant_ops.tensor<?x2x2xi32, symmetric>
  %0 = quant_ops.int_repr %y : (!quant_ops.tensor<?x2x2xi32, symmetric>) -> tensor<?x2x2xi32>
  return %0 : tensor<?x2x2xi32>
}

// RUN: %{save} %t "ones(2, int8)" "float32(2)" "float32(-2)"
// RUN: %{run} --function=ratio --input=%t0.npy --input=%t1.npy
// RUN: not %{run} --function=ratio --input=%t0.npy --input=%t2.npy 2>&1 | FileCheck %s --check-prefix=R3
// R3: fixed-point rounding needs a positive ratio of scales; see argument 1
func.func @ratio(%bits: tensor<2xi8>, %s: f32) -> tensor<2xi8> {
  %one = arith.constant 1.0 : f32
  %q = quant_ops.make_per_tensor %bits, %one : (tensor<2xi8>, f32) -> !quant_ops.tensor<2xi8, symmetric>
  %r = quant_ops.requantize %q, %s {rounding = #quant_ops.rounding<double>} : (!quant_ops.tensor<2xi8, symmetric>, f32) -> !quant_ops.tensor<2xi8, symmetric>
  %0 = quant_ops.int_repr %r : (!quant_ops.tensor<2xi8, symmetric>) -> tensor<2xi8>
  return %0 : tensor<2xi8>
}

// The last size is 4 modulo 2^64 once it is multiplied by 4.
// RUN: %{save} %t "ones(2, int8)" "int64(1)" "int64(2)" "int64(-1)" "int64(2**62 + 1)"
// RUN: %{run} --function=unpack --input=%t0.npy --input=%t1.npy
// RUN: not %{run} --function=unpack --input=%t0.npy --input=%t2.npy 2>&1 | FileCheck %s --check-prefix=K1
// RUN: not %{run} --function=unpack --input=%t0.npy --input=%t3.npy 2>&1 | FileCheck %s --check-prefix=K2
// RUN: not %{run} --function=unpack --input=%t0.npy --input=%t4.npy 2>&1 | FileCheck %s --check-prefix=K1
// K1: the byte count (2) must be what the unpacked shape takes (?); see argument 1
// K2: an unpacked size (?) must not be negative; see argument 1
func.func @unpack(%bytes: tensor<2xi8>, %rows: index) -> tensor<?x4xf32> {
  %s = arith.constant 1.0 : f32
  %codes = quant_ops.unpack %bytes, %rows : (tensor<2xi8>, index) -> tensor<?x4xi4>
  %q = quant_ops.make_per_tensor %codes, %s : (tensor<?x4xi4>, f32) -> !quant_ops.tensor<?x4xi4, symmetric>
  %0 = quant_ops.dequantize %q : (!quant_ops.tensor<?x4xi4, symmetric>) -> tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}

// The count of elements is 0 modulo 2^64.
// RUN: %{save} %t "ones(0, int8)" "int64(0)" "int64(2**32)"
// RUN: %{run} --function=square --input=%t0.npy --input=%t1.npy
// RUN: not %{run} --function=square --input=%t0.npy --input=%t2.npy 2>&1 | FileCheck %s --check-prefix=SQUARE
// SQUARE: the byte count (?) must be what the unpacked shape takes
func.func @square(%bytes: tensor<?xi8>, %size: index) -> tensor<?x?xi4> {
  %0 = quant_ops.unpack %bytes, %size, %size : (tensor<?xi8>, index, index) -> tensor<?x?xi4>
  return %0 : tensor<?x?xi4>
}
