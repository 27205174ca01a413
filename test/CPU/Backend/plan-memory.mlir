// RUN: quant-opt %s --quant-ops-cpu-plan-memory --canonicalize --split-input-file --verify-diagnostics | FileCheck %s

func.func private @step(memref<100xi8>, memref<100xi8>)

// The third buffer takes the place of the first, and the result needs no copy.
// CHECK-LABEL: @chain(
// CHECK-SAME: %[[IN:.*]]: memref<100xi8>, %[[OUT:.*]]: memref<100xi8> {quant_ops.result = 0 : i64}, %[[SPACE:.*]]: memref<256xi8>)
// CHECK-NOT: memref.alloc
// CHECK: memref.view %[[SPACE]][%c0]
// CHECK: memref.view %[[SPACE]][%c128]
// CHECK: %[[C:.*]] = memref.view %[[SPACE]][%c0]
// CHECK: call @step(%[[C]], %[[OUT]])
// CHECK-NEXT: return{{$}}
func.func @chain(%in: memref<100xi8>) -> memref<100xi8> attributes {quant_ops.entry} {
  %a = memref.alloc() : memref<100xi8>
  %b = memref.alloc() : memref<100xi8>
  %c = memref.alloc() : memref<100xi8>
  %out = memref.alloc() : memref<100xi8>
  call @step(%in, %a) : (memref<100xi8>, memref<100xi8>) -> ()
  call @step(%a, %b) : (memref<100xi8>, memref<100xi8>) -> ()
  call @step(%b, %c) : (memref<100xi8>, memref<100xi8>) -> ()
  call @step(%c, %out) : (memref<100xi8>, memref<100xi8>) -> ()
  return %out : memref<100xi8>
}

// A buffer lives as long as what may be the same one.
// CHECK-LABEL: @alias(
// CHECK: memref.alloc() {alignment = 64 : i64} : memref<256xi8>
// CHECK-NOT: memref.alloc
func.func @alias(%in: memref<100xi8>, %flag: i1) {
  %a = memref.alloc() : memref<100xi8>
  %either = arith.select %flag, %a, %in : memref<100xi8>
  %b = memref.alloc() : memref<100xi8>
  call @step(%either, %b) : (memref<100xi8>, memref<100xi8>) -> ()
  return
}

// CHECK-LABEL: @outlives(
// CHECK-NOT: memref.view
func.func @outlives(%in: memref<100xi8>, %n: index) -> memref<100xi8> {
  %out = memref.alloc() : memref<100xi8>
  scf.forall (%i) in (%n) {
    %scratch = memref.alloc() : memref<100xi8>
    func.call @step(%scratch, %out) : (memref<100xi8>, memref<100xi8>) -> ()
  }
  return %out : memref<100xi8>
}

// The buffers of a loop's body share bytes too, but not with one that the loop only uses.
// CHECK-LABEL: @in_loop(
// CHECK-SAME: memref<384xi8>)
func.func @in_loop(%out: memref<100xi8>, %n: index) attributes {quant_ops.entry} {
  %c1 = arith.constant 1 : index
  %older = memref.alloc() : memref<100xi8>
  scf.for %i = %c1 to %n step %c1 {
    %a = memref.alloc() : memref<100xi8>
    %b = memref.alloc() : memref<100xi8>
    %c = memref.alloc() : memref<100xi8>
    func.call @step(%older, %a) : (memref<100xi8>, memref<100xi8>) -> ()
    func.call @step(%a, %b) : (memref<100xi8>, memref<100xi8>) -> ()
    func.call @step(%b, %c) : (memref<100xi8>, memref<100xi8>) -> ()
    func.call @step(%c, %out) : (memref<100xi8>, memref<100xi8>) -> ()
  }
  return
}

// CHECK-LABEL: func.func private @callee(
// CHECK-SAME: {quant_ops.result = 0 : i64}, %{{.*}}: memref<128xi8>) {
func.func private @callee(%in: memref<100xi8>) -> memref<100xi8> {
  %a = memref.alloc() : memref<100xi8>
  %out = memref.alloc() : memref<100xi8>
  call @step(%in, %a) : (memref<100xi8>, memref<100xi8>) -> ()
  call @step(%a, %out) : (memref<100xi8>, memref<100xi8>) -> ()
  return %out : memref<100xi8>
}

// CHECK-LABEL: @caller(
// CHECK-SAME: %[[IN:.*]]: memref<100xi8>, %[[OUT:.*]]: memref<100xi8> {quant_ops.result = 0 : i64}, %[[SPACE:.*]]: memref<128xi8>)
// CHECK-NEXT: call @callee(%[[IN]], %[[OUT]], %[[SPACE]])
func.func @caller(%in: memref<100xi8>) -> memref<100xi8> attributes {quant_ops.entry} {
  %out = call @callee(%in) : (memref<100xi8>) -> memref<100xi8>
  return %out : memref<100xi8>
}

// -----

// CHECK-LABEL: @empty_result(
// CHECK-NOT: memref.reinterpret_cast
// CHECK: return{{$}}
func.func @empty_result() -> memref<6x0xi8> attributes {quant_ops.entry} {
  %blocks = memref.alloc() : memref<3x2x0xi8>
  %rows = memref.collapse_shape %blocks [[0, 1], [2]] : memref<3x2x0xi8> into memref<6x0xi8>
  return %rows : memref<6x0xi8>
}

// -----

func.func private @use(memref<8589934592xf32>)

// expected-error @below {{the workspace (34359738368 bytes) is over the limit of 17179869184}}
func.func @huge() {
  %a = memref.alloc() : memref<8589934592xf32>
  call @use(%a) : (memref<8589934592xf32>) -> ()
  return
}
