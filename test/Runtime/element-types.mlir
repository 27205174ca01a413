// RUN: %{save} %t "array([True, False])" "int8([-8, 7])" "uint16([0x3fc0, 0xc000])" \
// RUN:   "uint8([0x38, 0xfe])" "float16([0.5, inf])" "uint8([200, 1])" "int64(7)"
// DEFINE: %{run} = quant-run %s --input=%t0.npy --input=%t1.npy --input=%t2.npy \
// DEFINE:   --input=%t3.npy --input=%t4.npy --input=%t5.npy --input=%t6.npy
// RUN: %{run} | FileCheck %s
// RUN: %{run} --backend=loops | FileCheck %s

// RUN: %{save} %t "array([True, False])" "int8([0, 16])"
// RUN: not %{run} 2>&1 | FileCheck %s --check-prefix=RANGE
// RANGE: error: argument 1 ({{.*}}1.npy): element 1 is 16, which does not fit i4

// RUN: %{save} %t "array([True, False])" "int8([0, 1])" "float16([1, 2])"
// RUN: not %{run} 2>&1 | FileCheck %s --check-prefix=BITS
// BITS: expected tensor<2xbf16>, but the array is float16[2]; convert it with array.astype(ml_dtypes.bfloat16)

// CHECK: bool[2]
// CHECK-NEXT: [1, 0]
// CHECK: int8[2]
// CHECK-NEXT: [0, -2]
// CHECK: uint16[2]
// CHECK-NEXT: [2.25, 4]
// CHECK: uint8[2]
// CHECK-NEXT: [1, -448]
// CHECK: float16[2]
// CHECK-NEXT: [1, inf]
// CHECK: result 5 'codes': uint8[2]
// CHECK-NEXT: [200, 1]
// CHECK: int64[]
// CHECK-NEXT: 7
func.func @main(%a: tensor<2xi1>, %b: tensor<2xi4>, %c: tensor<2xbf16>, %d: tensor<2xf8E4M3FN>,
                %e: tensor<2xf16>, %f: tensor<2xi8>, %g: index)
    -> (tensor<2xi1>, tensor<2xi4>, tensor<2xbf16>, tensor<2xf8E4M3FN>, tensor<2xf16>,
        tensor<2xi8> {quant_ops.name = "codes", quant_ops.unsigned}, index) {
  %b2 = arith.addi %b, %b : tensor<2xi4>
  %c2 = arith.mulf %c, %c : tensor<2xbf16>
  %e2 = arith.addf %e, %e : tensor<2xf16>
  return %a, %b2, %c2, %d, %e2, %f, %g
      : tensor<2xi1>, tensor<2xi4>, tensor<2xbf16>, tensor<2xf8E4M3FN>, tensor<2xf16>, tensor<2xi8>, index
}
