// Written by `tools/peers/run --write`, with jax 0.10.2, neural-compressor 3.10, torch-mlir 20261001.
#map = affine_map<(d0, d1) -> (d1)>
#map1 = affine_map<(d0, d1) -> (d0, d1)>
#map2 = affine_map<(d0, d1) -> (0, d1)>
#map3 = affine_map<(d0, d1) -> (0, 0)>
#map4 = affine_map<(d0) -> (d0)>
#map5 = affine_map<() -> ()>
#map6 = affine_map<(d0, d1) -> ()>
module @jit_dense attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<3x8xf32>) -> (tensor<3x4xf32> {jax.result_info = "result"}) {
    %cst = arith.constant dense<0.0144764492> : tensor<1xf32>
    %cst_0 = arith.constant dense<-313> : tensor<1xi32>
    %cst_1 = arith.constant dense<[[64, 8, -65, -60], [-32, 18, -88, -14], [-11, 45, 19, 23], [-46, -11, 68, 97], [-89, 127, 117, 51], [19, -26, 127, 127], [127, 110, 31, -78], [0, 55, -112, 26]]> : tensor<8x4xi8>
    %cst_2 = arith.constant dense<[[0.014186102, 0.0119206598, 0.0114804776, 0.0154351052]]> : tensor<1x4xf32>
    %cst_3 = arith.constant dense<[0.429863691, 0.696042716, -1.18411791, -0.661702573]> : tensor<4xf32>
    %0 = call @inc.quantize(%arg0, %cst, %cst_0) : (tensor<3x8xf32>, tensor<1xf32>, tensor<1xi32>) -> tensor<3x8xi8>
    %1 = call @inc.dequantize(%0, %cst, %cst_0) : (tensor<3x8xi8>, tensor<1xf32>, tensor<1xi32>) -> tensor<3x8xf32>
    %2 = call @inc.dequantize_0(%cst_1, %cst_2) : (tensor<8x4xi8>, tensor<1x4xf32>) -> tensor<8x4xf32>
    %3 = tensor.empty() : tensor<3x4xf32>
    %cst_4 = arith.constant 0.000000e+00 : f32
    %4 = linalg.fill ins(%cst_4 : f32) outs(%3 : tensor<3x4xf32>) -> tensor<3x4xf32>
    %5 = linalg.matmul ins(%1, %2 : tensor<3x8xf32>, tensor<8x4xf32>) outs(%4 : tensor<3x4xf32>) -> tensor<3x4xf32>
    %6 = tensor.empty() : tensor<1x4xf32>
    %7 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel"]} ins(%cst_3 : tensor<4xf32>) outs(%6 : tensor<1x4xf32>) {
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
    ^bb0(%in: f32, %in_5: f32, %out: f32):
      %12 = arith.addf %in, %in_5 : f32
      linalg.yield %12 : f32
    } -> tensor<3x4xf32>
    return %11 : tensor<3x4xf32>
  }
  func.func private @inc.quantize(%arg0: tensor<3x8xf32>, %arg1: tensor<1xf32>, %arg2: tensor<1xi32>) -> tensor<3x8xi8> {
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
      %18 = arith.divf %in, %in_1 : f32
      linalg.yield %18 : f32
    } -> tensor<3x8xf32>
    %6 = call @round(%5) : (tensor<3x8xf32>) -> tensor<3x8xf32>
    %7 = tensor.empty() : tensor<1xf32>
    %8 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel"]} ins(%arg2 : tensor<1xi32>) outs(%7 : tensor<1xf32>) {
    ^bb0(%in: i32, %out: f32):
      %18 = arith.sitofp %in : i32 to f32
      linalg.yield %18 : f32
    } -> tensor<1xf32>
    %9 = tensor.empty() : tensor<1x1xf32>
    %10 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel"]} ins(%8 : tensor<1xf32>) outs(%9 : tensor<1x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<1x1xf32>
    %11 = tensor.empty() : tensor<3x8xf32>
    %12 = linalg.generic {indexing_maps = [#map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%10 : tensor<1x1xf32>) outs(%11 : tensor<3x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<3x8xf32>
    %13 = tensor.empty() : tensor<3x8xf32>
    %14 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%6, %12 : tensor<3x8xf32>, tensor<3x8xf32>) outs(%13 : tensor<3x8xf32>) {
    ^bb0(%in: f32, %in_1: f32, %out: f32):
      %18 = arith.addf %in, %in_1 : f32
      linalg.yield %18 : f32
    } -> tensor<3x8xf32>
    %cst = arith.constant dense<-128> : tensor<i32>
    %cst_0 = arith.constant dense<127> : tensor<i32>
    %15 = call @clip(%14, %cst, %cst_0) : (tensor<3x8xf32>, tensor<i32>, tensor<i32>) -> tensor<3x8xf32>
    %16 = tensor.empty() : tensor<3x8xi8>
    %17 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%15 : tensor<3x8xf32>) outs(%16 : tensor<3x8xi8>) {
    ^bb0(%in: f32, %out: i8):
      %18 = arith.fptosi %in : f32 to i8
      linalg.yield %18 : i8
    } -> tensor<3x8xi8>
    return %17 : tensor<3x8xi8>
  }
  func.func private @round(%arg0: tensor<3x8xf32>) -> tensor<3x8xf32> {
    %0 = tensor.empty() : tensor<3x8xf32>
    %1 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<3x8xf32>) outs(%0 : tensor<3x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %2 = math.roundeven %in : f32
      linalg.yield %2 : f32
    } -> tensor<3x8xf32>
    return %1 : tensor<3x8xf32>
  }
  func.func private @clip(%arg0: tensor<3x8xf32>, %arg1: tensor<i32>, %arg2: tensor<i32>) -> tensor<3x8xf32> {
    %0 = tensor.empty() : tensor<f32>
    %1 = linalg.generic {indexing_maps = [#map5, #map5], iterator_types = []} ins(%arg1 : tensor<i32>) outs(%0 : tensor<f32>) {
    ^bb0(%in: i32, %out: f32):
      %12 = arith.sitofp %in : i32 to f32
      linalg.yield %12 : f32
    } -> tensor<f32>
    %2 = tensor.empty() : tensor<3x8xf32>
    %3 = linalg.generic {indexing_maps = [#map6, #map1], iterator_types = ["parallel", "parallel"]} ins(%1 : tensor<f32>) outs(%2 : tensor<3x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<3x8xf32>
    %4 = tensor.empty() : tensor<3x8xf32>
    %5 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%3, %arg0 : tensor<3x8xf32>, tensor<3x8xf32>) outs(%4 : tensor<3x8xf32>) {
    ^bb0(%in: f32, %in_0: f32, %out: f32):
      %12 = arith.maximumf %in, %in_0 : f32
      linalg.yield %12 : f32
    } -> tensor<3x8xf32>
    %6 = tensor.empty() : tensor<f32>
    %7 = linalg.generic {indexing_maps = [#map5, #map5], iterator_types = []} ins(%arg2 : tensor<i32>) outs(%6 : tensor<f32>) {
    ^bb0(%in: i32, %out: f32):
      %12 = arith.sitofp %in : i32 to f32
      linalg.yield %12 : f32
    } -> tensor<f32>
    %8 = tensor.empty() : tensor<3x8xf32>
    %9 = linalg.generic {indexing_maps = [#map6, #map1], iterator_types = ["parallel", "parallel"]} ins(%7 : tensor<f32>) outs(%8 : tensor<3x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<3x8xf32>
    %10 = tensor.empty() : tensor<3x8xf32>
    %11 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%9, %5 : tensor<3x8xf32>, tensor<3x8xf32>) outs(%10 : tensor<3x8xf32>) {
    ^bb0(%in: f32, %in_0: f32, %out: f32):
      %12 = arith.minimumf %in, %in_0 : f32
      linalg.yield %12 : f32
    } -> tensor<3x8xf32>
    return %11 : tensor<3x8xf32>
  }
  func.func private @inc.dequantize(%arg0: tensor<3x8xi8>, %arg1: tensor<1xf32>, %arg2: tensor<1xi32>) -> tensor<3x8xf32> {
    %0 = tensor.empty() : tensor<1xi32>
    %1 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel"]} ins(%arg2 : tensor<1xi32>) outs(%0 : tensor<1xi32>) {
    ^bb0(%in: i32, %out: i32):
      %c0_i32 = arith.constant 0 : i32
      %18 = arith.subi %c0_i32, %in : i32
      linalg.yield %18 : i32
    } -> tensor<1xi32>
    %2 = tensor.empty() : tensor<3x8xf32>
    %3 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<3x8xi8>) outs(%2 : tensor<3x8xf32>) {
    ^bb0(%in: i8, %out: f32):
      %18 = arith.sitofp %in : i8 to f32
      linalg.yield %18 : f32
    } -> tensor<3x8xf32>
    %4 = tensor.empty() : tensor<1xf32>
    %5 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel"]} ins(%1 : tensor<1xi32>) outs(%4 : tensor<1xf32>) {
    ^bb0(%in: i32, %out: f32):
      %18 = arith.sitofp %in : i32 to f32
      linalg.yield %18 : f32
    } -> tensor<1xf32>
    %6 = tensor.empty() : tensor<1x1xf32>
    %7 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel"]} ins(%5 : tensor<1xf32>) outs(%6 : tensor<1x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<1x1xf32>
    %8 = tensor.empty() : tensor<3x8xf32>
    %9 = linalg.generic {indexing_maps = [#map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%7 : tensor<1x1xf32>) outs(%8 : tensor<3x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<3x8xf32>
    %10 = tensor.empty() : tensor<3x8xf32>
    %11 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%3, %9 : tensor<3x8xf32>, tensor<3x8xf32>) outs(%10 : tensor<3x8xf32>) {
    ^bb0(%in: f32, %in_0: f32, %out: f32):
      %18 = arith.addf %in, %in_0 : f32
      linalg.yield %18 : f32
    } -> tensor<3x8xf32>
    %12 = tensor.empty() : tensor<1x1xf32>
    %13 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg1 : tensor<1xf32>) outs(%12 : tensor<1x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<1x1xf32>
    %14 = tensor.empty() : tensor<3x8xf32>
    %15 = linalg.generic {indexing_maps = [#map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%13 : tensor<1x1xf32>) outs(%14 : tensor<3x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<3x8xf32>
    %16 = tensor.empty() : tensor<3x8xf32>
    %17 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%11, %15 : tensor<3x8xf32>, tensor<3x8xf32>) outs(%16 : tensor<3x8xf32>) {
    ^bb0(%in: f32, %in_0: f32, %out: f32):
      %18 = arith.mulf %in, %in_0 : f32
      linalg.yield %18 : f32
    } -> tensor<3x8xf32>
    return %17 : tensor<3x8xf32>
  }
  func.func private @inc.dequantize_0(%arg0: tensor<8x4xi8>, %arg1: tensor<1x4xf32>) -> tensor<8x4xf32> {
    %0 = tensor.empty() : tensor<8x4xf32>
    %1 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<8x4xi8>) outs(%0 : tensor<8x4xf32>) {
    ^bb0(%in: i8, %out: f32):
      %6 = arith.sitofp %in : i8 to f32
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

