// Each target's dot-product instruction is in the code that is generated for it.
// DEFINE: %{x86} = quant-compile %s -S -o - --triple=x86_64-linux-gnu
// DEFINE: %{arm} = quant-compile %s -S -o - --triple=aarch64-linux-gnu
// RUN: %{x86} --cpu=x86-64 | FileCheck %s --check-prefix=SSE2
// RUN: %{x86} --cpu=znver3 | FileCheck %s --check-prefix=AVX2 --implicit-check-not=vpmaddubsw
// RUN: %{x86} --cpu=alderlake | FileCheck %s --check-prefix=AVX-VNNI
// RUN: %{x86} --cpu=skylake-avx512 | FileCheck %s --check-prefix=AVX512 --implicit-check-not=vpmaddubsw
// RUN: %{x86} --cpu=icelake-server | FileCheck %s --check-prefix=AVX512-VNNI
// RUN: %{arm} --cpu=neoverse-v1 | FileCheck %s --check-prefix=I8MM
// RUN: %{arm} --cpu=neoverse-n1 | FileCheck %s --check-prefix=DOT
// RUN: %{arm} --cpu=cortex-a53 | FileCheck %s --check-prefix=NEON
// RUN: quant-compile %s -S -o - --triple=thumbv7m-none-eabi --cpu=cortex-m3 | FileCheck %s --check-prefix=PORTABLE
// RUN: quant-compile %s -S -o - %{m4} | FileCheck %s --check-prefix=DSP
// RUN: quant-compile %s -S -o - --triple=thumbv7em-none-eabihf --cpu=cortex-m7 | FileCheck %s --check-prefix=DSP
// RUN: quant-compile %s -S -o - %{m55} | FileCheck %s --check-prefix=HELIUM
// RUN: quant-compile %s -S -o - --triple=thumbv8.1m.main-none-eabihf --cpu=cortex-m85 | FileCheck %s --check-prefix=HELIUM
// SSE2-COUNT-8: pmaddwd {{.*}}xmm
// AVX2-COUNT-12: vpmaddwd {{.*}}ymm
// AVX-VNNI-COUNT-12: {vex} vpdpbusd {{.*}}ymm
// AVX512-COUNT-24: vpmaddwd {{.*}}zmm
// AVX512-VNNI-COUNT-24: vpdpbusd {{.*}}zmm
// I8MM-COUNT-8: smmla v{{[0-9]+}}.4s
// DOT-COUNT-16: sdot v{{[0-9]+}}.4s
// NEON-COUNT-16: {{smull|smlal}} v{{[0-9]+}}.4s
// DSP-COUNT-8: smlad
// HELIUM-COUNT-4: vmlava.s8
// PORTABLE-COUNT-4: mla
!x = !quant_ops.tensor<24x256xui8, symmetric>
!w = !quant_ops.tensor<256x64xi8, symmetric>
!y = !quant_ops.tensor<24x64xi32, symmetric>
func.func @main(%a: tensor<24x256xi8>, %b: tensor<256x64xi8>) -> tensor<24x64xi32> {
  %s = arith.constant 1.0 : f32
  %x = quant_ops.make_per_tensor %a, %s : (tensor<24x256xi8>, f32) -> !x
  %w = quant_ops.make_per_tensor %b, %s : (tensor<256x64xi8>, f32) -> !w
  %y = quant_ops.matmul %x, %w : (!x, !w) -> !y
  %0 = quant_ops.int_repr %y : (!y) -> tensor<24x64xi32>
  return %0 : tensor<24x64xi32>
}
