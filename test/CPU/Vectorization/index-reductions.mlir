// RUN: %{save} %t "arange(37) - 5"
// RUN: quant-run %s --input=%t0.npy | FileCheck %s

!x = tensor<37xindex>
!r = tensor<index>

// CHECK: {{^31$}}
// CHECK: {{^-5$}}
// CHECK: {{^0$}}
// CHECK: {{^0$}}
// CHECK: {{^484$}}
func.func @main(%x: !x) -> (!r, !r, !r, !r, !r) {
  %three = arith.constant dense<3> : !r
  %max = linalg.reduce { arith.maxsi } ins(%x : !x) outs(%three : !r) dimensions = [0]
  %min = linalg.reduce { arith.minsi } ins(%x : !x) outs(%three : !r) dimensions = [0]
  %unsigned = linalg.reduce { arith.minui } ins(%x : !x) outs(%three : !r) dimensions = [0]
  %and = linalg.reduce { arith.andi } ins(%x : !x) outs(%three : !r) dimensions = [0]
  %sum = linalg.reduce { arith.addi } ins(%x : !x) outs(%three : !r) dimensions = [0]
  return %max, %min, %unsigned, %and, %sum : !r, !r, !r, !r, !r
}
