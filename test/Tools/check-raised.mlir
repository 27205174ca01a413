// Every odd sum is a tie, which integer sums and float ones may round apart. That is one step of a
// layer, but only raising shows where the layer ends.
// RUN: %{save} %t "int8(arange(256).reshape(16, 16) * 7 % 11)" "int8(arange(256).reshape(16, 16) * 5 % 7 - 3)"
// RUN: quant-run %s --input=%t0.npy --input=%t1.npy --check | FileCheck %s
// CHECK: elements differ, by at most 1{{$}}
// CHECK: layers checked, 1 differ, 0 by more than rounding

!codes = tensor<16x16xi8>
!reals = tensor<16x16xf32>
#same = affine_map<(i, j) -> (i, j)>
#each = {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}

func.func private @dequantize(%q: !codes, %scale: f32) -> !reals {
  %empty = tensor.empty() : !reals
  %y = linalg.generic #each ins(%q : !codes) outs(%empty : !reals) {
  ^bb0(%code: i8, %out: f32):
    %0 = arith.sitofp %code : i8 to f32
    %1 = arith.mulf %0, %scale : f32
    linalg.yield %1 : f32
  } -> !reals
  return %y : !reals
}

func.func @main(%a: !codes, %b: !codes) -> !reals {
  %tenth = arith.constant 0.1 : f32
  %step = arith.constant 0.02 : f32
  %least = arith.constant -128.0 : f32
  %most = arith.constant 127.0 : f32
  %zeros = arith.constant dense<0.0> : !reals
  %x = call @dequantize(%a, %tenth) : (!codes, f32) -> !reals
  %w = call @dequantize(%b, %tenth) : (!codes, f32) -> !reals
  %product = linalg.matmul ins(%x, %w : !reals, !reals) outs(%zeros : !reals) -> !reals
  %empty = tensor.empty() : !codes
  %q = linalg.generic #each ins(%product : !reals) outs(%empty : !codes) {
  ^bb0(%real: f32, %out: i8):
    %0 = arith.divf %real, %step : f32
    %1 = math.roundeven %0 : f32
    %2 = arith.maximumf %1, %least : f32
    %3 = arith.minimumf %2, %most : f32
    %4 = arith.fptosi %3 : f32 to i8
    linalg.yield %4 : i8
  } -> !codes
  %y = call @dequantize(%q, %step) : (!codes, f32) -> !reals
  return %y : !reals
}
