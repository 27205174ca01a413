// An offset is the third array of a quantized argument, and one bit of storage is a number.
// RUN: %{save} %t "uint8([0, 1])" "float32(0.5)" "float16(3)" "uint8([0, 2])" "int8([1, 2, 3, 4, 5])"
// RUN: quant-run %s --input=x.offset=%t2.npy --input=%t0.npy --input=%t1.npy | FileCheck %s
// RUN: not quant-run %s --input=%t3.npy --input=%t1.npy --input=%t2.npy 2>&1 | FileCheck %s --check-prefix=WIDE

// CHECK: [3, 3.5]
// WIDE: element 1 is 2, which does not fit
!x = !quant_ops.tensor<?xui1, offset = f16>
func.func @main(%x: !x {quant_ops.name = "x"}) -> tensor<?xf32> {
  %y = quant_ops.dequantize %x : (!x) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// RUN: not quant-run %s --function=unpack --input=%t4.npy 2>&1 | FileCheck %s --check-prefix=COUNT
// COUNT: :[[#@LINE+3]]:{{.*}} the byte count (?) must be what the unpacked shape takes (6)
// COUNT-NEXT: argument 0 {{.*}} is int8[5]
func.func @unpack(%bytes: tensor<?xi8>) -> tensor<9xi5> {
  %codes = quant_ops.unpack %bytes : (tensor<?xi8>) -> tensor<9xi5>
  return %codes : tensor<9xi5>
}
