// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{compile} = quant-compile %s -o model.o

// No object needs roundeven, and an instruction for it is still used.
// DEFINE: %{symbols} = llvm-nm model.o | FileCheck %s --check-prefix=SYMBOLS --implicit-check-not=roundeven
// RUN: %{compile} --triple=x86_64-apple-macos && %{symbols}
// RUN: %{compile} --triple=x86_64-linux-musl && %{symbols}
// RUN: %{compile} --triple=thumbv7em-none-eabihf --cpu=cortex-m4 && %{symbols}
// RUN: %{compile} --triple=thumbv8.1m.main-none-eabihf --cpu=cortex-m55 && %{symbols}
// RUN: %{compile} --triple=riscv32-unknown-elf && %{symbols}
// RUN: %{compile} --triple=powerpc64le-linux-gnu && %{symbols}
// RUN: quant-compile %s -S -o - --triple=x86_64-linux-gnu --cpu=nehalem | FileCheck %s --check-prefix=SSE4
// RUN: quant-compile %s -S -o - --triple=aarch64-linux-gnu | FileCheck %s --check-prefix=AARCH64
// SYMBOLS: T {{_?}}model_run
// SSE4-DAG: roundps
// SSE4-DAG: round{{[ps]}}d
// AARCH64-DAG: frintn v{{[0-9]+}}.4s
// AARCH64-DAG: frintn v{{[0-9]+}}.2d

// RUN: %{compile} --triple=x86_64-pc-windows-msvc && %{symbols}
// RUN: llvm-readobj --unwind model.o | FileCheck %s --check-prefix=UNWIND
// RUN: %{compile} --triple=aarch64-pc-windows-msvc
// RUN: llvm-readobj --unwind model.o | FileCheck %s --check-prefix=UNWIND
// UNWIND: RuntimeFunction {

// RUN: %{compile} --triple=xtensa-esp-elf --cpu=esp8266 && %{symbols}
// RUN: llvm-readelf --sections model.o | FileCheck %s --check-prefix=XTENSA
// XTENSA: .literal PROGBITS {{.*}} 4{{$}}

// DEFINE: %{riscv} = %{compile} --triple=riscv32-unknown-elf --features=+m,+f
// RUN: %{riscv} && llvm-readelf -h model.o | FileCheck %s --check-prefix=SINGLE
// RUN: %{riscv} --abi=ilp32 && llvm-readelf -h model.o | FileCheck %s --check-prefix=SOFT
// RUN: llvm-objdump -d model.o | FileCheck %s --check-prefix=FPU
// SINGLE: Flags: 0x2, single-float ABI
// SOFT: Flags: 0x0{{$}}
// FPU: fcvt

// RUN: rm model.o
// RUN: not %{riscv} --abi=lp64 2>&1 | FileCheck %s --check-prefix=WIDTH
// RUN: not %{riscv} --abi=ilp32d 2>&1 | FileCheck %s --check-prefix=FEATURE
// RUN: not %{riscv},+e --abi=ilp32 2>&1 | FileCheck %s --check-prefix=EMBEDDED
// RUN: not %{compile} --triple=aarch64-linux-gnu --abi=lp64 2>&1 | FileCheck %s --check-prefix=OTHER
// WIDTH: error: the ABI (lp64) must be ilp32, ilp32f, ilp32d or ilp32e for riscv32-unknown-unknown-elf
// FEATURE: error: the ABI ilp32d needs the feature +d
// EMBEDDED: error: the ABI (ilp32) must be ilp32e with the feature +e
// OTHER: error: --abi is only for RISC-V

// What LLVM cannot do is a message, whether it stops or reports, and leaves no file.
// RUN: not %{compile} --triple=r600 2>&1 | FileCheck %s --check-prefix=STOPS
// RUN: not %{compile} --triple=bpfel 2>&1 | FileCheck %s --check-prefix=REPORTS
// RUN: not %{compile} --triple=spirv 2>&1 | FileCheck %s --check-prefix=POINTERS
// RUN: ls | count 0
// STOPS: error: LLVM cannot compile this program for the target: Cannot select
// REPORTS: error: LLVM cannot compile this program for bpfel: {{.*}} is not supported
// POINTERS: error: the target 'spirv' must be little-endian, with 32-bit or 64-bit pointers

func.func @main(%h: tensor<64xf16>, %x: tensor<64xf32>, %d: tensor<64xf64>)
    -> (tensor<64xf16>, tensor<64xf32>, tensor<64xf64>) {
  %0 = math.roundeven %h : tensor<64xf16>
  %1 = math.roundeven %x : tensor<64xf32>
  %2 = math.roundeven %d : tensor<64xf64>
  return %0, %1, %2 : tensor<64xf16>, tensor<64xf32>, tensor<64xf64>
}
