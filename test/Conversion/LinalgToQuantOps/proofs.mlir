// What can be proved is raised. The seeded programs check the values of such code.
// RUN: quant-opt %s --convert-linalg-to-quant-ops | FileCheck %s
// RUN: quant-opt %s --convert-linalg-to-quant-ops --quant-ops-fuse-qdq | FileCheck %s --check-prefix=FUSED

!f = tensor<4xf32>
!i = tensor<4xi8>

// CHECK-LABEL: @rounding_modes
//       CHECK: quant_ops.dequantize {{.*}} -> tensor<4xf16>
//   CHECK-NOT: quant_ops
//       CHECK: arith.truncf {{.*}} upward : f32 to f16
//   CHECK-NOT: quant_ops
//       CHECK: arith.truncf {{.*}} downward : f64 to f32
func.func @rounding_modes(%q: !i, %s: f32, %wide: f64, %h: tensor<4xf16>, %f: !f) -> (tensor<4xf16>, tensor<4xf16>, !f) {
  %0 = linalg.map ins(%q : !i) outs(%h : tensor<4xf16>) (%a: i8, %out: f16) {
    %code = arith.sitofp %a : i8 to f32
    %real = arith.mulf %code, %s : f32
    %half = arith.truncf %real to_nearest_even : f32 to f16
    linalg.yield %half : f16
  }
  %1 = linalg.map ins(%q : !i) outs(%h : tensor<4xf16>) (%a: i8, %out: f16) {
    %code = arith.sitofp %a : i8 to f32
    %real = arith.mulf %code, %s : f32
    %half = arith.truncf %real upward : f32 to f16
    linalg.yield %half : f16
  }
  %2 = linalg.map ins(%q : !i) outs(%f : !f) (%a: i8, %out: f32) {
    %code = arith.sitofp %a : i8 to f32
    %scale = arith.truncf %wide downward : f64 to f32
    %real = arith.mulf %code, %scale : f32
    linalg.yield %real : f32
  }
  return %0, %1, %2 : tensor<4xf16>, tensor<4xf16>, !f
}

// CHECK-LABEL: @run_time_zero_points
//       CHECK: quant_ops.dequantize {{.*}} (!quant_ops.tensor<4xi8>)
//       CHECK: quant_ops.dequantize {{.*}} (!quant_ops.tensor<4xi8>)
//       CHECK: quant_ops.dequantize {{.*}} (!quant_ops.tensor<4xi8, zero_point = f32>)
func.func @run_time_zero_points(%q: !i, %s: f32, %z: i32, %real: f32, %f: !f) -> (!f, !f, !f) {
  %0 = linalg.map ins(%q : !i) outs(%f : !f) (%a: i8, %out: f32) {
    %code = arith.extsi %a : i8 to i32
    %centred = arith.subi %code, %z overflow<nsw> : i32
    %steps = arith.sitofp %centred : i32 to f32
    %y = arith.mulf %steps, %s : f32
    linalg.yield %y : f32
  }
  %low = arith.constant -128.0 : f32
  %high = arith.constant 127.0 : f32
  %above = arith.maximumf %real, %low : f32
  %within = arith.minimumf %above, %high : f32
  %clamped = arith.fptosi %within : f32 to i64
  %1 = linalg.map ins(%q : !i) outs(%f : !f) (%a: i8, %out: f32) {
    %code = arith.extsi %a : i8 to i64
    %centred = arith.subi %code, %clamped : i64
    %steps = arith.sitofp %centred : i64 to f32
    %y = arith.mulf %steps, %s : f32
    linalg.yield %y : f32
  }
  %2 = linalg.map ins(%q : !i) outs(%f : !f) (%a: i8, %out: f32) {
    %code = arith.sitofp %a : i8 to f32
    %rounded = arith.sitofp %z : i32 to f32
    %steps = arith.subf %code, %rounded : f32
    %y = arith.mulf %steps, %s : f32
    linalg.yield %y : f32
  }
  return %0, %1, %2 : !f, !f, !f
}

// A NaN gets the lowest code. Only the argument can hold one.
// CHECK-LABEL: @nan_to_a_bound
// CHECK-COUNT-2: quant_ops.quantize
// FUSED-LABEL: @nan_to_a_bound
//       FUSED: arith.cmpf ogt
//       FUSED: quant_ops.quantize
//   FUSED-NOT: arith.cmpf
//       FUSED: quant_ops.requantize
func.func @nan_to_a_bound(%x: !f) -> !i {
  %s = arith.constant dense<0.5> : !f
  %t = arith.constant dense<0.3> : !f
  %low = arith.constant dense<-128.0> : !f
  %high = arith.constant dense<127.0> : !f
  %0 = arith.divf %x, %s : !f
  %1 = math.roundeven %0 : !f
  %2 = arith.maxnumf %1, %low : !f
  %3 = arith.minnumf %2, %high : !f
  %4 = arith.fptosi %3 : !f to !i
  %5 = arith.sitofp %4 : !i to !f
  %6 = arith.mulf %5, %s : !f
  %7 = arith.divf %6, %t : !f
  %8 = math.roundeven %7 : !f
  %9 = arith.maxnumf %8, %low : !f
  %10 = arith.minnumf %9, %high : !f
  %11 = arith.fptosi %10 : !f to !i
  return %11 : !i
}

// With this scale, 0 too may have a NaN as its quotient, and ours would stay a NaN.
// CHECK-LABEL: @nan_in_fp8
//   CHECK-NOT: quant_ops
func.func @nan_in_fp8(%x: !f, %s: !f) -> tensor<4xf8E4M3FN> {
  %low = arith.constant dense<-448.0> : !f
  %high = arith.constant dense<448.0> : !f
  %0 = arith.divf %x, %s : !f
  %1 = arith.maxnumf %0, %low : !f
  %2 = arith.minnumf %1, %high : !f
  %3 = arith.truncf %2 : !f to tensor<4xf8E4M3FN>
  return %3 : tensor<4xf8E4M3FN>
}

// CHECK-LABEL: @side_effect
//   CHECK-NOT: quant_ops
//       CHECK: cf.assert
func.func @side_effect(%q: !i, %s: f32, %f: !f, %holds: i1) -> !f {
  %y = linalg.map ins(%q : !i) outs(%f : !f) (%a: i8, %out: f32) {
    cf.assert %holds, "kept"
    %code = arith.sitofp %a : i8 to f32
    %real = arith.mulf %code, %s : f32
    linalg.yield %real : f32
  }
  return %y : !f
}

// CHECK-LABEL: @no_window
//       CHECK: linalg.conv_1d
func.func @no_window(%x: tensor<2xf32>, %q: !quant_ops.tensor<4xi8>, %init: tensor<?xf32>) -> tensor<?xf32> {
  %w = quant_ops.dequantize %q : (!quant_ops.tensor<4xi8>) -> !f
  %y = linalg.conv_1d ins(%x, %w : tensor<2xf32>, !f) outs(%init : tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}
