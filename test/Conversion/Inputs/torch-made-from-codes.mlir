// Written by `tools/peers/run --write`, with torch 2.16.0, torchao 0.18.0, torch-mlir 20261001.
#map = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map1 = affine_map<(d0, d1) -> (d0, d1)>
#map2 = affine_map<(d0, d1) -> (d0)>
#map3 = affine_map<(d0, d1, d2, d3) -> (d2, d3)>
#map4 = affine_map<(d0, d1, d2, d3) -> (d0)>
#map5 = affine_map<(d0, d1, d2, d3) -> (d1)>
module {
  func.func @main(%arg0: tensor<1x4x4x4xi8>, %arg1: tensor<4x2x3x3xi8>, %arg2: tensor<4x1x3x3xi8>, %arg3: tensor<4x4x3x3xi8>, %arg4: tensor<4x4xi8>, %arg5: tensor<4xf32>, %arg6: tensor<4xi8>) -> tensor<1x4x4x4xf32> {
    %c3_i64 = arith.constant 3 : i64
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 2.000000e-02 : f64
    %c2 = arith.constant 2 : index
    %0 = tensor.empty() : tensor<1x4x4x4xf32>
    %1 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg0 : tensor<1x4x4x4xi8>) outs(%0 : tensor<1x4x4x4xf32>) {
    ^bb0(%in: i8, %out: f32):
      %26 = arith.extsi %in : i8 to i64
      %27 = arith.subi %26, %c3_i64 : i64
      %28 = arith.truncf %cst_0 : f64 to f32
      %29 = arith.sitofp %27 : i64 to f32
      %30 = arith.mulf %29, %28 : f32
      linalg.yield %30 : f32
    } -> tensor<1x4x4x4xf32>
    %2 = tensor.empty() : tensor<4x4xf32>
    %3 = linalg.generic {indexing_maps = [#map1, #map2, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg4, %arg5, %arg6 : tensor<4x4xi8>, tensor<4xf32>, tensor<4xi8>) outs(%2 : tensor<4x4xf32>) {
    ^bb0(%in: i8, %in_7: f32, %in_8: i8, %out: f32):
      %26 = arith.extsi %in_8 : i8 to i16
      %27 = arith.extsi %in : i8 to i16
      %28 = arith.subi %27, %26 : i16
      %29 = arith.sitofp %28 : i16 to f32
      %30 = arith.mulf %29, %in_7 : f32
      linalg.yield %30 : f32
    } -> tensor<4x4xf32>
    %transposed = linalg.transpose ins(%3 : tensor<4x4xf32>) outs(%2 : tensor<4x4xf32>) permutation = [1, 0] 
    %4 = linalg.generic {indexing_maps = [#map3, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%transposed : tensor<4x4xf32>) outs(%0 : tensor<1x4x4x4xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<1x4x4x4xf32>
    %collapsed = tensor.collapse_shape %1 [[0, 1], [2], [3]] : tensor<1x4x4x4xf32> into tensor<4x4x4xf32>
    %collapsed_1 = tensor.collapse_shape %4 [[0, 1], [2], [3]] : tensor<1x4x4x4xf32> into tensor<4x4x4xf32>
    %5 = tensor.empty() : tensor<4x4x4xf32>
    %6 = linalg.fill ins(%cst : f32) outs(%5 : tensor<4x4x4xf32>) -> tensor<4x4x4xf32>
    %7 = linalg.batch_matmul ins(%collapsed, %collapsed_1 : tensor<4x4x4xf32>, tensor<4x4x4xf32>) outs(%6 : tensor<4x4x4xf32>) -> tensor<4x4x4xf32>
    %expanded = tensor.expand_shape %7 [[0, 1], [2], [3]] output_shape [1, 4, 4, 4] : tensor<4x4x4xf32> into tensor<1x4x4x4xf32>
    %8 = tensor.empty() : tensor<4x2x3x3xf32>
    %9 = linalg.generic {indexing_maps = [#map, #map4, #map4, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg1, %arg5, %arg6 : tensor<4x2x3x3xi8>, tensor<4xf32>, tensor<4xi8>) outs(%8 : tensor<4x2x3x3xf32>) {
    ^bb0(%in: i8, %in_7: f32, %in_8: i8, %out: f32):
      %26 = arith.extsi %in_8 : i8 to i16
      %27 = arith.extsi %in : i8 to i16
      %28 = arith.subi %27, %26 : i16
      %29 = arith.sitofp %28 : i16 to f32
      %30 = arith.mulf %29, %in_7 : f32
      linalg.yield %30 : f32
    } -> tensor<4x2x3x3xf32>
    %padded = tensor.pad %1 low[0, 0, 1, 1] high[0, 0, 1, 1] {
    ^bb0(%arg7: index, %arg8: index, %arg9: index, %arg10: index):
      tensor.yield %cst : f32
    } : tensor<1x4x4x4xf32> to tensor<1x4x6x6xf32>
    %expanded_2 = tensor.expand_shape %padded [[0], [1, 2], [3], [4]] output_shape [1, 2, 2, 6, 6] : tensor<1x4x6x6xf32> into tensor<1x2x2x6x6xf32>
    %expanded_3 = tensor.expand_shape %9 [[0, 1], [2], [3], [4]] output_shape [2, 2, 2, 3, 3] : tensor<4x2x3x3xf32> into tensor<2x2x2x3x3xf32>
    %expanded_4 = tensor.expand_shape %0 [[0], [1, 2], [3], [4]] output_shape [1, 2, 2, 4, 4] : tensor<1x4x4x4xf32> into tensor<1x2x2x4x4xf32>
    %10 = linalg.fill ins(%cst : f32) outs(%expanded_4 : tensor<1x2x2x4x4xf32>) -> tensor<1x2x2x4x4xf32>
    %11 = linalg.conv_2d_ngchw_gfchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%expanded_2, %expanded_3 : tensor<1x2x2x6x6xf32>, tensor<2x2x2x3x3xf32>) outs(%10 : tensor<1x2x2x4x4xf32>) -> tensor<1x2x2x4x4xf32>
    %collapsed_5 = tensor.collapse_shape %11 [[0], [1, 2], [3], [4]] : tensor<1x2x2x4x4xf32> into tensor<1x4x4x4xf32>
    %12 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded, %collapsed_5 : tensor<1x4x4x4xf32>, tensor<1x4x4x4xf32>) outs(%0 : tensor<1x4x4x4xf32>) {
    ^bb0(%in: f32, %in_7: f32, %out: f32):
      %26 = arith.addf %in, %in_7 : f32
      linalg.yield %26 : f32
    } -> tensor<1x4x4x4xf32>
    %13 = tensor.empty() : tensor<4x1x3x3xf32>
    %14 = linalg.generic {indexing_maps = [#map, #map4, #map4, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg2, %arg5, %arg6 : tensor<4x1x3x3xi8>, tensor<4xf32>, tensor<4xi8>) outs(%13 : tensor<4x1x3x3xf32>) {
    ^bb0(%in: i8, %in_7: f32, %in_8: i8, %out: f32):
      %26 = arith.extsi %in_8 : i8 to i16
      %27 = arith.extsi %in : i8 to i16
      %28 = arith.subi %27, %26 : i16
      %29 = arith.sitofp %28 : i16 to f32
      %30 = arith.mulf %29, %in_7 : f32
      linalg.yield %30 : f32
    } -> tensor<4x1x3x3xf32>
    %15 = linalg.fill ins(%cst : f32) outs(%0 : tensor<1x4x4x4xf32>) -> tensor<1x4x4x4xf32>
    %collapsed_6 = tensor.collapse_shape %14 [[0, 1], [2], [3]] : tensor<4x1x3x3xf32> into tensor<4x3x3xf32>
    %16 = linalg.depthwise_conv_2d_nchw_chw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%padded, %collapsed_6 : tensor<1x4x6x6xf32>, tensor<4x3x3xf32>) outs(%15 : tensor<1x4x4x4xf32>) -> tensor<1x4x4x4xf32>
    %17 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%12, %16 : tensor<1x4x4x4xf32>, tensor<1x4x4x4xf32>) outs(%0 : tensor<1x4x4x4xf32>) {
    ^bb0(%in: f32, %in_7: f32, %out: f32):
      %26 = arith.addf %in, %in_7 : f32
      linalg.yield %26 : f32
    } -> tensor<1x4x4x4xf32>
    %18 = tensor.empty() : tensor<4x4x3x3xf32>
    %19 = linalg.generic {indexing_maps = [#map, #map5, #map5, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg3, %arg5, %arg6 : tensor<4x4x3x3xi8>, tensor<4xf32>, tensor<4xi8>) outs(%18 : tensor<4x4x3x3xf32>) {
    ^bb0(%in: i8, %in_7: f32, %in_8: i8, %out: f32):
      %26 = arith.extsi %in_8 : i8 to i16
      %27 = arith.extsi %in : i8 to i16
      %28 = arith.subi %27, %26 : i16
      %29 = arith.sitofp %28 : i16 to f32
      %30 = arith.mulf %29, %in_7 : f32
      linalg.yield %30 : f32
    } -> tensor<4x4x3x3xf32>
    %20 = linalg.fill ins(%cst : f32) outs(%18 : tensor<4x4x3x3xf32>) -> tensor<4x4x3x3xf32>
    %21 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%20 : tensor<4x4x3x3xf32>) {
    ^bb0(%out: f32):
      %26 = linalg.index 0 : index
      %27 = linalg.index 1 : index
      %28 = linalg.index 2 : index
      %29 = linalg.index 3 : index
      %30 = arith.subi %c2, %28 : index
      %31 = arith.subi %c2, %29 : index
      %extracted = tensor.extract %19[%27, %26, %30, %31] : tensor<4x4x3x3xf32>
      linalg.yield %extracted : f32
    } -> tensor<4x4x3x3xf32>
    %22 = tensor.empty() : tensor<1x4x6x6xf32>
    %23 = linalg.fill ins(%cst : f32) outs(%22 : tensor<1x4x6x6xf32>) -> tensor<1x4x6x6xf32>
    %inserted_slice = tensor.insert_slice %1 into %23[0, 0, 1, 1] [1, 4, 4, 4] [1, 1, 1, 1] : tensor<1x4x4x4xf32> into tensor<1x4x6x6xf32>
    %24 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%inserted_slice, %21 : tensor<1x4x6x6xf32>, tensor<4x4x3x3xf32>) outs(%15 : tensor<1x4x4x4xf32>) -> tensor<1x4x4x4xf32>
    %25 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%17, %24 : tensor<1x4x4x4xf32>, tensor<1x4x4x4xf32>) outs(%0 : tensor<1x4x4x4xf32>) {
    ^bb0(%in: f32, %in_7: f32, %out: f32):
      %26 = arith.addf %in, %in_7 : f32
      linalg.yield %26 : f32
    } -> tensor<1x4x4x4xf32>
    return %25 : tensor<1x4x4x4xf32>
  }
}
