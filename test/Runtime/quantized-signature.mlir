// A quantized argument or result is its storage, scale and zero point.
// RUN: %{save} %t "uint8([0, 200])" "float32(0.5)" "int32(100)"
// RUN: quant-run %s --input=x.scale=%t1.npy --input=%t0.npy --input=%t2.npy | FileCheck %s

// CHECK: result 0: uint8[2]
// CHECK-NEXT: [150, 250]
// CHECK: result 1: float32[]
// CHECK-NEXT: 1
// CHECK: result 2: int32[]
// CHECK-NEXT: 200
// CHECK: result 3: uint8[2]
// CHECK-NEXT: [0, 200]
func.func @main(%x: !quant_ops.tensor<?xui8> {quant_ops.name = "x"}) -> (!quant_ops.tensor<?xui8>, tensor<?xi8>) {
  %scale = arith.constant 1.0 : f32
  %zero = arith.constant 200 : i32
  %y = quant_ops.requantize %x, %scale, %zero : (!quant_ops.tensor<?xui8>, f32, i32) -> !quant_ops.tensor<?xui8>
  %codes = quant_ops.int_repr %x : (!quant_ops.tensor<?xui8>) -> tensor<?xi8>
  return %y, %codes : !quant_ops.tensor<?xui8>, tensor<?xi8>
}
