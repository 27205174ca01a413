// The passes run on any function or symbol table, and give what they give on the module.
// RUN: quant-opt %s --quant-ops-to-linalg-pipeline=raise -o %t.whole
// RUN: quant-opt %s -o %t.nested --pass-pipeline='builtin.module(func.func(quant-ops-to-linalg-pipeline{raise}), \
// RUN:   ml_program.func(quant-ops-to-linalg-pipeline{raise}), gpu.module(quant-ops-to-linalg-pipeline{raise}))'
// RUN: diff %t.whole %t.nested
// RUN: FileCheck %s --input-file=%t.nested --implicit-check-not=quant_ops

// RUN: quant-opt %S/../Examples/grouped_conv.mlir --pass-pipeline='builtin.module(func.func( \
// RUN:   quant-ops-share-qparams{unify}, quant-ops-report, convert-quant-ops-to-linalg))' -o %t.each | FileCheck %s --check-prefix=REPORT
// RUN: quant-run %t.each | FileCheck %S/../Examples/grouped_conv.mlir
// REPORT: 1 of 1 integer

// RUN: not quant-opt %s --pass-pipeline='builtin.module(func.func(quant-ops-to-cpu-pipeline))' 2>&1 | FileCheck %s --check-prefix=CPU
// CPU: the CPU pipeline compiles a whole builtin.module, but is nested on func.func

!q = !quant_ops.tensor<2x2xi8, symmetric>

// CHECK: func.func private @declared(tensor<2x2xi8>, f32) -> (tensor<2x2xi8>, f32)
func.func private @declared(!q) -> !q

// CHECK: func.func @caller(%arg0: tensor<2x2xi8>, %arg1: f32)
// CHECK:   call @declared(%arg0, %arg1)
// CHECK:   arith.muli
func.func @caller(%x: !q) -> tensor<2x2xf32> {
  %w = call @declared(%x) : (!q) -> !q
  %y = quant_ops.matmul %x, %w : (!q, !q) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// CHECK: ml_program.func @other(%arg0: tensor<2x2xi8>, %arg1: f32) -> (tensor<2x2xi8>, f32)
ml_program.func @other(%x: !q) -> !q {
  ml_program.return %x : !q
}

gpu.module @table {
  // CHECK: gpu.func @device(%arg0: tensor<2x2xi8>, %arg1: f32) -> f32
  // CHECK:   gpu.return %arg1
  gpu.func @device(%x: !q) -> f32 {
    %s = quant_ops.scale %x : (!q) -> f32
    gpu.return %s : f32
  }
}
