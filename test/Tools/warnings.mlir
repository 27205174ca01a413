// A flag that cannot do what it says gets a warning, and the command still works.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: quant-compile %s -o plain.o --threads=1 2>&1 | count 0

// RUN: quant-compile %s -o model.o --threads=4 2>&1 | FileCheck %s --check-prefix=THREADS
// RUN: quant-opt %s -o /dev/null --threads=4 2>&1 | FileCheck %s --check-prefix=OPT
// THREADS: warning: --threads=4 is ignored: code from quant-compile runs on one thread
// OPT: warning: --threads is ignored; the CPU pipeline takes it as --quant-ops-to-cpu-pipeline=threads=N

// RUN: quant-compile %s -o modèle.o 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: llvm-nm modèle.o | grep "T mod__le_run"
// RUN: quant-compile %s -o modèle.o --name=modele 2>&1 | count 0
// NAME: warning: 'modèle' is not ASCII, so the C function is mod__le_run, as it is for other such file names; choose one with --name

// RUN: %{save} x "float32([1, 2, 3])"
// RUN: quant-compile %s -o model.o --integer-only 2>&1 | FileCheck %s --check-prefix=FLOAT
// RUN: quant-run %s --input=x0.npy --integer-only 2>&1 | FileCheck %s --check-prefix=FLOAT
// RUN: quant-compile %s -o model.o --integer-only --function=quantized 2>&1 | count 0
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  // FLOAT: warnings.mlir:[[@LINE+1]]:10: warning: --integer-only leaves float arithmetic in 2 ops, starting here
  %sum = arith.addf %x, %x : tensor<3xf32>
  %y = math.tanh %sum : tensor<3xf32>
  return %y : tensor<3xf32>
}

!q = !quant_ops.tensor<3xi8, symmetric>
func.func @quantized(%x: tensor<3xf32>) -> tensor<3xf32> {
  %s = arith.constant 0.1 : f32
  %0 = quant_ops.quantize %x, %s : (tensor<3xf32>, f32) -> !q
  %1 = quant_ops.dequantize %0 : (!q) -> tensor<3xf32>
  %2 = math.tanh %1 : tensor<3xf32>
  %3 = quant_ops.quantize %2, %s : (tensor<3xf32>, f32) -> !q
  %y = quant_ops.dequantize %3 : (!q) -> tensor<3xf32>
  return %y : tensor<3xf32>
}
