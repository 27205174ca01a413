// RUN: quant-opt %s --quant-ops-cpu-inline | FileCheck %s --implicit-check-not=@square

func.func private @square(%x: f32) -> f32 {
  %0 = arith.mulf %x, %x : f32
  return %0 : f32
}

func.func private @foreign(f32) -> f32

// CHECK-LABEL: @main(
// CHECK-NEXT: %[[A:.*]] = arith.mulf %arg0, %arg0
// CHECK-NEXT: %[[B:.*]] = arith.mulf %[[A]], %[[A]]
// CHECK-NEXT: call @foreign(%[[B]])
func.func @main(%x: f32) -> f32 {
  %0 = call @square(%x) : (f32) -> f32
  %1 = call @square(%0) : (f32) -> f32
  %2 = call @foreign(%1) : (f32) -> f32
  return %2 : f32
}
