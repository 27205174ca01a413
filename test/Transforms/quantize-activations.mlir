// RUN: quant-opt %s --quant-ops-quantize-activations --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not=quantize_dynamic
// RUN: quant-opt %s --quant-ops-quantize-activations=per-row --mlir-print-local-scope \
// RUN:   | FileCheck %s --check-prefix=ROW
// RUN: quant-opt %s --quant-ops-quantize-activations=block-size=64 --mlir-print-local-scope \
// RUN:   | FileCheck %s --check-prefix=SIZE
// RUN: quant-opt %s --quant-ops-quantize-activations --remarks-filter=quant-ops -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not=remark:

// RUN: not quant-opt %s --quant-ops-quantize-activations=block-size=-4 2>&1 | FileCheck %s --check-prefix=RANGE -DSIZE=-4
// RUN: not quant-opt %s --quant-ops-quantize-activations=block-size=1 2>&1 | FileCheck %s --check-prefix=RANGE -DSIZE=1
// RUN: not quant-opt %s --quant-ops-quantize-activations=block-size=2147483648 2>&1 \
// RUN:   | FileCheck %s --check-prefix=RANGE -DSIZE=2147483648
// RUN: not quant-opt %s --quant-ops-quantize-activations='block-size=32 per-row' 2>&1 | FileCheck %s --check-prefix=BOTH
// RANGE: error: quant-ops-quantize-activations: block-size ([[SIZE]]) must be 0, or at least 2 and below 2^31
// BOTH: error: quant-ops-quantize-activations: block-size (32) and per-row exclude each other

!blocks = !quant_ops.tensor<8x128xi4, per_block<1, 32>, symmetric, scale = f16>
!offsets = !quant_ops.tensor<8x128xui5, per_block<1, 32>, offset = f32>
!table = !quant_ops.tensor<128x8xui1, per_block<16, 1>, symmetric, table = dense<[-1, 1]> : tensor<2xi8>>
!channels = !quant_ops.tensor<8x128xi8, per_channel<0>, symmetric>

// CHECK-LABEL: func @shared
//       CHECK:   %[[BY16:.*]] = quant_ops.quantize_dynamic %arg0 {{.*}}<2x?x128xi8, per_block<1, 1, 16>, symmetric>
//       CHECK:   %[[BY32:.*]] = quant_ops.quantize_dynamic %arg0 {{.*}}<2x?x128xi8, per_block<1, 1, 32>, symmetric>
//       CHECK:   quant_ops.matmul %[[BY32]], %arg1
//       CHECK:   quant_ops.matmul %[[BY32]], %arg2
//       CHECK:   quant_ops.matmul %[[BY16]], %arg3
//   ROW-LABEL: func @shared
//    ROW-NEXT:   %[[X:.*]] = quant_ops.quantize_dynamic %arg0 {{.*}}per_block<1, 1, *>, symmetric>
// ROW-COUNT-3:   quant_ops.matmul %[[X]]
//  SIZE-LABEL: func @shared
//   SIZE-NEXT:   %[[X:.*]] = quant_ops.quantize_dynamic %arg0 {{.*}}per_block<1, 1, 64>, symmetric>
// SIZE-COUNT-3:  quant_ops.matmul %[[X]]
!y = tensor<2x?x8xf32>
func.func @shared(%x: tensor<2x?x128xf32>, %a: !blocks, %b: !offsets, %c: !table) -> (!y, !y, !y) {
  %q = quant_ops.matmul %x, %a {transpose_b} : (tensor<2x?x128xf32>, !blocks) -> !y
  %k = quant_ops.matmul %x, %b {transpose_b} : (tensor<2x?x128xf32>, !offsets) -> !y
  %v = quant_ops.matmul %x, %c : (tensor<2x?x128xf32>, !table) -> !y
  return %q, %k, %v : !y, !y, !y
}

// CHECK-LABEL: func @dequantized_and_transposed
//  CHECK-NEXT:   %[[X:.*]] = quant_ops.quantize_dynamic %arg0 : (tensor<3x128xbf16>) {{.*}}per_block<1, *>, symmetric>
//  CHECK-NEXT:   quant_ops.matmul %[[X]], %arg1 {transpose_b} {{.*}} -> tensor<3x8xbf16>
func.func @dequantized_and_transposed(%x: tensor<3x128xbf16>, %w: !channels) -> tensor<3x8xbf16> {
  %real = quant_ops.dequantize %w : (!channels) -> tensor<8x128xbf16>
  %empty = tensor.empty() : tensor<128x8xbf16>
  %t = linalg.transpose ins(%real : tensor<8x128xbf16>) outs(%empty : tensor<128x8xbf16>) permutation = [1, 0]
  %y = quant_ops.matmul %x, %t : (tensor<3x128xbf16>, tensor<128x8xbf16>) -> tensor<3x8xbf16>
  return %y : tensor<3x8xbf16>
}

// One that is there already serves only if it is the same, and comes first.
// CHECK-LABEL: func @known
//  CHECK-NEXT:   %[[X:.*]] = quant_ops.quantize_dynamic %arg0 :
//  CHECK-NEXT:   quant_ops.quantize_dynamic %arg0 {qmax = 63
//       CHECK:   scf.if
//  CHECK-NEXT:     quant_ops.matmul %[[X]]
//       CHECK:     quant_ops.matmul %[[X]]
//       CHECK:   quant_ops.quantize_dynamic %arg0 :
!rows = !quant_ops.tensor<3x128xi8, per_block<1, *>, symmetric>
func.func @known(%x: tensor<3x128xf32>, %a: !channels, %b: !channels, %c: i1) -> (tensor<3x8xf32>, !rows, !rows) {
  %narrow = quant_ops.quantize_dynamic %x {qmax = 63} : (tensor<3x128xf32>) -> !rows
  %y = scf.if %c -> tensor<3x8xf32> {
    %y = quant_ops.matmul %x, %a {transpose_b} : (tensor<3x128xf32>, !channels) -> tensor<3x8xf32>
    scf.yield %y : tensor<3x8xf32>
  } else {
    %y = quant_ops.matmul %x, %b {transpose_b} : (tensor<3x128xf32>, !channels) -> tensor<3x8xf32>
    scf.yield %y : tensor<3x8xf32>
  }
  %late = quant_ops.quantize_dynamic %x : (tensor<3x128xf32>) -> !rows
  return %y, %narrow, %late : tensor<3x8xf32>, !rows, !rows
}

// CHECK-LABEL: func @convolutions
//   CHECK-DAG:   quant_ops.quantize_dynamic %arg0 {{.*}}<1x4x5xi8, symmetric>
//   CHECK-DAG:   quant_ops.quantize_dynamic %arg1 {{.*}}<?x4x5xi8, per_channel<0>, symmetric>
!kernel = !quant_ops.tensor<2x4x3xi8, per_channel<0>, symmetric>
func.func @convolutions(%one: tensor<1x4x5xf32>, %many: tensor<?x4x5xf32>, %w: !kernel)
    -> (tensor<1x2x3xf32>, tensor<?x2x3xf32>) {
  %a = quant_ops.conv %one, %w : (tensor<1x4x5xf32>, !kernel) -> tensor<1x2x3xf32>
  %b = quant_ops.conv %many, %w : (tensor<?x4x5xf32>, !kernel) -> tensor<?x2x3xf32>
  return %a, %b : tensor<1x2x3xf32>, tensor<?x2x3xf32>
}

!fp8 = !quant_ops.tensor<4x4xf8E4M3FN, symmetric>
!zero = !quant_ops.tensor<4x4xui4, zero_point = f32>
!reals = !quant_ops.tensor<4x4xui1, symmetric, table = dense<[-0.5, 1.0]> : tensor<2xf32>>
!terms = !quant_ops.tensor<4x4xi8, per_channel<0>, symmetric>
!bytes = !quant_ops.tensor<4x4xi8, symmetric>
!x = tensor<4x4xf32>

// CHECK-LABEL: func @left_alone
func.func @left_alone(%x: !x, %fp8: !fp8, %zero: !zero, %reals: !reals, %terms: !terms, %bytes: !bytes)
    -> (!x, !x, !x, !x, !x, !x, !x, !x) {
  // REMARK: [[#@LINE+1]]:{{.*}} remark: {{.*}}quantize-activations{{.*}}would gain nothing: its codes are floats
  %0 = quant_ops.matmul %x, %fp8 : (!x, !fp8) -> !x
  // REMARK: [[#@LINE+1]]:{{.*}} remark: {{.*}}would gain nothing: a zero point is float
  %1 = quant_ops.matmul %x, %zero : (!x, !zero) -> !x
  // REMARK: [[#@LINE+1]]:{{.*}} remark: {{.*}}would gain nothing: a table holds floats
  %2 = quant_ops.matmul %x, %reals : (!x, !reals) -> !x
  // REMARK: [[#@LINE+1]]:{{.*}} remark: {{.*}}would gain nothing: the parameters change with each term
  %3 = quant_ops.matmul %x, %terms : (!x, !terms) -> !x
  %half = quant_ops.dequantize %bytes : (!bytes) -> tensor<4x4xf16>
  // REMARK: [[#@LINE+1]]:{{.*}} remark: {{.*}}the input is already quantized
  %4 = quant_ops.matmul %half, %bytes : (tensor<4x4xf16>, !bytes) -> !x
  %5 = quant_ops.matmul %x, %x : (!x, !x) -> !x
  %6 = quant_ops.matmul %bytes, %x : (!bytes, !x) -> !x
  %7 = quant_ops.matmul %bytes, %bytes : (!bytes, !bytes) -> !x
  return %0, %1, %2, %3, %4, %5, %6, %7 : !x, !x, !x, !x, !x, !x, !x, !x
}

// CHECK-LABEL: func @wide_weight
func.func @wide_weight(%x: !x, %w: !quant_ops.tensor<4x4xi32, symmetric>) -> !x {
  // REMARK: [[#@LINE+1]]:{{.*}} remark: {{.*}}the weight is not quantized to 16 bits or fewer
  %y = quant_ops.matmul %x, %w : (!x, !quant_ops.tensor<4x4xi32, symmetric>) -> !x
  return %y : !x
}
