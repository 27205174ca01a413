// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: quant-compile %s -o "my model.o" --header=model.h --name=model --shape=4
// RUN: FileCheck %s --input-file=model.h
// RUN: llvm-nm --undefined-only "my model.o" | count 0
// RUN: clang -Wall -Werror -I. %S/Inputs/static.c "my model.o" -o static && ./static
// RUN: clang -Wall -Werror -fsyntax-only -xc++ model.h

// CHECK: /* input0: tensor<4xui8>, model___codes */
// CHECK-NEXT: #define MODEL_INPUT0_COUNT 4
// CHECK: #define MODEL_WORKSPACE_SIZE
// CHECK: It uses no heap.
// CHECK-NEXT: int model_run(
// CHECK-NEXT: const uint8_t *input0,
// CHECK-NEXT: const int32_t *input1,
// CHECK-NEXT: float *output0,
// CHECK-NEXT: void *workspace);

// RUN: quant-compile %s -o - -S --shape=4 --triple=aarch64-linux-gnu | FileCheck %s --check-prefix=ARM
// ARM-DAG: model_run:
// ARM-DAG: scvtf

// RUN: echo old > old.o
// RUN: not quant-compile %s -o old.o --header=none/model.h 2>&1 | FileCheck %s --check-prefix=HEADER
// RUN: not quant-compile %s -o old.o --triple=abacus 2>&1 | FileCheck %s --check-prefix=TRIPLE
// RUN: not quant-compile %s -o old.o --triple=powerpc64-linux-gnu 2>&1 | FileCheck %s --check-prefix=ORDER
// RUN: not quant-compile %s -o old.o --name=a-b 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: grep -x old old.o
// HEADER: error: cannot write 'none/model.h'
// TRIPLE: error: unknown target triple 'abacus'
// ORDER: must be little-endian
// NAME: error: --name must be a C identifier

func.func @main(%codes: tensor<?xi8> {quant_ops.name = "*/ codes", quant_ops.unsigned}, %zero: i32) -> tensor<?xf32> {
  %least = arith.constant 0 : i32
  %fine = arith.cmpi sge, %zero, %least : i32
  cf.assert %fine, "negative zero point"
  %scale = arith.constant 0.5 : f32
  %q = quant_ops.make_per_tensor %codes, %scale, %zero : (tensor<?xi8>, f32, i32) -> !quant_ops.tensor<?xui8>
  %y = quant_ops.dequantize %q : (!quant_ops.tensor<?xui8>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}
