// DEFINE: %{shorten} = quant-opt %s --quant-ops-cpu-shorten-bodies
// RUN: %{shorten}=target=avx512-vbmi | FileCheck %s --check-prefixes=CHECK,PERMUTE
// RUN: %{shorten}=target=avx2 | FileCheck %s --check-prefixes=CHECK,SHUFFLE
// RUN: %{shorten}=target=portable | FileCheck %s --check-prefix=PORTABLE
// RUN: not %{shorten}=target=z80 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: %python %S/Inputs/activations.py %t
// PORTABLE-NOT: tensor.extract
// UNKNOWN: error: the target (z80) must be one of

#each = affine_map<(i) -> (i)>
#binary = {indexing_maps = [#each, #each, #each], iterator_types = ["parallel"]}

// A short function is worth a table only where a lookup is two instructions.
// CHECK-LABEL: @table
// PERMUTE: %[[TABLE:.*]] = arith.constant dense<"0x00071A39{{.*}}"> : tensor<256xi8>
// PERMUTE: ^bb0(%[[X:.*]]: i8, %[[Y:.*]]: i8, %{{.*}}: i8):
// PERMUTE-NEXT: %[[I:.*]] = arith.index_castui %[[X]]
// PERMUTE-NEXT: %[[ENTRY:.*]] = tensor.extract %[[TABLE]][%[[I]]]
// PERMUTE-NEXT: arith.addi %[[ENTRY]], %[[Y]]
// SHUFFLE-NOT: tensor.extract
func.func @table(%xs: tensor<64xi8>, %ys: tensor<64xi8>) -> tensor<64xi8> {
  %0 = linalg.generic #binary ins(%xs, %ys : tensor<64xi8>, tensor<64xi8>) outs(%xs : tensor<64xi8>) {
  ^bb0(%x: i8, %y: i8, %out: i8):
    %1 = arith.muli %x, %x : i8
    %2 = arith.addi %1, %1 : i8
    %3 = arith.addi %2, %1 : i8
    %4 = arith.addi %3, %1 : i8
    %5 = arith.addi %4, %1 : i8
    %6 = arith.addi %5, %1 : i8
    %7 = arith.addi %6, %x : i8
    %sum = arith.addi %7, %y : i8
    linalg.yield %sum : i8
  } -> tensor<64xi8>
  return %0 : tensor<64xi8>
}

// With scales below 1, any sum still fits i32, so the clamp can follow the conversion.
// CHECK-LABEL: @small_scales
// CHECK: math.roundeven
// CHECK-NEXT: arith.fptosi
// CHECK: arith.maxsi
func.func @small_scales(%sums: tensor<2xi32>, %init: tensor<2xi8>) -> tensor<2xi8> {
  %scales = arith.constant dense<[0.5, -0.25]> : tensor<2xf32>
  %min = arith.constant 0.0 : f32
  %max = arith.constant 255.0 : f32
  %0 = linalg.generic #binary ins(%sums, %scales : tensor<2xi32>, tensor<2xf32>) outs(%init : tensor<2xi8>) {
  ^bb0(%sum: i32, %scale: f32, %out: i8):
    %1 = arith.sitofp %sum : i32 to f32
    %2 = arith.mulf %1, %scale : f32
    %3 = math.roundeven %2 : f32
    %4 = arith.maxnumf %3, %min : f32
    %5 = arith.minnumf %4, %max : f32
    %6 = arith.fptosi %5 : f32 to i32
    %7 = arith.trunci %6 : i32 to i8
    linalg.yield %7 : i8
  } -> tensor<2xi8>
  return %0 : tensor<2xi8>
}

// CHECK-LABEL: @large_scales
// CHECK-NOT: arith.fptosi
// CHECK-COUNT-2: arith.select
// CHECK: arith.bitcast
func.func @large_scales(%sums: tensor<2xi32>, %init: tensor<2xi8>) -> tensor<2xi8> {
  %scales = arith.constant dense<[0.5, -1.0]> : tensor<2xf32>
  %min = arith.constant 0.0 : f32
  %max = arith.constant 255.0 : f32
  %0 = linalg.generic #binary ins(%sums, %scales : tensor<2xi32>, tensor<2xf32>) outs(%init : tensor<2xi8>) {
  ^bb0(%sum: i32, %scale: f32, %out: i8):
    %1 = arith.sitofp %sum : i32 to f32
    %2 = arith.mulf %1, %scale : f32
    %3 = math.roundeven %2 : f32
    %4 = arith.maxnumf %3, %min : f32
    %5 = arith.minnumf %4, %max : f32
    %6 = arith.fptosi %5 : f32 to i32
    %7 = arith.trunci %6 : i32 to i8
    linalg.yield %7 : i8
  } -> tensor<2xi8>
  return %0 : tensor<2xi8>
}
