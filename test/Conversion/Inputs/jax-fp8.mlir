// Written by `tools/peers/run --write`, with jax 0.10.2, neural-compressor 3.10, torch-mlir 20261001.
#map = affine_map<(d0, d1) -> (d1)>
#map1 = affine_map<(d0, d1) -> (d0, d1)>
#map2 = affine_map<(d0, d1) -> (0, d1)>
#map3 = affine_map<(d0, d1) -> (0, 0)>
#map4 = affine_map<(d0, d1) -> ()>
module @jit_dense attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<3x8xf32>) -> (tensor<3x4xf32> {jax.result_info = "result"}) {
    %cst = arith.constant dense<0.00968762859> : tensor<1xf32>
    %cst_0 = arith.constant dense<[[1.200000e+02, 1.500000e+01, -1.200000e+02, -1.120000e+02], [-6.000000e+01, 3.600000e+01, -1.600000e+02, -2.600000e+01], [-2.200000e+01, 8.800000e+01, 3.600000e+01, 4.400000e+01], [-8.800000e+01, -2.000000e+01, 1.280000e+02, 1.760000e+02], [-1.600000e+02, 2.400000e+02, 2.240000e+02, 9.600000e+01], [3.600000e+01, -4.800000e+01, 2.400000e+02, 2.400000e+02], [2.400000e+02, 2.080000e+02, 6.000000e+01, -1.440000e+02], [-5.625000e-01, 1.040000e+02, -2.080000e+02, 4.800000e+01]]> : tensor<8x4xf8E4M3>
    %cst_1 = arith.constant dense<[[0.00750681199, 0.0063080159, 0.00607508607, 0.00816774275]]> : tensor<1x4xf32>
    %cst_2 = arith.constant dense<[0.429863691, 0.696042716, -1.18411791, -0.661702573]> : tensor<4xf32>
    %0 = call @inc.quantize(%arg0, %cst) : (tensor<3x8xf32>, tensor<1xf32>) -> tensor<3x8xf8E4M3>
    %1 = call @inc.dequantize(%0, %cst) : (tensor<3x8xf8E4M3>, tensor<1xf32>) -> tensor<3x8xf32>
    %2 = call @inc.dequantize_0(%cst_0, %cst_1) : (tensor<8x4xf8E4M3>, tensor<1x4xf32>) -> tensor<8x4xf32>
    %3 = tensor.empty() : tensor<3x4xf32>
    %cst_3 = arith.constant 0.000000e+00 : f32
    %4 = linalg.fill ins(%cst_3 : f32) outs(%3 : tensor<3x4xf32>) -> tensor<3x4xf32>
    %5 = linalg.matmul ins(%1, %2 : tensor<3x8xf32>, tensor<8x4xf32>) outs(%4 : tensor<3x4xf32>) -> tensor<3x4xf32>
    %6 = tensor.empty() : tensor<1x4xf32>
    %7 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel"]} ins(%cst_2 : tensor<4xf32>) outs(%6 : tensor<1x4xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<1x4xf32>
    %8 = tensor.empty() : tensor<3x4xf32>
    %9 = linalg.generic {indexing_maps = [#map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%7 : tensor<1x4xf32>) outs(%8 : tensor<3x4xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<3x4xf32>
    %10 = tensor.empty() : tensor<3x4xf32>
    %11 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%5, %9 : tensor<3x4xf32>, tensor<3x4xf32>) outs(%10 : tensor<3x4xf32>) {
    ^bb0(%in: f32, %in_4: f32, %out: f32):
      %12 = arith.addf %in, %in_4 : f32
      linalg.yield %12 : f32
    } -> tensor<3x4xf32>
    return %11 : tensor<3x4xf32>
  }
  func.func private @inc.quantize(%arg0: tensor<3x8xf32>, %arg1: tensor<1xf32>) -> tensor<3x8xf8E4M3> {
    %0 = tensor.empty() : tensor<1x1xf32>
    %1 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg1 : tensor<1xf32>) outs(%0 : tensor<1x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<1x1xf32>
    %2 = tensor.empty() : tensor<3x8xf32>
    %3 = linalg.generic {indexing_maps = [#map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%1 : tensor<1x1xf32>) outs(%2 : tensor<3x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<3x8xf32>
    %4 = tensor.empty() : tensor<3x8xf32>
    %5 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg0, %3 : tensor<3x8xf32>, tensor<3x8xf32>) outs(%4 : tensor<3x8xf32>) {
    ^bb0(%in: f32, %in_1: f32, %out: f32):
      %14 = arith.divf %in, %in_1 : f32
      linalg.yield %14 : f32
    } -> tensor<3x8xf32>
    %cst = arith.constant dense<-2.400000e+02> : tensor<f32>
    %cst_0 = arith.constant dense<2.400000e+02> : tensor<f32>
    %6 = tensor.empty() : tensor<3x8xf32>
    %7 = linalg.generic {indexing_maps = [#map4, #map1], iterator_types = ["parallel", "parallel"]} ins(%cst : tensor<f32>) outs(%6 : tensor<3x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<3x8xf32>
    %8 = tensor.empty() : tensor<3x8xf32>
    %9 = linalg.generic {indexing_maps = [#map4, #map1], iterator_types = ["parallel", "parallel"]} ins(%cst_0 : tensor<f32>) outs(%8 : tensor<3x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<3x8xf32>
    %10 = tensor.empty() : tensor<3x8xf32>
    %11 = linalg.generic {indexing_maps = [#map1, #map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%7, %5, %9 : tensor<3x8xf32>, tensor<3x8xf32>, tensor<3x8xf32>) outs(%10 : tensor<3x8xf32>) {
    ^bb0(%in: f32, %in_1: f32, %in_2: f32, %out: f32):
      %14 = arith.maximumf %in, %in_1 : f32
      %15 = arith.minimumf %14, %in_2 : f32
      linalg.yield %15 : f32
    } -> tensor<3x8xf32>
    %12 = tensor.empty() : tensor<3x8xf8E4M3>
    %13 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%11 : tensor<3x8xf32>) outs(%12 : tensor<3x8xf8E4M3>) {
    ^bb0(%in: f32, %out: f8E4M3):
      %14 = arith.truncf %in : f32 to f8E4M3
      linalg.yield %14 : f8E4M3
    } -> tensor<3x8xf8E4M3>
    return %13 : tensor<3x8xf8E4M3>
  }
  func.func private @inc.dequantize(%arg0: tensor<3x8xf8E4M3>, %arg1: tensor<1xf32>) -> tensor<3x8xf32> {
    %0 = tensor.empty() : tensor<3x8xf32>
    %1 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<3x8xf8E4M3>) outs(%0 : tensor<3x8xf32>) {
    ^bb0(%in: f8E4M3, %out: f32):
      %8 = arith.extf %in : f8E4M3 to f32
      linalg.yield %8 : f32
    } -> tensor<3x8xf32>
    %2 = tensor.empty() : tensor<1x1xf32>
    %3 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg1 : tensor<1xf32>) outs(%2 : tensor<1x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<1x1xf32>
    %4 = tensor.empty() : tensor<3x8xf32>
    %5 = linalg.generic {indexing_maps = [#map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%3 : tensor<1x1xf32>) outs(%4 : tensor<3x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<3x8xf32>
    %6 = tensor.empty() : tensor<3x8xf32>
    %7 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%1, %5 : tensor<3x8xf32>, tensor<3x8xf32>) outs(%6 : tensor<3x8xf32>) {
    ^bb0(%in: f32, %in_0: f32, %out: f32):
      %8 = arith.mulf %in, %in_0 : f32
      linalg.yield %8 : f32
    } -> tensor<3x8xf32>
    return %7 : tensor<3x8xf32>
  }
  func.func private @inc.dequantize_0(%arg0: tensor<8x4xf8E4M3>, %arg1: tensor<1x4xf32>) -> tensor<8x4xf32> {
    %0 = tensor.empty() : tensor<8x4xf32>
    %1 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<8x4xf8E4M3>) outs(%0 : tensor<8x4xf32>) {
    ^bb0(%in: f8E4M3, %out: f32):
      %6 = arith.extf %in : f8E4M3 to f32
      linalg.yield %6 : f32
    } -> tensor<8x4xf32>
    %2 = tensor.empty() : tensor<8x4xf32>
    %3 = linalg.generic {indexing_maps = [#map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg1 : tensor<1x4xf32>) outs(%2 : tensor<8x4xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<8x4xf32>
    %4 = tensor.empty() : tensor<8x4xf32>
    %5 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%1, %3 : tensor<8x4xf32>, tensor<8x4xf32>) outs(%4 : tensor<8x4xf32>) {
    ^bb0(%in: f32, %in_0: f32, %out: f32):
      %6 = arith.mulf %in, %in_0 : f32
      linalg.yield %6 : f32
    } -> tensor<8x4xf32>
    return %5 : tensor<8x4xf32>
  }
}

