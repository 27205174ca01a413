// RUN: not quant-opt %s --split-input-file --convert-quant-ops-to-linalg 2>&1 | FileCheck %s

// CHECK: :[[@LINE+1]]:1: error: 'ml_program.global' op is quantized, so its initial value must be absent or #ml_program.extern, but it is dense<1>
ml_program.global private @g(dense<1> : tensor<4xi8>) : !quant_ops.tensor<4xi8>

// -----

// CHECK: error: 'ml_program.global' op needs the name "g.scale" for one of its parts, but another symbol has it
ml_program.global private mutable @g : !quant_ops.tensor<4xi8>
func.func private @g.scale()
