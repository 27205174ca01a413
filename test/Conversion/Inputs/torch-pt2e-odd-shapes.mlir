// Written by `tools/peers/run --write`, with torch 2.16.0, torchao 0.18.0, torch-mlir 20261001.
#map = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map1 = affine_map<(d0, d1, d2, d3) -> (d1)>
#map2 = affine_map<(d0, d1, d2, d3) -> (d0)>
#map3 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map4 = affine_map<(d0, d1, d2) -> (d0)>
#map5 = affine_map<(d0, d1) -> (d0, d1)>
#map6 = affine_map<(d0, d1) -> (d0)>
#map7 = affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>
#map8 = affine_map<(d0, d1) -> (d1)>
module {
  func.func @main(%arg0: tensor<2x4x7x7xf32>) -> tensor<2x4x3xf32> {
    %c118_i64 = arith.constant 118 : i64
    %cst = arith.constant 0.000000e+00 : f32
    %c132_i64 = arith.constant 132 : i64
    %c111_i64 = arith.constant 111 : i64
    %c153_i64 = arith.constant 153 : i64
    %c140_i64 = arith.constant 140 : i64
    %cst_0 = arith.constant dense_resource<torch_tensor_3_torch.float32_3> : tensor<3xf32>
    %cst_1 = arith.constant dense_resource<torch_tensor_4_torch.float32_1> : tensor<4xf32>
    %cst_2 = arith.constant dense_resource<torch_tensor_12_torch.float32_1> : tensor<12xf32>
    %cst_3 = arith.constant dense_resource<torch_tensor_6_torch.float32> : tensor<6xf32>
    %cst_4 = arith.constant dense_resource<torch_tensor_3_torch.float32_2> : tensor<3xf32>
    %cst_5 = arith.constant dense_resource<torch_tensor_4_torch.float32> : tensor<4xf32>
    %cst_6 = arith.constant dense_resource<torch_tensor_3_torch.float32_1> : tensor<3xf32>
    %cst_7 = arith.constant dense_resource<torch_tensor_12_torch.float32> : tensor<12xf32>
    %cst_8 = arith.constant dense_resource<torch_tensor_3_torch.float32> : tensor<3xf32>
    %cst_9 = arith.constant 2.550000e+02 : f32
    %cst_10 = arith.constant 0.0253062155 : f32
    %cst_11 = arith.constant 1.180000e+02 : f32
    %c2 = arith.constant 2 : index
    %cst_12 = arith.constant 0.0079737734 : f32
    %cst_13 = arith.constant 1.320000e+02 : f32
    %cst_14 = arith.constant 4.000000e+00 : f32
    %cst_15 = arith.constant 0.00346073764 : f32
    %cst_16 = arith.constant 1.110000e+02 : f32
    %c1 = arith.constant 1 : index
    %cst_17 = arith.constant 0.00199987134 : f32
    %cst_18 = arith.constant 1.530000e+02 : f32
    %cst_19 = arith.constant 0.00161564827 : f32
    %cst_20 = arith.constant 1.400000e+02 : f32
    %cst_21 = arith.constant dense_resource<torch_tensor_3_torch.int64_2> : tensor<3xi64>
    %cst_22 = arith.constant dense_resource<torch_tensor_3_6_torch.int8> : tensor<3x6xi8>
    %cst_23 = arith.constant dense_resource<torch_tensor_4_torch.int64> : tensor<4xi64>
    %cst_24 = arith.constant dense_resource<torch_tensor_4_6_3_torch.int8> : tensor<4x6x3xi8>
    %cst_25 = arith.constant dense_resource<torch_tensor_3_torch.int64_1> : tensor<3xi64>
    %cst_26 = arith.constant dense_resource<torch_tensor_12_3_2_3_torch.int8> : tensor<12x3x2x3xi8>
    %cst_27 = arith.constant dense_resource<torch_tensor_12_torch.int64> : tensor<12xi64>
    %cst_28 = arith.constant dense_resource<torch_tensor_12_1_3_3_torch.int8> : tensor<12x1x3x3xi8>
    %cst_29 = arith.constant dense_resource<torch_tensor_4_3_3_3_torch.int8> : tensor<4x3x3x3xi8>
    %cst_30 = arith.constant dense_resource<torch_tensor_3_torch.int64> : tensor<3xi64>
    %0 = tensor.empty() : tensor<4x3x3x3xf32>
    %1 = linalg.generic {indexing_maps = [#map, #map1, #map1, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst_29, %cst_8, %cst_30 : tensor<4x3x3x3xi8>, tensor<3xf32>, tensor<3xi64>) outs(%0 : tensor<4x3x3x3xf32>) {
    ^bb0(%in: i8, %in_52: f32, %in_53: i64, %out: f32):
      %58 = arith.extsi %in : i8 to i64
      %59 = arith.subi %58, %in_53 : i64
      %60 = arith.sitofp %59 : i64 to f32
      %61 = arith.mulf %60, %in_52 : f32
      linalg.yield %61 : f32
    } -> tensor<4x3x3x3xf32>
    %2 = tensor.empty() : tensor<12x1x3x3xf32>
    %3 = linalg.generic {indexing_maps = [#map, #map2, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst_28, %cst_7, %cst_27 : tensor<12x1x3x3xi8>, tensor<12xf32>, tensor<12xi64>) outs(%2 : tensor<12x1x3x3xf32>) {
    ^bb0(%in: i8, %in_52: f32, %in_53: i64, %out: f32):
      %58 = arith.extsi %in : i8 to i64
      %59 = arith.subi %58, %in_53 : i64
      %60 = arith.sitofp %59 : i64 to f32
      %61 = arith.mulf %60, %in_52 : f32
      linalg.yield %61 : f32
    } -> tensor<12x1x3x3xf32>
    %4 = tensor.empty() : tensor<12x3x2x3xf32>
    %5 = linalg.generic {indexing_maps = [#map, #map1, #map1, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst_26, %cst_6, %cst_25 : tensor<12x3x2x3xi8>, tensor<3xf32>, tensor<3xi64>) outs(%4 : tensor<12x3x2x3xf32>) {
    ^bb0(%in: i8, %in_52: f32, %in_53: i64, %out: f32):
      %58 = arith.extsi %in : i8 to i64
      %59 = arith.subi %58, %in_53 : i64
      %60 = arith.sitofp %59 : i64 to f32
      %61 = arith.mulf %60, %in_52 : f32
      linalg.yield %61 : f32
    } -> tensor<12x3x2x3xf32>
    %6 = tensor.empty() : tensor<4x6x3xf32>
    %7 = linalg.generic {indexing_maps = [#map3, #map4, #map4, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%cst_24, %cst_5, %cst_23 : tensor<4x6x3xi8>, tensor<4xf32>, tensor<4xi64>) outs(%6 : tensor<4x6x3xf32>) {
    ^bb0(%in: i8, %in_52: f32, %in_53: i64, %out: f32):
      %58 = arith.extsi %in : i8 to i64
      %59 = arith.subi %58, %in_53 : i64
      %60 = arith.sitofp %59 : i64 to f32
      %61 = arith.mulf %60, %in_52 : f32
      linalg.yield %61 : f32
    } -> tensor<4x6x3xf32>
    %8 = tensor.empty() : tensor<3x6xf32>
    %9 = linalg.generic {indexing_maps = [#map5, #map6, #map6, #map5], iterator_types = ["parallel", "parallel"]} ins(%cst_22, %cst_4, %cst_21 : tensor<3x6xi8>, tensor<3xf32>, tensor<3xi64>) outs(%8 : tensor<3x6xf32>) {
    ^bb0(%in: i8, %in_52: f32, %in_53: i64, %out: f32):
      %58 = arith.extsi %in : i8 to i64
      %59 = arith.subi %58, %in_53 : i64
      %60 = arith.sitofp %59 : i64 to f32
      %61 = arith.mulf %60, %in_52 : f32
      linalg.yield %61 : f32
    } -> tensor<3x6xf32>
    %10 = tensor.empty() : tensor<2x4x7x7xi8>
    %11 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg0 : tensor<2x4x7x7xf32>) outs(%10 : tensor<2x4x7x7xi8>) {
    ^bb0(%in: f32, %out: i8):
      %58 = arith.divf %in, %cst_10 : f32
      %59 = math.roundeven %58 : f32
      %60 = arith.addf %59, %cst_11 : f32
      %61 = arith.maximumf %60, %cst : f32
      %62 = arith.minimumf %61, %cst_9 : f32
      %63 = arith.fptoui %62 : f32 to i8
      linalg.yield %63 : i8
    } -> tensor<2x4x7x7xi8>
    %12 = tensor.empty() : tensor<2x4x7x7xf32>
    %13 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%11 : tensor<2x4x7x7xi8>) outs(%12 : tensor<2x4x7x7xf32>) {
    ^bb0(%in: i8, %out: f32):
      %58 = arith.extui %in : i8 to i64
      %59 = arith.subi %58, %c118_i64 : i64
      %60 = arith.sitofp %59 : i64 to f32
      %61 = arith.mulf %60, %cst_10 : f32
      linalg.yield %61 : f32
    } -> tensor<2x4x7x7xf32>
    %expanded = tensor.expand_shape %1 [[0, 1], [2], [3], [4]] output_shape [2, 2, 3, 3, 3] : tensor<4x3x3x3xf32> into tensor<2x2x3x3x3xf32>
    %14 = tensor.empty() : tensor<2x3x2x3x3xf32>
    %15 = linalg.fill ins(%cst : f32) outs(%14 : tensor<2x3x2x3x3xf32>) -> tensor<2x3x2x3x3xf32>
    %16 = linalg.generic {indexing_maps = [#map7], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} outs(%15 : tensor<2x3x2x3x3xf32>) {
    ^bb0(%out: f32):
      %58 = linalg.index 0 : index
      %59 = linalg.index 1 : index
      %60 = linalg.index 2 : index
      %61 = linalg.index 3 : index
      %62 = linalg.index 4 : index
      %63 = arith.subi %c2, %61 : index
      %64 = arith.subi %c2, %62 : index
      %extracted = tensor.extract %expanded[%58, %60, %59, %63, %64] : tensor<2x2x3x3x3xf32>
      linalg.yield %extracted : f32
    } -> tensor<2x3x2x3x3xf32>
    %17 = tensor.empty() : tensor<2x4x13x13xf32>
    %18 = linalg.fill ins(%cst : f32) outs(%17 : tensor<2x4x13x13xf32>) -> tensor<2x4x13x13xf32>
    %inserted_slice = tensor.insert_slice %13 into %18[0, 0, 0, 0] [2, 4, 7, 7] [1, 1, 2, 2] : tensor<2x4x7x7xf32> into tensor<2x4x13x13xf32>
    %extracted_slice = tensor.extract_slice %inserted_slice[0, 0, 1, 1] [2, 4, 11, 11] [1, 1, 1, 1] : tensor<2x4x13x13xf32> to tensor<2x4x11x11xf32>
    %19 = tensor.empty() : tensor<2x6x9x9xf32>
    %broadcasted = linalg.broadcast ins(%cst_3 : tensor<6xf32>) outs(%19 : tensor<2x6x9x9xf32>) dimensions = [0, 2, 3] 
    %expanded_31 = tensor.expand_shape %extracted_slice [[0], [1, 2], [3], [4]] output_shape [2, 2, 2, 11, 11] : tensor<2x4x11x11xf32> into tensor<2x2x2x11x11xf32>
    %expanded_32 = tensor.expand_shape %broadcasted [[0], [1, 2], [3], [4]] output_shape [2, 2, 3, 9, 9] : tensor<2x6x9x9xf32> into tensor<2x2x3x9x9xf32>
    %20 = linalg.conv_2d_ngchw_gfchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%expanded_31, %16 : tensor<2x2x2x11x11xf32>, tensor<2x3x2x3x3xf32>) outs(%expanded_32 : tensor<2x2x3x9x9xf32>) -> tensor<2x2x3x9x9xf32>
    %collapsed = tensor.collapse_shape %20 [[0], [1, 2], [3], [4]] : tensor<2x2x3x9x9xf32> into tensor<2x6x9x9xf32>
    %21 = tensor.empty() : tensor<2x6x9x9xi8>
    %22 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%collapsed : tensor<2x6x9x9xf32>) outs(%21 : tensor<2x6x9x9xi8>) {
    ^bb0(%in: f32, %out: i8):
      %58 = arith.divf %in, %cst_12 : f32
      %59 = math.roundeven %58 : f32
      %60 = arith.addf %59, %cst_13 : f32
      %61 = arith.maximumf %60, %cst : f32
      %62 = arith.minimumf %61, %cst_9 : f32
      %63 = arith.fptoui %62 : f32 to i8
      linalg.yield %63 : i8
    } -> tensor<2x6x9x9xi8>
    %23 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%22 : tensor<2x6x9x9xi8>) outs(%19 : tensor<2x6x9x9xf32>) {
    ^bb0(%in: i8, %out: f32):
      %58 = arith.extui %in : i8 to i64
      %59 = arith.subi %58, %c132_i64 : i64
      %60 = arith.sitofp %59 : i64 to f32
      %61 = arith.mulf %60, %cst_12 : f32
      linalg.yield %61 : f32
    } -> tensor<2x6x9x9xf32>
    %padded = tensor.pad %23 low[0, 0, 2, 2] high[0, 0, 2, 2] {
    ^bb0(%arg1: index, %arg2: index, %arg3: index, %arg4: index):
      tensor.yield %cst : f32
    } : tensor<2x6x9x9xf32> to tensor<2x6x13x13xf32>
    %24 = tensor.empty() : tensor<2x12x9x9xf32>
    %broadcasted_33 = linalg.broadcast ins(%cst_2 : tensor<12xf32>) outs(%24 : tensor<2x12x9x9xf32>) dimensions = [0, 2, 3] 
    %expanded_34 = tensor.expand_shape %padded [[0], [1, 2], [3], [4]] output_shape [2, 6, 1, 13, 13] : tensor<2x6x13x13xf32> into tensor<2x6x1x13x13xf32>
    %expanded_35 = tensor.expand_shape %3 [[0, 1], [2], [3], [4]] output_shape [6, 2, 1, 3, 3] : tensor<12x1x3x3xf32> into tensor<6x2x1x3x3xf32>
    %expanded_36 = tensor.expand_shape %broadcasted_33 [[0], [1, 2], [3], [4]] output_shape [2, 6, 2, 9, 9] : tensor<2x12x9x9xf32> into tensor<2x6x2x9x9xf32>
    %25 = linalg.conv_2d_ngchw_gfchw {dilations = dense<2> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%expanded_34, %expanded_35 : tensor<2x6x1x13x13xf32>, tensor<6x2x1x3x3xf32>) outs(%expanded_36 : tensor<2x6x2x9x9xf32>) -> tensor<2x6x2x9x9xf32>
    %collapsed_37 = tensor.collapse_shape %25 [[0], [1, 2], [3], [4]] : tensor<2x6x2x9x9xf32> into tensor<2x12x9x9xf32>
    %26 = tensor.empty() : tensor<2x12x4x4xf32>
    %27 = linalg.fill ins(%cst : f32) outs(%26 : tensor<2x12x4x4xf32>) -> tensor<2x12x4x4xf32>
    %28 = tensor.empty() : tensor<2x2xf32>
    %29 = linalg.pooling_nchw_sum {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>} ins(%collapsed_37, %28 : tensor<2x12x9x9xf32>, tensor<2x2xf32>) outs(%27 : tensor<2x12x4x4xf32>) -> tensor<2x12x4x4xf32>
    %30 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%29 : tensor<2x12x4x4xf32>) outs(%26 : tensor<2x12x4x4xf32>) {
    ^bb0(%in: f32, %out: f32):
      %58 = arith.divf %in, %cst_14 : f32
      linalg.yield %58 : f32
    } -> tensor<2x12x4x4xf32>
    %31 = tensor.empty() : tensor<2x12x4x4xi8>
    %32 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%30 : tensor<2x12x4x4xf32>) outs(%31 : tensor<2x12x4x4xi8>) {
    ^bb0(%in: f32, %out: i8):
      %58 = arith.divf %in, %cst_15 : f32
      %59 = math.roundeven %58 : f32
      %60 = arith.addf %59, %cst_16 : f32
      %61 = arith.maximumf %60, %cst : f32
      %62 = arith.minimumf %61, %cst_9 : f32
      %63 = arith.fptoui %62 : f32 to i8
      linalg.yield %63 : i8
    } -> tensor<2x12x4x4xi8>
    %33 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%32 : tensor<2x12x4x4xi8>) outs(%26 : tensor<2x12x4x4xf32>) {
    ^bb0(%in: i8, %out: f32):
      %58 = arith.extui %in : i8 to i64
      %59 = arith.subi %58, %c111_i64 : i64
      %60 = arith.sitofp %59 : i64 to f32
      %61 = arith.mulf %60, %cst_15 : f32
      linalg.yield %61 : f32
    } -> tensor<2x12x4x4xf32>
    %expanded_38 = tensor.expand_shape %5 [[0, 1], [2], [3], [4]] output_shape [4, 3, 3, 2, 3] : tensor<12x3x2x3xf32> into tensor<4x3x3x2x3xf32>
    %34 = tensor.empty() : tensor<4x3x3x2x3xf32>
    %35 = linalg.fill ins(%cst : f32) outs(%34 : tensor<4x3x3x2x3xf32>) -> tensor<4x3x3x2x3xf32>
    %36 = linalg.generic {indexing_maps = [#map7], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} outs(%35 : tensor<4x3x3x2x3xf32>) {
    ^bb0(%out: f32):
      %58 = linalg.index 0 : index
      %59 = linalg.index 1 : index
      %60 = linalg.index 2 : index
      %61 = linalg.index 3 : index
      %62 = linalg.index 4 : index
      %63 = arith.subi %c1, %61 : index
      %64 = arith.subi %c2, %62 : index
      %extracted = tensor.extract %expanded_38[%58, %60, %59, %63, %64] : tensor<4x3x3x2x3xf32>
      linalg.yield %extracted : f32
    } -> tensor<4x3x3x2x3xf32>
    %37 = tensor.empty() : tensor<2x12x8x11xf32>
    %38 = linalg.fill ins(%cst : f32) outs(%37 : tensor<2x12x8x11xf32>) -> tensor<2x12x8x11xf32>
    %inserted_slice_39 = tensor.insert_slice %33 into %38[0, 0, 2, 2] [2, 12, 4, 4] [1, 1, 1, 2] : tensor<2x12x4x4xf32> into tensor<2x12x8x11xf32>
    %39 = tensor.empty() : tensor<2x12x6x9xf32>
    %expanded_40 = tensor.expand_shape %inserted_slice_39 [[0], [1, 2], [3], [4]] output_shape [2, 4, 3, 8, 11] : tensor<2x12x8x11xf32> into tensor<2x4x3x8x11xf32>
    %expanded_41 = tensor.expand_shape %39 [[0], [1, 2], [3], [4]] output_shape [2, 4, 3, 6, 9] : tensor<2x12x6x9xf32> into tensor<2x4x3x6x9xf32>
    %40 = linalg.fill ins(%cst : f32) outs(%expanded_41 : tensor<2x4x3x6x9xf32>) -> tensor<2x4x3x6x9xf32>
    %41 = linalg.conv_2d_ngchw_gfchw {dilations = dense<[2, 1]> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%expanded_40, %36 : tensor<2x4x3x8x11xf32>, tensor<4x3x3x2x3xf32>) outs(%40 : tensor<2x4x3x6x9xf32>) -> tensor<2x4x3x6x9xf32>
    %collapsed_42 = tensor.collapse_shape %41 [[0], [1, 2], [3, 4]] : tensor<2x4x3x6x9xf32> into tensor<2x12x54xf32>
    %42 = tensor.empty() : tensor<2x12x54xi8>
    %43 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%collapsed_42 : tensor<2x12x54xf32>) outs(%42 : tensor<2x12x54xi8>) {
    ^bb0(%in: f32, %out: i8):
      %58 = arith.divf %in, %cst_17 : f32
      %59 = math.roundeven %58 : f32
      %60 = arith.addf %59, %cst_18 : f32
      %61 = arith.maximumf %60, %cst : f32
      %62 = arith.minimumf %61, %cst_9 : f32
      %63 = arith.fptoui %62 : f32 to i8
      linalg.yield %63 : i8
    } -> tensor<2x12x54xi8>
    %44 = tensor.empty() : tensor<2x12x54xf32>
    %45 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%43 : tensor<2x12x54xi8>) outs(%44 : tensor<2x12x54xf32>) {
    ^bb0(%in: i8, %out: f32):
      %58 = arith.extui %in : i8 to i64
      %59 = arith.subi %58, %c153_i64 : i64
      %60 = arith.sitofp %59 : i64 to f32
      %61 = arith.mulf %60, %cst_17 : f32
      linalg.yield %61 : f32
    } -> tensor<2x12x54xf32>
    %expanded_43 = tensor.expand_shape %45 [[0], [1], [2, 3]] output_shape [2, 12, 54, 1] : tensor<2x12x54xf32> into tensor<2x12x54x1xf32>
    %padded_44 = tensor.pad %expanded_43 low[0, 0, 1, 0] high[0, 0, 1, 0] {
    ^bb0(%arg1: index, %arg2: index, %arg3: index, %arg4: index):
      tensor.yield %cst : f32
    } : tensor<2x12x54x1xf32> to tensor<2x12x56x1xf32>
    %46 = tensor.empty() : tensor<2x4x6x1xf32>
    %broadcasted_45 = linalg.broadcast ins(%cst_1 : tensor<4xf32>) outs(%46 : tensor<2x4x6x1xf32>) dimensions = [0, 2, 3] 
    %expanded_46 = tensor.expand_shape %padded_44 [[0], [1, 2], [3], [4]] output_shape [2, 2, 6, 56, 1] : tensor<2x12x56x1xf32> into tensor<2x2x6x56x1xf32>
    %expanded_47 = tensor.expand_shape %7 [[0, 1], [2], [3, 4]] output_shape [2, 2, 6, 3, 1] : tensor<4x6x3xf32> into tensor<2x2x6x3x1xf32>
    %expanded_48 = tensor.expand_shape %broadcasted_45 [[0], [1, 2], [3], [4]] output_shape [2, 2, 2, 6, 1] : tensor<2x4x6x1xf32> into tensor<2x2x2x6x1xf32>
    %47 = linalg.conv_2d_ngchw_gfchw {dilations = dense<1> : vector<2xi64>, strides = dense<[9, 1]> : vector<2xi64>} ins(%expanded_46, %expanded_47 : tensor<2x2x6x56x1xf32>, tensor<2x2x6x3x1xf32>) outs(%expanded_48 : tensor<2x2x2x6x1xf32>) -> tensor<2x2x2x6x1xf32>
    %collapsed_49 = tensor.collapse_shape %47 [[0], [1, 2], [3, 4]] : tensor<2x2x2x6x1xf32> into tensor<2x4x6xf32>
    %48 = tensor.empty() : tensor<2x4x6xi8>
    %49 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%collapsed_49 : tensor<2x4x6xf32>) outs(%48 : tensor<2x4x6xi8>) {
    ^bb0(%in: f32, %out: i8):
      %58 = arith.divf %in, %cst_19 : f32
      %59 = math.roundeven %58 : f32
      %60 = arith.addf %59, %cst_20 : f32
      %61 = arith.maximumf %60, %cst : f32
      %62 = arith.minimumf %61, %cst_9 : f32
      %63 = arith.fptoui %62 : f32 to i8
      linalg.yield %63 : i8
    } -> tensor<2x4x6xi8>
    %50 = tensor.empty() : tensor<2x4x6xf32>
    %51 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%49 : tensor<2x4x6xi8>) outs(%50 : tensor<2x4x6xf32>) {
    ^bb0(%in: i8, %out: f32):
      %58 = arith.extui %in : i8 to i64
      %59 = arith.subi %58, %c140_i64 : i64
      %60 = arith.sitofp %59 : i64 to f32
      %61 = arith.mulf %60, %cst_19 : f32
      linalg.yield %61 : f32
    } -> tensor<2x4x6xf32>
    %collapsed_50 = tensor.collapse_shape %51 [[0, 1], [2]] : tensor<2x4x6xf32> into tensor<8x6xf32>
    %52 = tensor.empty() : tensor<6x3xf32>
    %transposed = linalg.transpose ins(%9 : tensor<3x6xf32>) outs(%52 : tensor<6x3xf32>) permutation = [1, 0] 
    %53 = tensor.empty() : tensor<8x3xf32>
    %54 = linalg.fill ins(%cst : f32) outs(%53 : tensor<8x3xf32>) -> tensor<8x3xf32>
    %55 = linalg.matmul ins(%collapsed_50, %transposed : tensor<8x6xf32>, tensor<6x3xf32>) outs(%54 : tensor<8x3xf32>) -> tensor<8x3xf32>
    %56 = linalg.generic {indexing_maps = [#map8, #map5], iterator_types = ["parallel", "parallel"]} ins(%cst_0 : tensor<3xf32>) outs(%53 : tensor<8x3xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<8x3xf32>
    %57 = linalg.generic {indexing_maps = [#map5, #map5, #map5], iterator_types = ["parallel", "parallel"]} ins(%55, %56 : tensor<8x3xf32>, tensor<8x3xf32>) outs(%53 : tensor<8x3xf32>) {
    ^bb0(%in: f32, %in_52: f32, %out: f32):
      %58 = arith.addf %in, %in_52 : f32
      linalg.yield %58 : f32
    } -> tensor<8x3xf32>
    %expanded_51 = tensor.expand_shape %57 [[0, 1], [2]] output_shape [2, 4, 3] : tensor<8x3xf32> into tensor<2x4x3xf32>
    return %expanded_51 : tensor<2x4x3xf32>
  }
}

{-#
  dialect_resources: {
    builtin: {
      torch_tensor_3_torch.float32_3: "0x04000000E5BB653DF9DEAB3EF3508DBE",
      torch_tensor_4_torch.float32_1: "0x040000004C31A93DD2D62EBE15ED0DBEF105F5BD",
      torch_tensor_12_torch.float32_1: "0x04000000C09AF63D80A01A3CC4E693BEC816293E0B2073BEE0C8C1BDBB0BE5BD4B304ABD56F36E3B64C48C3E56722A3D6BDD983E",
      torch_tensor_6_torch.float32: "0x0400000015BC2DBC1BB6EC3C4F69A1BD5EDFE93D27D9EFBD7ED0323E",
      torch_tensor_3_torch.float32_2: "0x040000000A4F523B73C82A3B2B25DC3A",
      torch_tensor_4_torch.float32: "0x0400000089CCF13A4DF3EF3A8F53E13A25EDCD3A",
      torch_tensor_3_torch.float32_1: "0x04000000381BF13A4D2EF33A782AF33A",
      torch_tensor_12_torch.float32: "0x04000000B30D113B3A00253BB1EF223B214F233B75E4253B875A1A3B76531B3B38000B3B2BC00D3BB406023BC416113BD2282A3B",
      torch_tensor_3_torch.float32: "0x040000002E21C63AF394C43A9174C53A",
      torch_tensor_3_torch.int64_2: "0x08000000000000000000000000000000000000000000000000000000",
      torch_tensor_3_6_torch.int8: "0x0100000075DE00C27F7C8A8189FFD899A92E8136C88A",
      torch_tensor_4_torch.int64: "0x080000000000000000000000000000000000000000000000000000000000000000000000",
      torch_tensor_4_6_3_torch.int8: "0x010000006A457F41AC6B073D9ADB83CE1C9C294512AB9CD8397F4AF22D82923CB73EA5C09643F363554C04D6E21244A073F18DB6797D816145517FAF2F3DD432D55DD6C82635B70D57F12EDC",
      torch_tensor_3_torch.int64_1: "0x08000000000000000000000000000000000000000000000000000000",
      torch_tensor_12_3_2_3_torch.int8: "0x010000004EAF39A5CA262A5FD70041855C9702EABD116ADBB4D1813AC3ABB74943622ED6DC266823C3C4871CB88E6FADF22404AB99651569D525E3FAB22B29FDE3B258A134D5C317BE1D19A2153733F097EC2CD23055BE01350A0B109C0A59734B113CC297937F51A832607F6F62E3D36948B3733E46B024D363E9311736D53EA71DA98299654578668FA9EBAD58A0C285B868685C6372DF38722A7F424FD43D0FE2B8B99E555BF1B663520AC47534A07A60D247B8EC6C05A5D5DDE70C7707B2073D3F8CE9A2CA2EA62F6D08ABD21C9E3F8D8685E655886ACD25068D",
      torch_tensor_12_torch.int64: "0x08000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000",
      torch_tensor_12_1_3_3_torch.int8: "0x010000006781DB0716243B09B73F81B2DFC0D293E41CA9F960F204F41B557F557FF688C15BFFBE998591E54847815299E4C7E5E48186EA02C03581F77CC77F338159F0BA7E8111DF702C4C38DBE081547A69930793A49E399CFC076C818DA969CA7F3613FFE213E3FF109CBD6898F77F",
      torch_tensor_4_3_3_3_torch.int8: "0x01000000FF4497A2CF22FD65F522D9E785ABCB05334DA9C82E6AE660EB0E748AB0E0CE6EADC5A789B56E393E07BE1688A3BE514BC7FB527F331155B5189DA8BE3A33B52746F0051E507B9DD1326A6F7119910CB08971618118EBEBC631B52F415C3081AD401B9CB67856C8E086FEA09D",
      torch_tensor_3_torch.int64: "0x08000000000000000000000000000000000000000000000000000000"
    }
  }
#-}
