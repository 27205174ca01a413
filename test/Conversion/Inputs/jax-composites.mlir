// Written by `tools/peers/run --write`, with jax 0.10.2, neural-compressor 3.10, torch-mlir 20261001.
"builtin.module"() <{sym_name = "jit_dense"}> ({
  "func.func"() <{arg_attrs = [{}], function_type = (tensor<3x8xf32>) -> tensor<3x4xf32>, res_attrs = [{jax.result_info = "result"}], sym_name = "main", sym_visibility = "public"}> ({
  ^bb0(%arg12: tensor<3x8xf32>):
    %31 = "stablehlo.constant"() <{value = dense<0.0144764492> : tensor<1xf32>}> : () -> tensor<1xf32>
    %32 = "stablehlo.constant"() <{value = dense<-313> : tensor<1xi32>}> : () -> tensor<1xi32>
    %33 = "stablehlo.constant"() <{value = dense<[[64, 8, -65, -60], [-32, 18, -88, -14], [-11, 45, 19, 23], [-46, -11, 68, 97], [-89, 127, 117, 51], [19, -26, 127, 127], [127, 110, 31, -78], [0, 55, -112, 26]]> : tensor<8x4xi8>}> : () -> tensor<8x4xi8>
    %34 = "stablehlo.constant"() <{value = dense<[[0.014186102, 0.0119206598, 0.0114804776, 0.0154351052]]> : tensor<1x4xf32>}> : () -> tensor<1x4xf32>
    %35 = "stablehlo.constant"() <{value = dense<[0.429863691, 0.696042716, -1.18411791, -0.661702573]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %36 = "stablehlo.composite"(%arg12, %31, %32) <{composite_attributes = {}, decomposition = @inc.quantize, name = "inc.quantize", version = 0 : i32}> : (tensor<3x8xf32>, tensor<1xf32>, tensor<1xi32>) -> tensor<3x8xi8>
    %37 = "stablehlo.composite"(%36, %31, %32) <{composite_attributes = {}, decomposition = @inc.dequantize, name = "inc.dequantize", version = 0 : i32}> : (tensor<3x8xi8>, tensor<1xf32>, tensor<1xi32>) -> tensor<3x8xf32>
    %38 = "stablehlo.composite"(%33, %34) <{composite_attributes = {}, decomposition = @inc.dequantize_0, name = "inc.dequantize", version = 0 : i32}> : (tensor<8x4xi8>, tensor<1x4xf32>) -> tensor<8x4xf32>
    %39 = "stablehlo.dot_general"(%37, %38) <{dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]}> : (tensor<3x8xf32>, tensor<8x4xf32>) -> tensor<3x4xf32>
    %40 = "stablehlo.broadcast_in_dim"(%35) <{broadcast_dimensions = array<i64: 1>}> : (tensor<4xf32>) -> tensor<1x4xf32>
    %41 = "stablehlo.broadcast_in_dim"(%40) <{broadcast_dimensions = array<i64: 0, 1>}> : (tensor<1x4xf32>) -> tensor<3x4xf32>
    %42 = "stablehlo.add"(%39, %41) : (tensor<3x4xf32>, tensor<3x4xf32>) -> tensor<3x4xf32>
    "func.return"(%42) : (tensor<3x4xf32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<3x8xf32>, tensor<1xf32>, tensor<1xi32>) -> tensor<3x8xi8>, res_attrs = [{}], sym_name = "inc.quantize", sym_visibility = "private"}> ({
  ^bb0(%arg9: tensor<3x8xf32>, %arg10: tensor<1xf32>, %arg11: tensor<1xi32>):
    %19 = "stablehlo.broadcast_in_dim"(%arg10) <{broadcast_dimensions = array<i64: 1>}> : (tensor<1xf32>) -> tensor<1x1xf32>
    %20 = "stablehlo.broadcast_in_dim"(%19) <{broadcast_dimensions = array<i64: 0, 1>}> : (tensor<1x1xf32>) -> tensor<3x8xf32>
    %21 = "stablehlo.divide"(%arg9, %20) : (tensor<3x8xf32>, tensor<3x8xf32>) -> tensor<3x8xf32>
    %22 = "func.call"(%21) <{callee = @round}> : (tensor<3x8xf32>) -> tensor<3x8xf32>
    %23 = "stablehlo.convert"(%arg11) : (tensor<1xi32>) -> tensor<1xf32>
    %24 = "stablehlo.broadcast_in_dim"(%23) <{broadcast_dimensions = array<i64: 1>}> : (tensor<1xf32>) -> tensor<1x1xf32>
    %25 = "stablehlo.broadcast_in_dim"(%24) <{broadcast_dimensions = array<i64: 0, 1>}> : (tensor<1x1xf32>) -> tensor<3x8xf32>
    %26 = "stablehlo.add"(%22, %25) : (tensor<3x8xf32>, tensor<3x8xf32>) -> tensor<3x8xf32>
    %27 = "stablehlo.constant"() <{value = dense<-128> : tensor<i32>}> : () -> tensor<i32>
    %28 = "stablehlo.constant"() <{value = dense<127> : tensor<i32>}> : () -> tensor<i32>
    %29 = "func.call"(%26, %27, %28) <{callee = @clip}> : (tensor<3x8xf32>, tensor<i32>, tensor<i32>) -> tensor<3x8xf32>
    %30 = "stablehlo.convert"(%29) : (tensor<3x8xf32>) -> tensor<3x8xi8>
    "func.return"(%30) : (tensor<3x8xi8>) -> ()
  }) : () -> ()
  "func.func"() <{arg_attrs = [{}], function_type = (tensor<3x8xf32>) -> tensor<3x8xf32>, res_attrs = [{}], sym_name = "round", sym_visibility = "private"}> ({
  ^bb0(%arg8: tensor<3x8xf32>):
    %18 = "stablehlo.round_nearest_even"(%arg8) : (tensor<3x8xf32>) -> tensor<3x8xf32>
    "func.return"(%18) : (tensor<3x8xf32>) -> ()
  }) : () -> ()
  "func.func"() <{arg_attrs = [{}, {}, {}], function_type = (tensor<3x8xf32>, tensor<i32>, tensor<i32>) -> tensor<3x8xf32>, res_attrs = [{}], sym_name = "clip", sym_visibility = "private"}> ({
  ^bb0(%arg5: tensor<3x8xf32>, %arg6: tensor<i32>, %arg7: tensor<i32>):
    %12 = "stablehlo.convert"(%arg6) : (tensor<i32>) -> tensor<f32>
    %13 = "stablehlo.broadcast_in_dim"(%12) <{broadcast_dimensions = array<i64>}> : (tensor<f32>) -> tensor<3x8xf32>
    %14 = "stablehlo.maximum"(%13, %arg5) : (tensor<3x8xf32>, tensor<3x8xf32>) -> tensor<3x8xf32>
    %15 = "stablehlo.convert"(%arg7) : (tensor<i32>) -> tensor<f32>
    %16 = "stablehlo.broadcast_in_dim"(%15) <{broadcast_dimensions = array<i64>}> : (tensor<f32>) -> tensor<3x8xf32>
    %17 = "stablehlo.minimum"(%16, %14) : (tensor<3x8xf32>, tensor<3x8xf32>) -> tensor<3x8xf32>
    "func.return"(%17) : (tensor<3x8xf32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<3x8xi8>, tensor<1xf32>, tensor<1xi32>) -> tensor<3x8xf32>, res_attrs = [{}], sym_name = "inc.dequantize", sym_visibility = "private"}> ({
  ^bb0(%arg2: tensor<3x8xi8>, %arg3: tensor<1xf32>, %arg4: tensor<1xi32>):
    %3 = "stablehlo.negate"(%arg4) : (tensor<1xi32>) -> tensor<1xi32>
    %4 = "stablehlo.convert"(%arg2) : (tensor<3x8xi8>) -> tensor<3x8xf32>
    %5 = "stablehlo.convert"(%3) : (tensor<1xi32>) -> tensor<1xf32>
    %6 = "stablehlo.broadcast_in_dim"(%5) <{broadcast_dimensions = array<i64: 1>}> : (tensor<1xf32>) -> tensor<1x1xf32>
    %7 = "stablehlo.broadcast_in_dim"(%6) <{broadcast_dimensions = array<i64: 0, 1>}> : (tensor<1x1xf32>) -> tensor<3x8xf32>
    %8 = "stablehlo.add"(%4, %7) : (tensor<3x8xf32>, tensor<3x8xf32>) -> tensor<3x8xf32>
    %9 = "stablehlo.broadcast_in_dim"(%arg3) <{broadcast_dimensions = array<i64: 1>}> : (tensor<1xf32>) -> tensor<1x1xf32>
    %10 = "stablehlo.broadcast_in_dim"(%9) <{broadcast_dimensions = array<i64: 0, 1>}> : (tensor<1x1xf32>) -> tensor<3x8xf32>
    %11 = "stablehlo.multiply"(%8, %10) : (tensor<3x8xf32>, tensor<3x8xf32>) -> tensor<3x8xf32>
    "func.return"(%11) : (tensor<3x8xf32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<8x4xi8>, tensor<1x4xf32>) -> tensor<8x4xf32>, res_attrs = [{}], sym_name = "inc.dequantize_0", sym_visibility = "private"}> ({
  ^bb0(%arg0: tensor<8x4xi8>, %arg1: tensor<1x4xf32>):
    %0 = "stablehlo.convert"(%arg0) : (tensor<8x4xi8>) -> tensor<8x4xf32>
    %1 = "stablehlo.broadcast_in_dim"(%arg1) <{broadcast_dimensions = array<i64: 0, 1>}> : (tensor<1x4xf32>) -> tensor<8x4xf32>
    %2 = "stablehlo.multiply"(%0, %1) : (tensor<8x4xf32>, tensor<8x4xf32>) -> tensor<8x4xf32>
    "func.return"(%2) : (tensor<8x4xf32>) -> ()
  }) : () -> ()
}) {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} : () -> ()
