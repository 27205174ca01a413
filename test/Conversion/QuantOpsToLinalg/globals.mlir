// RUN: quant-opt %s --convert-quant-ops-to-linalg --mlir-print-local-scope | FileCheck %s --implicit-check-not=quant_ops

!cache = !quant_ops.tensor<?x4xui8, per_channel<1>>
!table = !quant_ops.tensor<4xi8, symmetric>

// CHECK:      ml_program.global private mutable @cache : tensor<?x4xi8>
// CHECK-NEXT: ml_program.global private mutable @cache.scale : tensor<4xf32>
// CHECK-NEXT: ml_program.global private mutable @cache.zero_point : tensor<4xi32>
ml_program.global private mutable @cache : !cache
// CHECK-NEXT: ml_program.global public @table(#ml_program.extern : tensor<4xi8>) : tensor<4xi8>
// CHECK-NEXT: ml_program.global public @table.scale(#ml_program.extern : f32) : f32
ml_program.global public @table(#ml_program.extern : !table) : !table
// CHECK-NEXT: ml_program.global private mutable @plain : f32
ml_program.global private mutable @plain : f32

// CHECK-LABEL: ml_program.func @swap(%arg0: tensor<?x4xi8> {host.name = "new"}, %arg1: tensor<4xf32>, %arg2: tensor<4xi32>)
// CHECK-NEXT:    %[[CODES:.*]] = ml_program.global_load @cache :
// CHECK-NEXT:    %[[SCALE:.*]] = ml_program.global_load @cache.scale :
// CHECK-NEXT:    %[[ZERO:.*]] = ml_program.global_load @cache.zero_point :
// CHECK-NEXT:    ml_program.global_store @cache = %arg0
// CHECK-NEXT:    ml_program.global_store @cache.scale = %arg1
// CHECK-NEXT:    ml_program.global_store @cache.zero_point = %arg2
// CHECK-NEXT:    ml_program.return %[[CODES]], %[[SCALE]], %[[ZERO]] :
ml_program.func @swap(%new: !cache {host.name = "new"}) -> !cache {
  %old = ml_program.global_load @cache : !cache
  ml_program.global_store @cache = %new : !cache
  ml_program.return %old : !cache
}

// CHECK-LABEL: func.func @constant() -> f32
// CHECK:         %[[SCALE:.*]] = ml_program.global_load_const @table.scale
// CHECK-NEXT:    return %[[SCALE]]
func.func @constant() -> f32 {
  %table = ml_program.global_load_const @table : !table
  %scale = quant_ops.scale %table : (!table) -> f32
  return %scale : f32
}

// Each part waits for the one before it.
// CHECK-LABEL: ml_program.subgraph @ordered
// CHECK-NEXT:    %[[CODES:.*]], %[[T1:.*]] = ml_program.global_load_graph @cache ordering(() ->
// CHECK-NEXT:    %[[SCALE:.*]], %[[T2:.*]] = ml_program.global_load_graph @cache.scale ordering(%[[T1]] ->
// CHECK-NEXT:    %[[ZERO:.*]], %[[T3:.*]] = ml_program.global_load_graph @cache.zero_point ordering(%[[T2]] ->
// CHECK-NEXT:    %[[T4:.*]] = ml_program.global_store_graph @cache = %arg0 ordering(%[[T3]] ->
// CHECK-NEXT:    %[[T5:.*]] = ml_program.global_store_graph @cache.scale = %arg1 ordering(%[[T4]] ->
// CHECK-NEXT:    %[[T6:.*]] = ml_program.global_store_graph @cache.zero_point = %arg2 ordering(%[[T5]] ->
// CHECK-NEXT:    ml_program.output %[[CODES]], %[[SCALE]], %[[ZERO]], %[[T6]] :
ml_program.subgraph @ordered(%new: !cache) -> (!cache, !ml_program.token) {
  %old, %loaded = ml_program.global_load_graph @cache ordering(() -> !ml_program.token) : !cache
  %stored = ml_program.global_store_graph @cache = %new ordering(%loaded -> !ml_program.token) : !cache
  ml_program.output %old, %stored : !cache, !ml_program.token
}
