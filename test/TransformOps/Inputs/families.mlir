// An entry point for each family of patterns.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @raise(%root: !transform.any_op {transform.readonly}) {
    transform.apply_patterns to %root { transform.apply_patterns.quant_ops.raise } : !transform.any_op
    transform.yield
  }

  transform.named_sequence @fuse_qdq(%root: !transform.any_op {transform.readonly}) {
    transform.apply_patterns to %root { transform.apply_patterns.quant_ops.fuse_qdq } : !transform.any_op
    transform.yield
  }

  transform.named_sequence @raise_narrow_sums(%root: !transform.any_op {transform.readonly}) {
    transform.apply_patterns to %root {
      transform.apply_patterns.quant_ops.raise
      transform.apply_patterns.quant_ops.raise_narrow_sums
    } : !transform.any_op
    transform.yield
  }

  transform.named_sequence @excess_precision(%root: !transform.any_op {transform.readonly}) {
    transform.apply_patterns to %root {
      transform.apply_patterns.quant_ops.fuse_qdq
      transform.apply_patterns.quant_ops.excess_precision
    } : !transform.any_op
    transform.yield
  }

  transform.named_sequence @share_qparams(%root: !transform.any_op {transform.readonly}) {
    transform.apply_patterns to %root { transform.apply_patterns.quant_ops.share_qparams } : !transform.any_op
    transform.yield
  }

  transform.named_sequence @quantize_activations(%root: !transform.any_op {transform.readonly}) {
    transform.apply_patterns to %root {
      transform.apply_patterns.quant_ops.fuse_qdq
      transform.apply_patterns.quant_ops.quantize_activations
    } : !transform.any_op
    transform.yield
  }

  transform.named_sequence @quantize_rows(%root: !transform.any_op {transform.readonly}) {
    transform.apply_patterns to %root {
      transform.apply_patterns.quant_ops.fuse_qdq
      transform.apply_patterns.quant_ops.quantize_activations {per_row}
    } : !transform.any_op
    transform.yield
  }

  transform.named_sequence @quantize_blocks(%root: !transform.any_op {transform.readonly}) {
    transform.apply_patterns to %root {
      transform.apply_patterns.quant_ops.fuse_qdq
      transform.apply_patterns.quant_ops.quantize_activations {block_size = 32}
    } : !transform.any_op
    transform.yield
  }

  transform.named_sequence @lower(%root: !transform.any_op {transform.consumed}) {
    transform.apply_conversion_patterns to %root {
      transform.apply_conversion_patterns.quant_ops.elements
      transform.apply_conversion_patterns.quant_ops.products
      transform.apply_conversion_patterns.quant_ops.packing
      transform.apply_conversion_patterns.quant_ops.control_flow
    } {illegal_dialects = ["quant_ops"], partial_conversion} : !transform.any_op
    transform.yield
  }

  transform.named_sequence @products(%root: !transform.any_op {transform.consumed}) {
    transform.apply_conversion_patterns to %root {
      transform.apply_conversion_patterns.quant_ops.products
    } {illegal_ops = ["quant_ops.matmul"], partial_conversion} : !transform.any_op
    transform.yield
  }

  transform.named_sequence @packing(%root: !transform.any_op {transform.consumed}) {
    transform.apply_conversion_patterns to %root {
      transform.apply_conversion_patterns.quant_ops.packing
    } {illegal_ops = ["quant_ops.unpack"], partial_conversion} : !transform.any_op
    transform.yield
  }

  transform.named_sequence @elements(%root: !transform.any_op {transform.consumed}) {
    transform.apply_conversion_patterns to %root {
      transform.apply_conversion_patterns.quant_ops.elements
    } {illegal_ops = ["quant_ops.dequantize"], partial_conversion} : !transform.any_op
    transform.yield
  }

  transform.named_sequence @control_flow(%root: !transform.any_op {transform.consumed}) {
    transform.apply_conversion_patterns to %root {
      transform.apply_conversion_patterns.quant_ops.control_flow
    } {legal_dialects = ["quant_ops"], partial_conversion} : !transform.any_op
    transform.yield
  }
}
