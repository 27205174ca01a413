// The linalg pipeline as a transform script, for a stock mlir-opt with the plugin.

// RUN: mlir-opt --load-dialect-plugin=%libdir/QuantOpsPlugin.so %S/grouped_conv.mlir \
// RUN:   --transform-preload-library=transform-library-paths=%s --transform-interpreter -o %t.mlir
// RUN: not grep quant_ops %t.mlir
// RUN: quant-run %t.mlir | FileCheck %S/grouped_conv.mlir
// UNSUPPORTED: sanitized

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%module: !transform.any_op {transform.consumed}) {
    transform.apply_patterns to %module { transform.apply_patterns.quant_ops.raise } : !transform.any_op
    transform.apply_patterns to %module { transform.apply_patterns.quant_ops.fuse_qdq } : !transform.any_op
    transform.apply_patterns to %module { transform.apply_patterns.quant_ops.share_qparams } : !transform.any_op
    transform.apply_conversion_patterns to %module {
      transform.apply_conversion_patterns.quant_ops.elements
      transform.apply_conversion_patterns.quant_ops.products
      transform.apply_conversion_patterns.quant_ops.packing
      transform.apply_conversion_patterns.quant_ops.control_flow
    } {illegal_dialects = ["quant_ops"], partial_conversion} : !transform.any_op
    transform.yield
  }
}
