// Each of these products stays as it is, and a remark gives the one reason.
// RUN: quant-opt %s -o %t
// RUN: quant-opt %s --convert-linalg-to-quant-ops --remarks-filter=quant-ops 2> %t.remarks | diff %t -
// RUN: FileCheck %s --input-file=%t.remarks --implicit-check-not=remark:

#x = affine_map<(m, n, k) -> (m, k)>
#w = affine_map<(m, n, k) -> (k, n)>
#y = affine_map<(m, n, k) -> (m, n)>
#with_offsets = {indexing_maps = [#x, #w, #y, #y], iterator_types = ["parallel", "parallel", "reduction"]}
#matmul = {indexing_maps = [#x, #w, #y], iterator_types = ["parallel", "parallel", "reduction"]}
#window = affine_map<(p, tap) -> (p * 2 + tap)>
!f = tensor<2x2xf32>
!h = tensor<2x2xf16>
!i = tensor<2x2xi8>
!sums = tensor<2x2xi32>

func.func @integers(%q: !i, %init: !sums, %wide: tensor<2x2xi64>, %z: i32, %odd: tensor<2x2xi9>)
    -> (tensor<2x2xi64>, !sums, !sums, !sums) {
  // CHECK: remark: {{.*}}Reason="its sums are not f32 or i32"{{.*}}linalg.matmul is left as it is
  %0 = linalg.matmul ins(%q, %q : !i, !i) outs(%wide : tensor<2x2xi64>) -> tensor<2x2xi64>
  // CHECK: remark: {{.*}}Reason="subtracting a zero point may wrap"
  %1 = linalg.quantized_matmul ins(%q, %q, %z, %z : !i, !i, i32, i32) outs(%init : !sums) -> !sums
  %far = arith.constant 128 : i32
  // CHECK: remark: {{.*}}Reason="a zero point is not one number, known to be within the range of the codes"
  %2 = linalg.quantized_matmul ins(%q, %q, %far, %far : !i, !i, i32, i32) outs(%init : !sums) -> !sums
  // CHECK: remark: {{.*}}Reason="a factor is not a tensor of codes of 2, 4, 8 or 16 bits"
  %3 = linalg.matmul ins(%q, %odd : !i, tensor<2x2xi9>) outs(%init : !sums) -> !sums
  return %0, %1, %2, %3 : tensor<2x2xi64>, !sums, !sums, !sums
}

func.func @narrow_floats(%x: !f, %half: !h, %q: !i, %wide: tensor<2x2xi16>) -> (!h, !f) {
  // CHECK: remark: {{.*}}Reason="it rounds its sums to less than f32; see the option excess-precision"
  // CHECK-SAME: linalg.matmul is left in float
  %0 = linalg.matmul ins(%half, %q : !h, !i) outs(%half : !h) -> !h
  %rounded = arith.sitofp %wide : tensor<2x2xi16> to !h
  // CHECK: remark: {{.*}}Reason="neither factor is exactly a dequantized tensor"
  %1 = linalg.matmul ins(%x, %rounded : !f, !h) outs(%x : !f) -> !f
  return %0, %1 : !h, !f
}

func.func @bodies(%x: !f, %q: !i, %log: memref<f32>) -> (!f, !f, !f) {
  // CHECK: remark: {{.*}}Reason="a factor would need an element for each product"
  %0 = linalg.generic #with_offsets ins(%x, %q, %x : !f, !i, !f) outs(%x : !f) {
  ^bb0(%a: f32, %code: i8, %offset: f32, %out: f32):
    %u = arith.subf %a, %offset : f32
    %w = arith.sitofp %code : i8 to f32
    %p = arith.mulf %u, %w : f32
    %y = arith.addf %out, %p : f32
    linalg.yield %y : f32
  } -> !f
  // CHECK: remark: {{.*}}Reason="a factor is not computed from the inputs alone"
  %1 = linalg.generic #matmul ins(%x, %q : !f, !i) outs(%x : !f) {
  ^bb0(%a: f32, %code: i8, %out: f32):
    %u = memref.load %log[] : memref<f32>
    %w = arith.sitofp %code : i8 to f32
    %p = arith.mulf %u, %w : f32
    %y = arith.addf %out, %p : f32
    linalg.yield %y : f32
  } -> !f
  // CHECK: remark: {{.*}}Reason="it has effects"
  %2 = linalg.generic #matmul ins(%x, %q : !f, !i) outs(%x : !f) {
  ^bb0(%a: f32, %code: i8, %out: f32):
    memref.store %a, %log[] : memref<f32>
    %w = arith.sitofp %code : i8 to f32
    %p = arith.mulf %a, %w : f32
    %y = arith.addf %out, %p : f32
    linalg.yield %y : f32
  } -> !f
  return %0, %1, %2 : !f, !f, !f
}

// The windows skip every other divisor, which may be zero.
func.func @division(%x: tensor<8xi8>, %divisors: tensor<8xi8>, %w: tensor<1xi8>, %init: tensor<4xi32>) -> tensor<4xi32> {
  // CHECK: remark: {{.*}}Reason="a factor is not a tensor of codes
  %y = linalg.generic {indexing_maps = [#window, #window, affine_map<(p, tap) -> (tap)>, affine_map<(p, tap) -> (p)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%x, %divisors, %w : tensor<8xi8>, tensor<8xi8>, tensor<1xi8>) outs(%init : tensor<4xi32>) {
  ^bb0(%a: i8, %divisor: i8, %b: i8, %out: i32):
    %0 = arith.divsi %a, %divisor : i8
    %1 = arith.extsi %0 : i8 to i32
    %2 = arith.extsi %b : i8 to i32
    %3 = arith.muli %1, %2 : i32
    %4 = arith.addi %out, %3 : i32
    linalg.yield %4 : i32
  } -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// The scales cover only the part of the input that the windows reach.
func.func @blocks_under_window(%x: tensor<20xi8>, %s: tensor<4xf32>, %w: tensor<2xi8>, %init: tensor<4xf32>)
    -> tensor<4xf32> {
  // CHECK: remark: {{.*}}Reason="its indices are not those of a matmul, or of a convolution
  %y = linalg.generic {indexing_maps = [#window, affine_map<(p, tap) -> ((p * 2 + tap) floordiv 3)>,
                                        affine_map<(p, tap) -> (tap)>, affine_map<(p, tap) -> (p)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%x, %s, %w : tensor<20xi8>, tensor<4xf32>, tensor<2xi8>) outs(%init : tensor<4xf32>) {
  ^bb0(%a: i8, %scale: f32, %b: i8, %out: f32):
    %0 = arith.sitofp %a : i8 to f32
    %1 = arith.mulf %0, %scale : f32
    %2 = arith.sitofp %b : i8 to f32
    %3 = arith.mulf %1, %2 : f32
    %4 = arith.addf %out, %3 : f32
    linalg.yield %4 : f32
  } -> tensor<4xf32>
  return %y : tensor<4xf32>
}
