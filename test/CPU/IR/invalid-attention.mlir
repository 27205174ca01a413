// RUN: quant-opt %s --split-input-file --verify-diagnostics

#q = affine_map<(s, t, c) -> (s, c)>
#k = affine_map<(s, t, c) -> (t, c)>
func.func @target(%x: tensor<4x8xf32>, %y: tensor<4x8xf32>, %count: index) {
  // expected-error @+1 {{the target (z80) must be one of}}
  %0 = quant_cpu.attention target("z80") depth(8) key_count(%count)
    ins(%x, %x, %x : tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>) maps([#q, #k, #k])
    scratch_type(memref<1x2048xf32>) outs(%y : tensor<4x8xf32>) {
  ^bb0(%product: f32, %s: index, %t: index):
    quant_cpu.yield %product : f32
  } -> tensor<4x8xf32>
  return
}

// -----

#q = affine_map<(s, t, c) -> (s, c)>
#k = affine_map<(s, t, c) -> (t, c)>
func.func @channels(%x: tensor<4x8xf32>, %y: tensor<4x?xf32>, %count: index) {
  // expected-error @+1 {{the result ('tensor<4x?xf32>') must have rows and static channels, and depth (8) must be positive}}
  %0 = quant_cpu.attention target("avx2") depth(8) key_count(%count)
    ins(%x, %x, %x : tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>) maps([#q, #k, #k])
    scratch_type(memref<1x2048xf32>) outs(%y : tensor<4x?xf32>) {
  ^bb0(%product: f32, %s: index, %t: index):
    quant_cpu.yield %product : f32
  } -> tensor<4x?xf32>
  return
}

// -----

#q = affine_map<(s, t, c) -> (s, c)>
#k = affine_map<(s, t, c) -> (t, c)>
func.func @scratch(%x: tensor<4x8xf32>, %y: tensor<4x8xf32>, %count: index, %room: memref<1x2048xf32>) {
  // expected-error @+1 {{needs scratch on buffers, and takes none on tensors}}
  %0 = quant_cpu.attention target("avx2") depth(8) key_count(%count)
    ins(%x, %x, %x : tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>) maps([#q, #k, #k])
    scratch_type(memref<1x2048xf32>) scratch(%room : memref<1x2048xf32>) outs(%y : tensor<4x8xf32>) {
  ^bb0(%product: f32, %s: index, %t: index):
    quant_cpu.yield %product : f32
  } -> tensor<4x8xf32>
  return
}

// -----

#q = affine_map<(s, t, c) -> (s, c)>
#k = affine_map<(s, t, c) -> (t, c)>
func.func @maps(%x: tensor<4x8xf32>, %y: tensor<4x8xf32>, %count: index) {
  // expected-error @+1 {{the number of maps (2) must be that of inputs (3)}}
  %0 = quant_cpu.attention target("avx2") depth(8) key_count(%count)
    ins(%x, %x, %x : tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>) maps([#q, #k])
    scratch_type(memref<1x2048xf32>) outs(%y : tensor<4x8xf32>) {
  ^bb0(%product: f32, %s: index, %t: index):
    quant_cpu.yield %product : f32
  } -> tensor<4x8xf32>
  return
}

// -----

#q = affine_map<(s, t, c) -> (s, c)>
#k = affine_map<(s, t, c) -> (t floordiv 2, c)>
func.func @divides(%x: tensor<4x8xf32>, %y: tensor<4x8xf32>, %count: index) {
  // expected-error @+1 {{must go from the loops (3) to the dimensions of its input ('tensor<4x8xf32>'), and divide only the batch}}
  %0 = quant_cpu.attention target("avx2") depth(8) key_count(%count)
    ins(%x, %x, %x : tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>) maps([#q, #k, #k])
    scratch_type(memref<1x2048xf32>) outs(%y : tensor<4x8xf32>) {
  ^bb0(%product: f32, %s: index, %t: index):
    quant_cpu.yield %product : f32
  } -> tensor<4x8xf32>
  return
}

// -----

#q = affine_map<(s, t, c) -> (s, c)>
#k = affine_map<(s, t, c) -> (t, c)>
func.func @region(%x: tensor<4x8xf32>, %y: tensor<4x8xf32>, %count: index) {
  // expected-error @+1 {{the region's arguments ('f32') must be a product, its indices and an element of each extra}}
  %0 = quant_cpu.attention target("avx2") depth(8) key_count(%count)
    ins(%x, %x, %x : tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>) maps([#q, #k, #k])
    scratch_type(memref<1x2048xf32>) outs(%y : tensor<4x8xf32>) {
  ^bb0(%product: f32):
    quant_cpu.yield %product : f32
  } -> tensor<4x8xf32>
  return
}

// -----

#q = affine_map<(s, t, c) -> (s, c)>
#k = affine_map<(s, t, c) -> (t, c)>
func.func @rounding(%x: tensor<4x8xf32>, %y: tensor<4x8xf32>, %count: index) {
  // expected-error @+1 {{must yield a weight just if it rounds them}}
  %0 = quant_cpu.attention target("avx2") depth(8) key_count(%count)
    ins(%x, %x, %x : tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>) maps([#q, #k, #k])
    scratch_type(memref<1x2048xf32>) outs(%y : tensor<4x8xf32>) {
  ^bb0(%product: f32, %s: index, %t: index):
    quant_cpu.yield %product, %product : f32
  } -> tensor<4x8xf32>
  return
}
