// Written by `tools/peers/run --write`, with torch 2.16.0, torchao 0.18.0, torch-mlir 20261001.
#map = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map1 = affine_map<(d0, d1, d2, d3) -> (d0)>
#map2 = affine_map<(d0, d1, d2, d3) -> (d1)>
#map3 = affine_map<(d0, d1) -> (d0, d1)>
#map4 = affine_map<(d0, d1) -> (d0)>
#map5 = affine_map<(d0, d1, d2, d3) -> ()>
#map6 = affine_map<(d0, d1) -> (d1)>
module {
  func.func @main(%arg0: tensor<1x3x8x8xf32>) -> tensor<1x5xf32> {
    %c132_i64 = arith.constant 132 : i64
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 0xFF800000 : f32
    %c117_i64 = arith.constant 117 : i64
    %c144_i64 = arith.constant 144 : i64
    %cst_1 = arith.constant dense<6.000000e+00> : tensor<f32>
    %cst_2 = arith.constant dense<0.000000e+00> : tensor<f32>
    %cst_3 = arith.constant dense_resource<torch_tensor_5_torch.float32_1> : tensor<5xf32>
    %cst_4 = arith.constant dense_resource<torch_tensor_2_torch.float32_1> : tensor<2xf32>
    %cst_5 = arith.constant dense_resource<torch_tensor_6_torch.float32_3> : tensor<6xf32>
    %cst_6 = arith.constant dense_resource<torch_tensor_6_torch.float32_2> : tensor<6xf32>
    %cst_7 = arith.constant dense_resource<torch_tensor_4_torch.float32_1> : tensor<4xf32>
    %cst_8 = arith.constant dense_resource<torch_tensor_5_torch.float32> : tensor<5xf32>
    %cst_9 = arith.constant dense_resource<torch_tensor_2_torch.float32> : tensor<2xf32>
    %cst_10 = arith.constant dense_resource<torch_tensor_6_torch.float32_1> : tensor<6xf32>
    %cst_11 = arith.constant dense_resource<torch_tensor_6_torch.float32> : tensor<6xf32>
    %cst_12 = arith.constant dense_resource<torch_tensor_4_torch.float32> : tensor<4xf32>
    %cst_13 = arith.constant 2.550000e+02 : f32
    %cst_14 = arith.constant 0.0206941832 : f32
    %cst_15 = arith.constant 1.320000e+02 : f32
    %cst_16 = arith.constant 0.00650225393 : f32
    %cst_17 = arith.constant 0.00367317186 : f32
    %cst_18 = arith.constant 0.00248414627 : f32
    %cst_19 = arith.constant 1.170000e+02 : f32
    %c2 = arith.constant 2 : index
    %cst_20 = arith.constant 0.00173199421 : f32
    %cst_21 = arith.constant 1.440000e+02 : f32
    %cst_22 = arith.constant dense_resource<torch_tensor_5_torch.int64> : tensor<5xi64>
    %cst_23 = arith.constant dense_resource<torch_tensor_5_32_torch.int8> : tensor<5x32xi8>
    %cst_24 = arith.constant dense_resource<torch_tensor_2_torch.int64> : tensor<2xi64>
    %cst_25 = arith.constant dense_resource<torch_tensor_6_2_3_3_torch.int8_1> : tensor<6x2x3x3xi8>
    %cst_26 = arith.constant dense_resource<torch_tensor_6_torch.int64_1> : tensor<6xi64>
    %cst_27 = arith.constant dense_resource<torch_tensor_6_1_3_3_torch.int8> : tensor<6x1x3x3xi8>
    %cst_28 = arith.constant dense_resource<torch_tensor_6_torch.int64> : tensor<6xi64>
    %cst_29 = arith.constant dense_resource<torch_tensor_6_2_3_3_torch.int8> : tensor<6x2x3x3xi8>
    %cst_30 = arith.constant dense_resource<torch_tensor_4_3_3_3_torch.int8> : tensor<4x3x3x3xi8>
    %cst_31 = arith.constant dense_resource<torch_tensor_4_torch.int64> : tensor<4xi64>
    %0 = tensor.empty() : tensor<4x3x3x3xf32>
    %1 = linalg.generic {indexing_maps = [#map, #map1, #map1, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst_30, %cst_12, %cst_31 : tensor<4x3x3x3xi8>, tensor<4xf32>, tensor<4xi64>) outs(%0 : tensor<4x3x3x3xf32>) {
    ^bb0(%in: i8, %in_41: f32, %in_42: i64, %out: f32):
      %52 = arith.extsi %in : i8 to i64
      %53 = arith.subi %52, %in_42 : i64
      %54 = arith.sitofp %53 : i64 to f32
      %55 = arith.mulf %54, %in_41 : f32
      linalg.yield %55 : f32
    } -> tensor<4x3x3x3xf32>
    %2 = tensor.empty() : tensor<6x2x3x3xf32>
    %3 = linalg.generic {indexing_maps = [#map, #map1, #map1, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst_29, %cst_11, %cst_28 : tensor<6x2x3x3xi8>, tensor<6xf32>, tensor<6xi64>) outs(%2 : tensor<6x2x3x3xf32>) {
    ^bb0(%in: i8, %in_41: f32, %in_42: i64, %out: f32):
      %52 = arith.extsi %in : i8 to i64
      %53 = arith.subi %52, %in_42 : i64
      %54 = arith.sitofp %53 : i64 to f32
      %55 = arith.mulf %54, %in_41 : f32
      linalg.yield %55 : f32
    } -> tensor<6x2x3x3xf32>
    %4 = tensor.empty() : tensor<6x1x3x3xf32>
    %5 = linalg.generic {indexing_maps = [#map, #map1, #map1, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst_27, %cst_10, %cst_26 : tensor<6x1x3x3xi8>, tensor<6xf32>, tensor<6xi64>) outs(%4 : tensor<6x1x3x3xf32>) {
    ^bb0(%in: i8, %in_41: f32, %in_42: i64, %out: f32):
      %52 = arith.extsi %in : i8 to i64
      %53 = arith.subi %52, %in_42 : i64
      %54 = arith.sitofp %53 : i64 to f32
      %55 = arith.mulf %54, %in_41 : f32
      linalg.yield %55 : f32
    } -> tensor<6x1x3x3xf32>
    %6 = linalg.generic {indexing_maps = [#map, #map2, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst_25, %cst_9, %cst_24 : tensor<6x2x3x3xi8>, tensor<2xf32>, tensor<2xi64>) outs(%2 : tensor<6x2x3x3xf32>) {
    ^bb0(%in: i8, %in_41: f32, %in_42: i64, %out: f32):
      %52 = arith.extsi %in : i8 to i64
      %53 = arith.subi %52, %in_42 : i64
      %54 = arith.sitofp %53 : i64 to f32
      %55 = arith.mulf %54, %in_41 : f32
      linalg.yield %55 : f32
    } -> tensor<6x2x3x3xf32>
    %7 = tensor.empty() : tensor<5x32xf32>
    %8 = linalg.generic {indexing_maps = [#map3, #map4, #map4, #map3], iterator_types = ["parallel", "parallel"]} ins(%cst_23, %cst_8, %cst_22 : tensor<5x32xi8>, tensor<5xf32>, tensor<5xi64>) outs(%7 : tensor<5x32xf32>) {
    ^bb0(%in: i8, %in_41: f32, %in_42: i64, %out: f32):
      %52 = arith.extsi %in : i8 to i64
      %53 = arith.subi %52, %in_42 : i64
      %54 = arith.sitofp %53 : i64 to f32
      %55 = arith.mulf %54, %in_41 : f32
      linalg.yield %55 : f32
    } -> tensor<5x32xf32>
    %9 = tensor.empty() : tensor<1x3x8x8xi8>
    %10 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg0 : tensor<1x3x8x8xf32>) outs(%9 : tensor<1x3x8x8xi8>) {
    ^bb0(%in: f32, %out: i8):
      %52 = arith.divf %in, %cst_14 : f32
      %53 = math.roundeven %52 : f32
      %54 = arith.addf %53, %cst_15 : f32
      %55 = arith.maximumf %54, %cst : f32
      %56 = arith.minimumf %55, %cst_13 : f32
      %57 = arith.fptoui %56 : f32 to i8
      linalg.yield %57 : i8
    } -> tensor<1x3x8x8xi8>
    %11 = tensor.empty() : tensor<1x3x8x8xf32>
    %12 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%10 : tensor<1x3x8x8xi8>) outs(%11 : tensor<1x3x8x8xf32>) {
    ^bb0(%in: i8, %out: f32):
      %52 = arith.extui %in : i8 to i64
      %53 = arith.subi %52, %c132_i64 : i64
      %54 = arith.sitofp %53 : i64 to f32
      %55 = arith.mulf %54, %cst_14 : f32
      linalg.yield %55 : f32
    } -> tensor<1x3x8x8xf32>
    %padded = tensor.pad %12 low[0, 0, 1, 1] high[0, 0, 1, 1] {
    ^bb0(%arg1: index, %arg2: index, %arg3: index, %arg4: index):
      tensor.yield %cst : f32
    } : tensor<1x3x8x8xf32> to tensor<1x3x10x10xf32>
    %13 = tensor.empty() : tensor<1x4x8x8xf32>
    %broadcasted = linalg.broadcast ins(%cst_7 : tensor<4xf32>) outs(%13 : tensor<1x4x8x8xf32>) dimensions = [0, 2, 3] 
    %14 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%padded, %1 : tensor<1x3x10x10xf32>, tensor<4x3x3x3xf32>) outs(%broadcasted : tensor<1x4x8x8xf32>) -> tensor<1x4x8x8xf32>
    %15 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%14 : tensor<1x4x8x8xf32>) outs(%13 : tensor<1x4x8x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %52 = arith.cmpf ugt, %in, %cst : f32
      %53 = arith.select %52, %in, %cst : f32
      linalg.yield %53 : f32
    } -> tensor<1x4x8x8xf32>
    %16 = tensor.empty() : tensor<1x4x4x4xf32>
    %17 = linalg.fill ins(%cst_0 : f32) outs(%16 : tensor<1x4x4x4xf32>) -> tensor<1x4x4x4xf32>
    %18 = tensor.empty() : tensor<2x2xf32>
    %19 = linalg.pooling_nchw_max {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>} ins(%15, %18 : tensor<1x4x8x8xf32>, tensor<2x2xf32>) outs(%17 : tensor<1x4x4x4xf32>) -> tensor<1x4x4x4xf32>
    %20 = tensor.empty() : tensor<1x4x4x4xi8>
    %21 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%19 : tensor<1x4x4x4xf32>) outs(%20 : tensor<1x4x4x4xi8>) {
    ^bb0(%in: f32, %out: i8):
      %52 = arith.divf %in, %cst_16 : f32
      %53 = math.roundeven %52 : f32
      %54 = arith.addf %53, %cst : f32
      %55 = arith.maximumf %54, %cst : f32
      %56 = arith.minimumf %55, %cst_13 : f32
      %57 = arith.fptoui %56 : f32 to i8
      linalg.yield %57 : i8
    } -> tensor<1x4x4x4xi8>
    %22 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%21 : tensor<1x4x4x4xi8>) outs(%16 : tensor<1x4x4x4xf32>) {
    ^bb0(%in: i8, %out: f32):
      %52 = arith.uitofp %in : i8 to f32
      %53 = arith.mulf %52, %cst_16 : f32
      linalg.yield %53 : f32
    } -> tensor<1x4x4x4xf32>
    %padded_32 = tensor.pad %22 low[0, 0, 1, 1] high[0, 0, 1, 1] {
    ^bb0(%arg1: index, %arg2: index, %arg3: index, %arg4: index):
      tensor.yield %cst : f32
    } : tensor<1x4x4x4xf32> to tensor<1x4x6x6xf32>
    %23 = tensor.empty() : tensor<1x6x4x4xf32>
    %broadcasted_33 = linalg.broadcast ins(%cst_6 : tensor<6xf32>) outs(%23 : tensor<1x6x4x4xf32>) dimensions = [0, 2, 3] 
    %expanded = tensor.expand_shape %padded_32 [[0], [1, 2], [3], [4]] output_shape [1, 2, 2, 6, 6] : tensor<1x4x6x6xf32> into tensor<1x2x2x6x6xf32>
    %expanded_34 = tensor.expand_shape %3 [[0, 1], [2], [3], [4]] output_shape [2, 3, 2, 3, 3] : tensor<6x2x3x3xf32> into tensor<2x3x2x3x3xf32>
    %expanded_35 = tensor.expand_shape %broadcasted_33 [[0], [1, 2], [3], [4]] output_shape [1, 2, 3, 4, 4] : tensor<1x6x4x4xf32> into tensor<1x2x3x4x4xf32>
    %24 = linalg.conv_2d_ngchw_gfchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%expanded, %expanded_34 : tensor<1x2x2x6x6xf32>, tensor<2x3x2x3x3xf32>) outs(%expanded_35 : tensor<1x2x3x4x4xf32>) -> tensor<1x2x3x4x4xf32>
    %collapsed = tensor.collapse_shape %24 [[0], [1, 2], [3], [4]] : tensor<1x2x3x4x4xf32> into tensor<1x6x4x4xf32>
    %25 = linalg.generic {indexing_maps = [#map, #map5, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%collapsed, %cst_2 : tensor<1x6x4x4xf32>, tensor<f32>) outs(%23 : tensor<1x6x4x4xf32>) {
    ^bb0(%in: f32, %in_41: f32, %out: f32):
      %52 = arith.cmpf ogt, %in, %in_41 : f32
      %53 = arith.select %52, %in, %in_41 : f32
      linalg.yield %53 : f32
    } -> tensor<1x6x4x4xf32>
    %26 = linalg.generic {indexing_maps = [#map5, #map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst_1, %25 : tensor<f32>, tensor<1x6x4x4xf32>) outs(%23 : tensor<1x6x4x4xf32>) {
    ^bb0(%in: f32, %in_41: f32, %out: f32):
      %52 = arith.cmpf olt, %in, %in_41 : f32
      %53 = arith.select %52, %in, %in_41 : f32
      linalg.yield %53 : f32
    } -> tensor<1x6x4x4xf32>
    %27 = tensor.empty() : tensor<1x6x4x4xi8>
    %28 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%26 : tensor<1x6x4x4xf32>) outs(%27 : tensor<1x6x4x4xi8>) {
    ^bb0(%in: f32, %out: i8):
      %52 = arith.divf %in, %cst_17 : f32
      %53 = math.roundeven %52 : f32
      %54 = arith.addf %53, %cst : f32
      %55 = arith.maximumf %54, %cst : f32
      %56 = arith.minimumf %55, %cst_13 : f32
      %57 = arith.fptoui %56 : f32 to i8
      linalg.yield %57 : i8
    } -> tensor<1x6x4x4xi8>
    %29 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%28 : tensor<1x6x4x4xi8>) outs(%23 : tensor<1x6x4x4xf32>) {
    ^bb0(%in: i8, %out: f32):
      %52 = arith.uitofp %in : i8 to f32
      %53 = arith.mulf %52, %cst_17 : f32
      linalg.yield %53 : f32
    } -> tensor<1x6x4x4xf32>
    %padded_36 = tensor.pad %29 low[0, 0, 1, 1] high[0, 0, 1, 1] {
    ^bb0(%arg1: index, %arg2: index, %arg3: index, %arg4: index):
      tensor.yield %cst : f32
    } : tensor<1x6x4x4xf32> to tensor<1x6x6x6xf32>
    %30 = tensor.empty() : tensor<1x6x2x2xf32>
    %broadcasted_37 = linalg.broadcast ins(%cst_5 : tensor<6xf32>) outs(%30 : tensor<1x6x2x2xf32>) dimensions = [0, 2, 3] 
    %collapsed_38 = tensor.collapse_shape %5 [[0, 1], [2], [3]] : tensor<6x1x3x3xf32> into tensor<6x3x3xf32>
    %31 = linalg.depthwise_conv_2d_nchw_chw {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>} ins(%padded_36, %collapsed_38 : tensor<1x6x6x6xf32>, tensor<6x3x3xf32>) outs(%broadcasted_37 : tensor<1x6x2x2xf32>) -> tensor<1x6x2x2xf32>
    %32 = tensor.empty() : tensor<1x6x2x2xi8>
    %33 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%31 : tensor<1x6x2x2xf32>) outs(%32 : tensor<1x6x2x2xi8>) {
    ^bb0(%in: f32, %out: i8):
      %52 = arith.divf %in, %cst_18 : f32
      %53 = math.roundeven %52 : f32
      %54 = arith.addf %53, %cst_19 : f32
      %55 = arith.maximumf %54, %cst : f32
      %56 = arith.minimumf %55, %cst_13 : f32
      %57 = arith.fptoui %56 : f32 to i8
      linalg.yield %57 : i8
    } -> tensor<1x6x2x2xi8>
    %34 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%33 : tensor<1x6x2x2xi8>) outs(%30 : tensor<1x6x2x2xf32>) {
    ^bb0(%in: i8, %out: f32):
      %52 = arith.extui %in : i8 to i64
      %53 = arith.subi %52, %c117_i64 : i64
      %54 = arith.sitofp %53 : i64 to f32
      %55 = arith.mulf %54, %cst_18 : f32
      linalg.yield %55 : f32
    } -> tensor<1x6x2x2xf32>
    %35 = tensor.empty() : tensor<2x6x3x3xf32>
    %36 = linalg.fill ins(%cst : f32) outs(%35 : tensor<2x6x3x3xf32>) -> tensor<2x6x3x3xf32>
    %37 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%36 : tensor<2x6x3x3xf32>) {
    ^bb0(%out: f32):
      %52 = linalg.index 0 : index
      %53 = linalg.index 1 : index
      %54 = linalg.index 2 : index
      %55 = linalg.index 3 : index
      %56 = arith.subi %c2, %54 : index
      %57 = arith.subi %c2, %55 : index
      %extracted = tensor.extract %6[%53, %52, %56, %57] : tensor<6x2x3x3xf32>
      linalg.yield %extracted : f32
    } -> tensor<2x6x3x3xf32>
    %38 = tensor.empty() : tensor<1x6x6x6xf32>
    %39 = linalg.fill ins(%cst : f32) outs(%38 : tensor<1x6x6x6xf32>) -> tensor<1x6x6x6xf32>
    %inserted_slice = tensor.insert_slice %34 into %39[0, 0, 1, 1] [1, 6, 2, 2] [1, 1, 2, 2] : tensor<1x6x2x2xf32> into tensor<1x6x6x6xf32>
    %40 = tensor.empty() : tensor<1x2x4x4xf32>
    %broadcasted_39 = linalg.broadcast ins(%cst_4 : tensor<2xf32>) outs(%40 : tensor<1x2x4x4xf32>) dimensions = [0, 2, 3] 
    %41 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%inserted_slice, %37 : tensor<1x6x6x6xf32>, tensor<2x6x3x3xf32>) outs(%broadcasted_39 : tensor<1x2x4x4xf32>) -> tensor<1x2x4x4xf32>
    %collapsed_40 = tensor.collapse_shape %41 [[0], [1, 2, 3]] : tensor<1x2x4x4xf32> into tensor<1x32xf32>
    %42 = tensor.empty() : tensor<1x32xi8>
    %43 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel"]} ins(%collapsed_40 : tensor<1x32xf32>) outs(%42 : tensor<1x32xi8>) {
    ^bb0(%in: f32, %out: i8):
      %52 = arith.divf %in, %cst_20 : f32
      %53 = math.roundeven %52 : f32
      %54 = arith.addf %53, %cst_21 : f32
      %55 = arith.maximumf %54, %cst : f32
      %56 = arith.minimumf %55, %cst_13 : f32
      %57 = arith.fptoui %56 : f32 to i8
      linalg.yield %57 : i8
    } -> tensor<1x32xi8>
    %44 = tensor.empty() : tensor<1x32xf32>
    %45 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel"]} ins(%43 : tensor<1x32xi8>) outs(%44 : tensor<1x32xf32>) {
    ^bb0(%in: i8, %out: f32):
      %52 = arith.extui %in : i8 to i64
      %53 = arith.subi %52, %c144_i64 : i64
      %54 = arith.sitofp %53 : i64 to f32
      %55 = arith.mulf %54, %cst_20 : f32
      linalg.yield %55 : f32
    } -> tensor<1x32xf32>
    %46 = tensor.empty() : tensor<32x5xf32>
    %transposed = linalg.transpose ins(%8 : tensor<5x32xf32>) outs(%46 : tensor<32x5xf32>) permutation = [1, 0] 
    %47 = tensor.empty() : tensor<1x5xf32>
    %48 = linalg.fill ins(%cst : f32) outs(%47 : tensor<1x5xf32>) -> tensor<1x5xf32>
    %49 = linalg.matmul ins(%45, %transposed : tensor<1x32xf32>, tensor<32x5xf32>) outs(%48 : tensor<1x5xf32>) -> tensor<1x5xf32>
    %50 = linalg.generic {indexing_maps = [#map6, #map3], iterator_types = ["parallel", "parallel"]} ins(%cst_3 : tensor<5xf32>) outs(%47 : tensor<1x5xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<1x5xf32>
    %51 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel"]} ins(%49, %50 : tensor<1x5xf32>, tensor<1x5xf32>) outs(%47 : tensor<1x5xf32>) {
    ^bb0(%in: f32, %in_41: f32, %out: f32):
      %52 = arith.addf %in, %in_41 : f32
      linalg.yield %52 : f32
    } -> tensor<1x5xf32>
    return %51 : tensor<1x5xf32>
  }
}

{-#
  dialect_resources: {
    builtin: {
      torch_tensor_5_torch.float32_1: "0x040000002E8818BD98B821BDD70DE63D4F6F0A3C393E30BE",
      torch_tensor_2_torch.float32_1: "0x04000000A1B839BE1D08223E",
      torch_tensor_6_torch.float32_3: "0x040000002BFD2D3C4EAD65BE1EF489BE1009883E40545E3DDA968D3E",
      torch_tensor_6_torch.float32_2: "0x040000000DA68ABC04C36E3E2E60AE3DF0ACDA3B092A51BEC120EF3D",
      torch_tensor_4_torch.float32_1: "0x0400000015BC2DBC1BB6EC3C4F69A1BD5EDFE93D",
      torch_tensor_5_torch.float32: "0x040000005C9DAE3A6759B53A79F6B33AABFEA83AFA21B63A",
      torch_tensor_2_torch.float32: "0x0400000016FCEF3A4D2EF33A",
      torch_tensor_6_torch.float32_1: "0x040000008E111A3B0F0C013B9A59263BE97C2A3B0B660D3B6FA1223B",
      torch_tensor_6_torch.float32: "0x04000000B358E93A35F4E63A789BEA3A06AADB3A3877C83ACC2FCD3A",
      torch_tensor_4_torch.float32: "0x040000007DC0BD3A9174C53AE0B6BE3A2E21C63A",
      torch_tensor_5_torch.int64: "0x0800000000000000000000000000000000000000000000000000000000000000000000000000000000000000",
      torch_tensor_5_32_torch.int8: "0x010000005EF1B367550AC17A369B7F65D04BB5EB7105A2D4DCE60D7B07AE07404287E89DC92EA52F6C08ABD21C9F3F8C8584E656876ACD25068D6A457F41AC6B073D9ADB82CE1C9B294512AA9CD8397F4AF22D82923CB73EA5C09643F363504704D8E41144A073F18DB6797D8161455174B62B38D72ED955DACD2331BD0C4FF22ADF309DB5BF75DE00C27F7CA099A0FFE0ADD218BE1CE3C21169AA06D17D87867DB018F5",
      torch_tensor_2_torch.int64: "0x0800000000000000000000000000000000000000",
      torch_tensor_6_2_3_3_torch.int8_1: "0x01000000D526E3FAB22C29FDE3B258A134D5C317BE1D19A0153733F096EC2DD23055BE01350A0B109B0A59744C113CC195937F51A832607F6F62E2D36A48B3743E46AF24D363E9311736D53EA61DA98199664679678FA9EBAD58A0C285B86A695C6372DF39732B7F424FD43D0FE2B8B9",
      torch_tensor_6_torch.int64_1: "0x08000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000",
      torch_tensor_6_1_3_3_torch.int8: "0x010000009BD8D0EB0275127F57954C88B832387FCA0044815F9302EABB116DDBB4D1813AC2AAB64A527738CCD52E7F2AB7C1811DB58876A9F126",
      torch_tensor_6_torch.int64: "0x08000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000",
      torch_tensor_6_2_3_3_torch.int8: "0x01000000AF785B90DF06131F3408BF3F81B2DFC0D293E41DA9F960F204F41B557F557FF688C15BFFBF9B8591E54847815299E4CBE7E68A8EEB02C03581F77CC77F338159F0C1708E0FE364274A36DBE081547A69930793ABA635A4FD06638E99A969CA7F3613FFE213DEFF138AB17A86",
      torch_tensor_4_3_3_3_torch.int8: "0x01000000FF47939ECD24FD69F423D8E681A8C9053550A6C6306EE563EB0E7889B0E0CE6EADC5A788B56E393E07BF1689A4BE514BC7FB527F331159B21999A4BC3C35B22849EF051F527F9AD0346E73751A8D0CAD8571618118EBEBC631B52F405B3082AD401B9DB77856C8E087FEA09E",
      torch_tensor_4_torch.int64: "0x080000000000000000000000000000000000000000000000000000000000000000000000"
    }
  }
#-}
