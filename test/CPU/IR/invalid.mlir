// RUN: quant-opt %s --split-input-file --verify-diagnostics

func.func @target(%x: tensor<4x6xi8>, %w: tensor<1x3x8x2xi8>, %y: tensor<4x8xi32>) {
  // expected-error @+1 {{the target (z80) must be one of avx512-zen, avx512-vbmi,}}
  %0 = quant_cpu.kernel gemm target("z80") instruction("pmaddwd") tile(4, 8) task(4, 8)
    input(%x : tensor<4x6xi8>)
    weights(%w : tensor<1x3x8x2xi8>) weight_type(i8)
    scratch_types([memref<1x4x32xi16>, memref<1x4x8xi32>]) outs(%y : tensor<4x8xi32>) {
  ^bb0(%sum: i32):
    quant_cpu.yield %sum : i32
  } -> tensor<4x8xi32>
  return
}

// -----

func.func @instruction(%x: tensor<4x6xi8>, %w: tensor<1x3x8x2xi8>, %y: tensor<4x8xi32>) {
  // expected-error @+1 {{the instruction (sdot) must be one that the target (avx2) has}}
  %0 = quant_cpu.kernel gemm target("avx2") instruction("sdot") tile(4, 8) task(4, 8)
    input(%x : tensor<4x6xi8>)
    weights(%w : tensor<1x3x8x2xi8>) weight_type(i8)
    scratch_types([memref<1x4x32xi16>, memref<1x4x8xi32>]) outs(%y : tensor<4x8xi32>) {
  ^bb0(%sum: i32):
    quant_cpu.yield %sum : i32
  } -> tensor<4x8xi32>
  return
}

// -----

func.func @sizes(%x: tensor<4x6xi8>, %w: tensor<1x3x8x2xi8>, %y: tensor<4x8xi32>) {
  // expected-error @+1 {{groups and the sizes of the tile and the task (1, 4, 8, 0, 8) must be positive}}
  %0 = quant_cpu.kernel gemm target("avx2") instruction("pmaddwd") tile(4, 8) task(0, 8)
    input(%x : tensor<4x6xi8>)
    weights(%w : tensor<1x3x8x2xi8>) weight_type(i8)
    scratch_types([memref<1x4x32xi16>, memref<1x4x8xi32>]) outs(%y : tensor<4x8xi32>) {
  ^bb0(%sum: i32):
    quant_cpu.yield %sum : i32
  } -> tensor<4x8xi32>
  return
}

// -----

func.func @strides(%x: tensor<4x6xi8>, %w: tensor<1x3x8x2xi8>, %y: tensor<4x8xi32>) {
  // expected-error @+1 {{strides ([1, 1]) must have as many entries as the window (1)}}
  %0 = quant_cpu.kernel gemm target("avx2") instruction("pmaddwd") tile(4, 8) task(4, 8)
    input(%x : tensor<4x6xi8>) window([3]) strides([1, 1]) dilations([1, 1]) start([0, 0])
    weights(%w : tensor<1x3x8x2xi8>) weight_type(i8)
    scratch_types([memref<1x4x32xi16>, memref<1x4x8xi32>]) outs(%y : tensor<4x8xi32>) {
  ^bb0(%sum: i32):
    quant_cpu.yield %sum : i32
  } -> tensor<4x8xi32>
  return
}

// -----

func.func @convolution_rank(%x: tensor<4x6xi8>, %w: tensor<1x3x8x2xi8>, %y: tensor<4x8xi32>) {
  // expected-error @+1 {{the input ('tensor<4x6xi8>') must have rank 4}}
  %0 = quant_cpu.kernel gemm target("avx2") instruction("pmaddwd") tile(4, 8) task(4, 8)
    input(%x : tensor<4x6xi8>) window([3, 3]) strides([1, 1]) dilations([1, 1]) start([0, 0])
    weights(%w : tensor<1x3x8x2xi8>) weight_type(i8)
    scratch_types([memref<1x4x32xi16>, memref<1x4x8xi32>]) outs(%y : tensor<4x8xi32>) {
  ^bb0(%sum: i32):
    quant_cpu.yield %sum : i32
  } -> tensor<4x8xi32>
  return
}

// -----

func.func @matmul_rank(%x: tensor<4x6xi8>, %w: tensor<1x3x8x2xi8>, %y: tensor<8xi32>) {
  // expected-error @+1 {{the result ('tensor<8xi32>') must have rank 2 or more}}
  %0 = quant_cpu.kernel gemm target("avx2") instruction("pmaddwd") tile(4, 8) task(4, 8)
    input(%x : tensor<4x6xi8>)
    weights(%w : tensor<1x3x8x2xi8>) weight_type(i8)
    scratch_types([memref<1x4x32xi16>, memref<1x4x8xi32>]) outs(%y : tensor<8xi32>) {
  ^bb0(%sum: i32):
    quant_cpu.yield %sum : i32
  } -> tensor<8xi32>
  return
}

// -----

func.func @groups(%x: tensor<4x6xi8>, %w: tensor<1x3x8x2xi8>, %y: tensor<4x8xi32>) {
  // expected-error @+1 {{the channels of the input ('tensor<4x6xi8>') must be a static multiple of groups (4)}}
  %0 = quant_cpu.kernel gemm target("avx2") instruction("pmaddwd") tile(4, 8) task(4, 8)
    input(%x : tensor<4x6xi8>) groups(4)
    weights(%w : tensor<1x3x8x2xi8>) weight_type(i8)
    scratch_types([memref<1x4x32xi16>, memref<1x4x8xi32>]) outs(%y : tensor<4x8xi32>) {
  ^bb0(%sum: i32):
    quant_cpu.yield %sum : i32
  } -> tensor<4x8xi32>
  return
}

// -----

func.func @dynamic_channels(%x: tensor<4x6xi8>, %w: tensor<1x3x8x2xi8>, %y: tensor<4x?xi32>) {
  // expected-error @+1 {{the channels of the result ('tensor<4x?xi32>') must be a static multiple of groups (1)}}
  %0 = quant_cpu.kernel gemm target("avx2") instruction("pmaddwd") tile(4, 8) task(4, 8)
    input(%x : tensor<4x6xi8>)
    weights(%w : tensor<1x3x8x2xi8>) weight_type(i8)
    scratch_types([memref<1x4x32xi16>, memref<1x4x8xi32>]) outs(%y : tensor<4x?xi32>) {
  ^bb0(%sum: i32):
    quant_cpu.yield %sum : i32
  } -> tensor<4x?xi32>
  return
}

// -----

func.func @batch_rank(%x: tensor<4x6xi8>, %w: tensor<1x3x8x2xi8>, %y: tensor<4x8xi32>) {
  // expected-error @+1 {{batch_rank (1) must be from 0 to 0}}
  %0 = quant_cpu.kernel gemm target("avx2") instruction("pmaddwd") tile(4, 8) task(4, 8)
    input(%x : tensor<4x6xi8>) batch_rank(1)
    weights(%w : tensor<1x3x8x2xi8>) weight_type(i8)
    scratch_types([memref<1x4x32xi16>, memref<1x4x8xi32>]) outs(%y : tensor<4x8xi32>) {
  ^bb0(%sum: i32):
    quant_cpu.yield %sum : i32
  } -> tensor<4x8xi32>
  return
}

// -----

func.func @tile(%x: tensor<4x6xi8>, %w: tensor<1x3x8x2xi8>, %y: tensor<4x8xi32>) {
  // expected-error @+1 {{the tile's columns (12) must be a multiple of the instruction's (8)}}
  %0 = quant_cpu.kernel gemm target("avx2") instruction("pmaddwd") tile(4, 12) task(4, 8)
    input(%x : tensor<4x6xi8>)
    weights(%w : tensor<1x3x8x2xi8>) weight_type(i8)
    scratch_types([memref<1x4x32xi16>, memref<1x4x8xi32>]) outs(%y : tensor<4x8xi32>) {
  ^bb0(%sum: i32):
    quant_cpu.yield %sum : i32
  } -> tensor<4x8xi32>
  return
}

// -----

func.func @block_size(%x: tensor<4x6xi8>, %w: tensor<1x3x8x2xi8>, %y: tensor<4x8xi32>) {
  // expected-error @+1 {{block_size (0) must be positive if the weights have parameters or are unmasked}}
  %0 = quant_cpu.kernel gemm target("avx2") instruction("pmaddwd") tile(4, 8) task(4, 8) unmasked
    input(%x : tensor<4x6xi8>)
    weights(%w : tensor<1x3x8x2xi8>) weight_type(i8)
    scratch_types([memref<1x4x32xi16>, memref<1x4x8xi32>]) outs(%y : tensor<4x8xi32>) {
  ^bb0(%sum: i32):
    quant_cpu.yield %sum : i32
  } -> tensor<4x8xi32>
  return
}

// -----

func.func @winograd(%x: tensor<1x4x4x6xi8>, %w: tensor<1x3x8x2xi8>, %y: tensor<1x2x2x8xi32>) {
  // expected-error @+1 {{winograd needs the window ([3, 3]) to be [3, 3], and winograd_side (3) to be 2 or 4}}
  %0 = quant_cpu.kernel winograd target("avx2") instruction("pmaddwd") tile(4, 8) task(4, 8) winograd_side(3)
    input(%x : tensor<1x4x4x6xi8>) window([3, 3]) strides([1, 1]) dilations([1, 1]) start([0, 0])
    weights(%w : tensor<1x3x8x2xi8>) weight_type(i8)
    scratch_types([memref<1x4x32xi16>, memref<1x4x8xi32>]) outs(%y : tensor<1x2x2x8xi32>) {
  ^bb0(%sum: i32):
    quant_cpu.yield %sum : i32
  } -> tensor<1x2x2x8xi32>
  return
}

// -----

func.func @channelwise(%x: tensor<4x6xi8>, %w: tensor<1x3x8x2xi8>, %y: tensor<4x8xi32>) {
  // expected-error @+1 {{channelwise needs the window ([]) to have 2 dimensions}}
  %0 = quant_cpu.kernel channelwise target("avx2") instruction("pmaddwd") tile(4, 8) task(4, 8)
    input(%x : tensor<4x6xi8>)
    weights(%w : tensor<1x3x8x2xi8>) weight_type(i8)
    scratch_types([memref<1x4x32xi16>, memref<1x4x8xi32>]) outs(%y : tensor<4x8xi32>) {
  ^bb0(%sum: i32):
    quant_cpu.yield %sum : i32
  } -> tensor<4x8xi32>
  return
}

// -----

func.func @scratch(%x: tensor<4x6xi8>, %w: tensor<1x3x8x2xi8>, %y: tensor<4x8xi32>) {
  // expected-error @+1 {{the number of scratch types (2) must be 3, and that of scratch operands (0) must be 0}}
  %0 = quant_cpu.kernel gemm target("avx2") instruction("pmaddwd") tile(4, 8) task(4, 8) predecode
    input(%x : tensor<4x6xi8>)
    weights(%w : tensor<1x3x8x2xi8>) weight_type(i8)
    scratch_types([memref<1x4x32xi16>, memref<1x4x8xi32>]) outs(%y : tensor<4x8xi32>) {
  ^bb0(%sum: i32):
    quant_cpu.yield %sum : i32
  } -> tensor<4x8xi32>
  return
}

// -----

func.func @map_count(%x: tensor<4x6xi8>, %w: tensor<1x3x8x2xi8>, %y: tensor<4x8xi32>) {
  // expected-error @+1 {{the number of extra_maps (0) must be that of extras (1)}}
  %0 = quant_cpu.kernel gemm target("avx2") instruction("pmaddwd") tile(4, 8) task(4, 8)
    input(%x : tensor<4x6xi8>)
    weights(%w : tensor<1x3x8x2xi8>) weight_type(i8)
    scratch_types([memref<1x4x32xi16>, memref<1x4x8xi32>]) outs(%y : tensor<4x8xi32>)
    extras(%y : tensor<4x8xi32>) extra_maps([]) {
  ^bb0(%sum: i32):
    quant_cpu.yield %sum : i32
  } -> tensor<4x8xi32>
  return
}

// -----

func.func @map_rank(%x: tensor<4x6xi8>, %w: tensor<1x3x8x2xi8>, %y: tensor<4x8xi32>) {
  // expected-error @+1 {{a map (affine_map<(d0, d1) -> (d1)>) must go from the result's dimensions (2) to those of its extra ('tensor<4x8xi32>')}}
  %0 = quant_cpu.kernel gemm target("avx2") instruction("pmaddwd") tile(4, 8) task(4, 8)
    input(%x : tensor<4x6xi8>)
    weights(%w : tensor<1x3x8x2xi8>) weight_type(i8)
    scratch_types([memref<1x4x32xi16>, memref<1x4x8xi32>]) outs(%y : tensor<4x8xi32>)
    extras(%y : tensor<4x8xi32>) extra_maps([affine_map<(i, j) -> (j)>]) {
  ^bb0(%sum: i32):
    quant_cpu.yield %sum : i32
  } -> tensor<4x8xi32>
  return
}

// -----

func.func @arguments(%x: tensor<4x6xi8>, %w: tensor<1x3x8x2xi8>, %y: tensor<4x8xi32>) {
  // expected-error @+1 {{the epilogue's arguments ('i32', 'f32') must be a sum and an element of each extra ('i32')}}
  %0 = quant_cpu.kernel gemm target("avx2") instruction("pmaddwd") tile(4, 8) task(4, 8)
    input(%x : tensor<4x6xi8>)
    weights(%w : tensor<1x3x8x2xi8>) weight_type(i8)
    scratch_types([memref<1x4x32xi16>, memref<1x4x8xi32>]) outs(%y : tensor<4x8xi32>) {
  ^bb0(%sum: i32, %other: f32):
    quant_cpu.yield %sum : i32
  } -> tensor<4x8xi32>
  return
}

// -----

func.func @yield(%x: tensor<4x6xi8>, %w: tensor<1x3x8x2xi8>, %y: tensor<4x8xf32>) {
  // expected-error @+1 {{the epilogue's result ('i32') must be a quant_cpu.yield of the result's element type ('f32')}}
  %0 = quant_cpu.kernel gemm target("avx2") instruction("pmaddwd") tile(4, 8) task(4, 8)
    input(%x : tensor<4x6xi8>)
    weights(%w : tensor<1x3x8x2xi8>) weight_type(i8)
    scratch_types([memref<1x4x32xi16>, memref<1x4x8xi32>]) outs(%y : tensor<4x8xf32>) {
  ^bb0(%sum: i32):
    quant_cpu.yield %sum : i32
  } -> tensor<4x8xf32>
  return
}

// -----

func.func @partial_size(%x: tensor<4x6xi8>, %w: tensor<1x3x8x2xi8>, %y: tensor<4x8xi64>) {
  // expected-error @+1 {{partial_size (3) must be at least 16, and needs a gemm of integers}}
  %0 = quant_cpu.kernel gemm target("avx2") instruction("pmaddwd") tile(4, 8) task(4, 8)
    input(%x : tensor<4x6xi8>)
    weights(%w : tensor<1x3x8x2xi8>) weight_type(i8) partial_size(3)
    scratch_types([memref<1x4x32xi16>, memref<1x4x8xi64>]) outs(%y : tensor<4x8xi64>) {
  ^bb0(%sum: i64):
    quant_cpu.yield %sum : i64
  } -> tensor<4x8xi64>
  return
}

// -----

func.func @levels(%x: tensor<1x32xi8>, %w: tensor<1x8x8x4xi8>, %s: tensor<1x1x8x1xf32>, %y: tensor<1x8xf32>) {
  // expected-error @+1 {{the number of scales (1) must be 2, each with a positive span ([1])}}
  %0 = quant_cpu.kernel gemm target("avx2") instruction("pmaddwd") tile(1, 8) task(1, 8)
    input(%x : tensor<1x32xi8>)
    weights(%w : tensor<1x8x8x4xi8>) weight_type(i8) block_size(32) scales(%s : tensor<1x1x8x1xf32>) spans([1]) codes(ui6)
    scratch_types([memref<1x1x32xi16>, memref<1x1x8xf32>]) outs(%y : tensor<1x8xf32>) {
  ^bb0(%sum: f32):
    quant_cpu.yield %sum : f32
  } -> tensor<1x8xf32>
  return
}

// -----

func.func @offsets(%x: tensor<1x32xi8>, %w: tensor<1x8x8x4xi8>, %o: tensor<1x1x8x1xf32>, %y: tensor<1x8xf32>) {
  // expected-error @+1 {{offsets need scales, and weights that are not unmasked}}
  %0 = quant_cpu.kernel gemm target("avx2") instruction("pmaddwd") tile(1, 8) task(1, 8)
    input(%x : tensor<1x32xi8>)
    weights(%w : tensor<1x8x8x4xi8>) weight_type(i8) block_size(32) offsets(%o : tensor<1x1x8x1xf32>) spans([1])
    scratch_types([memref<1x1x32xi16>, memref<1x1x8xf32>]) outs(%y : tensor<1x8xf32>) {
  ^bb0(%sum: f32):
    quant_cpu.yield %sum : f32
  } -> tensor<1x8xf32>
  return
}

// -----

func.func @row_span(%x: tensor<4x6xi8>, %w: tensor<1x3x8x2xi8>, %y: tensor<4x8xi32>) {
  // expected-error @+1 {{row_span (0) must be positive}}
  %0 = quant_cpu.kernel gemm target("avx2") instruction("pmaddwd") tile(4, 8) task(4, 8)
    input(%x : tensor<4x6xi8>) row_span(0)
    weights(%w : tensor<1x3x8x2xi8>) weight_type(i8)
    scratch_types([memref<1x4x32xi16>, memref<1x4x8xi32>]) outs(%y : tensor<4x8xi32>) {
  ^bb0(%sum: i32):
    quant_cpu.yield %sum : i32
  } -> tensor<4x8xi32>
  return
}

// -----

func.func @short_steps(%x: tensor<4x6xi8>, %w: tensor<1x3x8x2xi8>, %y: tensor<4x8xi32>) {
  // expected-error @+1 {{short_steps (4) must be positive, and 1 unless the instruction has sums of i16}}
  %0 = quant_cpu.kernel gemm target("avx2") instruction("pmaddwd") tile(4, 8) task(4, 8) short_steps(4)
    input(%x : tensor<4x6xi8>)
    weights(%w : tensor<1x3x8x2xi8>) weight_type(i8)
    scratch_types([memref<1x4x32xi16>, memref<1x4x8xi32>]) outs(%y : tensor<4x8xi32>) {
  ^bb0(%sum: i32):
    quant_cpu.yield %sum : i32
  } -> tensor<4x8xi32>
  return
}
