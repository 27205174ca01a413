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

// CHECK-LABEL: llvm.func @choose(
// CHECK: llvm.select {{.*}} : i1, i16
func.func @choose(%flag: i1, %x: bf16) -> bf16 {
  %one = arith.constant 1.0 : bf16
  %y = arith.select %flag, %x, %one : bf16
  return %y : bf16
}

// -----

func.func @tiny(%x: f8E5M2) -> f8E5M2 {
  // expected-error @below {{'arith.addf' has no CPU code for these types; convert fp8, fp6 and fp4 with quant_ops.quantize}}
  %y = arith.addf %x, %x : f8E5M2
  return %y : f8E5M2
}

// -----

func.func @nibbles(%buffer: memref<8xi4>, %i: index) -> vector<4xi4> {
  // expected-error @below {{a vector in memory needs elements of whole bytes, but this is 'vector<4xi4>'}}
  %0 = vector.load %buffer[%i] : memref<8xi4>, vector<4xi4>
  return %0 : vector<4xi4>
}
