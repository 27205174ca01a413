// The leak checker shows that a full cache leaves nothing behind.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: quant-compile %S/../Runtime/Inputs/decoder.mlir -o decoder.o --header=decoder.h --table
// RUN: quant-compile %s -o wide.o --header=wide.h --table --threads=3 2>&1 | count 0
// RUN: FileCheck %s --input-file=decoder.h
// RUN: llvm-nm --undefined-only --just-symbol-name wide.o | not grep -v _GLOBAL_OFFSET_TABLE_
// RUN: clang -Wall -Werror -fsanitize=leak -pthread -I. %S/Inputs/table.c decoder.o wide.o -o table
// RUN: ./table
// RUN: clang -Wall -Werror -fsyntax-only -xc++ wide.h
// CHECK: #define DECODER_INPUTS 3
// CHECK: output1 may be the same array as input0
// CHECK-NEXT: */
// CHECK-NEXT: int decoder_run_table(

// RUN: quant-compile %s -o plain.o && llvm-nm plain.o | not grep table
// RUN: quant-compile %s -o arm.o --table --threads=2 --triple=armv7-linux-gnueabihf
// RUN: not quant-compile %s -o none.o --table --threads=0 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: error: threads (0) must be from 1 to 1024

func.func @main(%x: tensor<1024x1024xi32>) -> tensor<1024x1024xi32> {
  %y = arith.muli %x, %x : tensor<1024x1024xi32>
  return %y : tensor<1024x1024xi32>
}
