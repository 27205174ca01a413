// RUN: quant-opt %s --quant-ops-cpu-lower-to-llvm=triple=thumbv7m-none-eabi --split-input-file --verify-diagnostics | FileCheck %s

// Scratch gets a place in the frame, and `exp` needs no library.
// CHECK-LABEL: llvm.func @loop(%{{.*}}: i32,
// CHECK: llvm.alloca
// CHECK: llvm.br
// CHECK-NOT: llvm.intr.exp
// CHECK-NOT: llvm.call
// CHECK: llvm.return
func.func @loop(%n: index, %x: f32) {
  %c1 = arith.constant 1 : index
  scf.for %i = %c1 to %n step %c1 {
    memref.alloca_scope {
      %scratch = memref.alloca() : memref<f32>
      %y = math.exp %x : f32
      memref.store %y, %scratch[] : memref<f32>
    }
  }
  return
}

// -----

// CHECK-LABEL: llvm.func @check(
// CHECK: llvm.call @__quant_ops_fail
// CHECK-NEXT: llvm.unreachable
func.func @check(%fine: i1) attributes {quant_ops.entry} {
  cf.assert %fine, "not fine"
  return
}

// -----

func.func @tiny(%x: f8E5M2) -> f8E5M2 {
  // expected-error @below {{'arith.addf' has no CPU code for floats of 8 bits or fewer}}
  %y = arith.addf %x, %x : f8E5M2
  return %y : f8E5M2
}
