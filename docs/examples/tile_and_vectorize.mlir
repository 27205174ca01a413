// Tiles each product with its epilogue, and vectorizes both along the output channels. It takes what
// --quant-ops-to-linalg-pipeline gives, and uses upstream's transforms alone.

// DEFINE: %{layers} = %{source}/test/Pipelines/Inputs/layers.mlir
// DEFINE: %{tile} = mlir-opt --transform-preload-library=transform-library-paths=%s --transform-interpreter
// RUN: quant-opt %{layers} --quant-ops-to-linalg-pipeline | %{tile} | FileCheck %{layers}
// RUN: quant-opt %{layers} --quant-ops-to-linalg-pipeline=channels-last=false | %{tile} | FileCheck %{layers}

!op = !transform.any_op
!sizes = !transform.param<i64>

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%module: !op {transform.consumed}) {
    %generics = transform.structured.match ops{["linalg.generic"]} in %module : (!op) -> !op
    transform.sequence %generics : !op failures(suppress) {
    ^bb0(%all: !op):
      %named = transform.structured.specialize %all : (!op) -> !op
    }
    // Fusion leaves the named transposes alone, and makes one generic of each epilogue.
    %root = transform.apply_registered_pass "linalg-fuse-elementwise-ops" to %module : (!op) -> !op
    transform.include @tile_epilogues failures(propagate) (%root) : (!op) -> ()
    transform.include @fuse_products failures(propagate) (%root) : (!op) -> ()
    transform.include @tile_matmuls failures(propagate) (%root) : (!op) -> ()
    transform.include @tile_convolutions failures(propagate) (%root) : (!op) -> ()
    %loops = transform.structured.match ops{["scf.forall"]} in %root : (!op) -> !op
    transform.include @vectorize failures(propagate) (%loops) : (!op) -> ()
    transform.apply_patterns to %root { transform.apply_patterns.canonicalization } {apply_cse} : !op
    transform.yield
  }

  // A tile is all the output channels of a group, at one position.
  transform.named_sequence @tile_epilogues(%root: !op {transform.readonly}) {
    %matmuls = transform.collect_matching @is_matmul in %root : (!op) -> !op
    %nhwc = transform.structured.match ops{["linalg.conv_2d_nhwc_hwcf", "linalg.conv_2d_nhwgc_gfhwc",
        "linalg.depthwise_conv_2d_nhwc_hwc", "linalg.depthwise_conv_2d_nhwc_hwcm"]} in %root : (!op) -> !op
    %last = transform.merge_handles %matmuls, %nhwc : !op
    %of_last = transform.include @get_epilogues failures(propagate) (%last) : (!op) -> !op
    transform.foreach %of_last : !op {
    ^bb0(%epilogue: !op):
      %outer = transform.match.structured %epilogue : (!op) -> !sizes {
      ^bb0(%op: !op):
        %sizes = transform.match.structured.dim %op[except(-1)] : (!op) -> !sizes
        transform.match.structured.yield %sizes : !sizes
      }
      %ones = transform.include @get_ones failures(propagate) (%outer) : (!sizes) -> !sizes
      %0:2 = transform.structured.tile_using_forall %epilogue tile_sizes *(%ones) : (!op, !sizes) -> (!op, !op)
    }

    %nchw = transform.structured.match
        ops{["linalg.conv_2d_nchw_fchw", "linalg.depthwise_conv_2d_nchw_chw"]} in %root : (!op) -> !op
    %of_nchw = transform.include @get_epilogues failures(propagate) (%nchw) : (!op) -> !op
    %1:2 = transform.structured.tile_using_forall %of_nchw tile_sizes [1, 0, 1, 1] : (!op) -> (!op, !op)

    %ngchw = transform.structured.match ops{["linalg.conv_2d_ngchw_gfchw"]} in %root : (!op) -> !op
    %of_ngchw = transform.include @get_epilogues failures(propagate) (%ngchw) : (!op) -> !op
    %2:2 = transform.structured.tile_using_forall %of_ngchw tile_sizes [1, 1, 0, 1, 1] : (!op) -> (!op, !op)
    transform.yield
  }

  // Each loop computes the tiles of sums that it reads, and the zeros that they start from.
  transform.named_sequence @fuse_products(%root: !op {transform.readonly}) {
    transform.apply_patterns to %root { transform.apply_patterns.tensor.bubble_up_extract_slice } : !op
    %loops = transform.structured.match ops{["scf.forall"]} in %root : (!op) -> !op
    transform.foreach %loops : !op {
    ^bb0(%loop: !op):
      %products = transform.collect_matching @slices_product in %loop : (!op) -> !op
      %0:2 = transform.structured.fuse_into_containing_op %products into %loop : (!op, !op) -> (!op, !op)
      %fills = transform.collect_matching @slices_fill in %0#1 : (!op) -> !op
      %1:2 = transform.structured.fuse_into_containing_op %fills into %0#1 : (!op, !op) -> (!op, !op)
    }
    transform.apply_dce to %root : !op
    transform.yield
  }

  // Every loop of a product but that over the output channels takes one step at a time.
  transform.named_sequence @tile_matmuls(%root: !op {transform.readonly}) {
    %matmuls = transform.collect_matching @is_matmul in %root : (!op) -> !op
    transform.foreach %matmuls : !op {
    ^bb0(%matmul: !op):
      %outer = transform.match.structured %matmul : (!op) -> !sizes {
      ^bb0(%op: !op):
        %sizes = transform.match.structured.dim %op[except(-2, -1)] : (!op) -> !sizes
        transform.match.structured.yield %sizes : !sizes
      }
      %ones = transform.include @get_ones failures(propagate) (%outer) : (!sizes) -> !sizes
      %tile, %loop = transform.structured.tile_using_forall %matmul tile_sizes *(%ones) : (!op, !sizes) -> (!op, !op)
      %generic = transform.structured.generalize %tile : (!op) -> !op
      transform.apply_patterns to %loop { transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices } : !op
      %row = transform.collect_matching @is_product in %loop : (!op) -> !op
      // That leaves the columns and the sum, unless one of them has a single step too.
      transform.sequence %row : !op failures(suppress) {
      ^bb0(%op: !op):
        %0:2 = transform.structured.tile_using_for %op tile_sizes [0, 1] : (!op) -> (!op, !op)
      }
      transform.apply_patterns to %loop { transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices } : !op
    }
    transform.yield
  }

  transform.named_sequence @tile_convolutions(%root: !op {transform.readonly}) {
    %nhwc = transform.structured.match ops{["linalg.conv_2d_nhwc_hwcf"]} in %root : (!op) -> !op
    %0:7 = transform.structured.tile_using_for %nhwc tile_sizes [1, 1, 1, 0, 1, 1, 1]
        : (!op) -> (!op, !op, !op, !op, !op, !op, !op)
    %nchw = transform.structured.match ops{["linalg.conv_2d_nchw_fchw"]} in %root : (!op) -> !op
    %1:7 = transform.structured.tile_using_for %nchw tile_sizes [1, 0, 1, 1, 1, 1, 1]
        : (!op) -> (!op, !op, !op, !op, !op, !op, !op)
    %nhwgc = transform.structured.match ops{["linalg.conv_2d_nhwgc_gfhwc"]} in %root : (!op) -> !op
    %2:8 = transform.structured.tile_using_for %nhwgc tile_sizes [1, 1, 1, 1, 0, 1, 1, 1]
        : (!op) -> (!op, !op, !op, !op, !op, !op, !op, !op)
    %ngchw = transform.structured.match ops{["linalg.conv_2d_ngchw_gfchw"]} in %root : (!op) -> !op
    %3:8 = transform.structured.tile_using_for %ngchw tile_sizes [1, 1, 0, 1, 1, 1, 1, 1]
        : (!op) -> (!op, !op, !op, !op, !op, !op, !op, !op)
    %depthwise = transform.structured.match
        ops{["linalg.depthwise_conv_2d_nhwc_hwc", "linalg.depthwise_conv_2d_nchw_chw"]} in %root : (!op) -> !op
    %4:6 = transform.structured.tile_using_for %depthwise tile_sizes [1, 1, 1, 0, 1, 1]
        : (!op) -> (!op, !op, !op, !op, !op, !op)
    %hwcm = transform.structured.match ops{["linalg.depthwise_conv_2d_nhwc_hwcm"]} in %root : (!op) -> !op
    %5:7 = transform.structured.tile_using_for %hwcm tile_sizes [1, 1, 1, 1, 0, 1, 1]
        : (!op) -> (!op, !op, !op, !op, !op, !op, !op)

    // Without its loops of one step, a convolution has no windows left in its indexing maps.
    %tiles = transform.merge_handles %0#0, %1#0, %2#0, %3#0, %4#0, %5#0 : !op
    %generics = transform.structured.generalize %tiles : (!op) -> !op
    %loops = transform.get_parent_op %generics : (!op) -> !op
    transform.apply_patterns to %loops { transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices } : !op
    transform.include @vectorize failures(propagate) (%loops) : (!op) -> ()
    transform.yield
  }

  // A tile stays as it is if its sizes are dynamic, or if it has elements of under a byte. Vectors
  // of those are packed, and upstream's buffers are not.
  transform.named_sequence @vectorize(%loops: !op {transform.readonly}) {
    transform.foreach %loops : !op {
    ^bb0(%loop: !op):
      %tiles = transform.structured.match interface{LinalgOp} in %loop : (!op) -> !op
      transform.foreach %tiles : !op {
      ^bb0(%tile: !op):
        transform.sequence %tile : !op failures(suppress) {
        ^bb0(%op: !op):
          transform.include @vectorize_whole_bytes failures(propagate) (%op) : (!op) -> ()
        }
      }
    }
    transform.yield
  }

  transform.named_sequence @vectorize_whole_bytes(%op: !op {transform.consumed}) {
    %eight = transform.param.constant 8 : i64 -> !sizes
    %operands = transform.get_operand %op[all] : (!op) -> !transform.any_value
    transform.foreach %operands : !transform.any_value {
    ^bb0(%operand: !transform.any_value):
      %bits = transform.match.structured.elemental_bitwidth %operand : (!transform.any_value) -> !sizes
      transform.match.param.cmpi ge %bits, %eight : !sizes
    }
    transform.structured.vectorize %op : !op
    transform.yield
  }

  //===--------------------------------------------------------------------===//
  // Finding ops
  //===--------------------------------------------------------------------===//

  transform.named_sequence @is_product(%op: !op {transform.readonly}) -> !op {
    transform.match.structured %op : !op {
    ^bb0(%product: !op):
      %inputs = transform.match.structured.num_inputs %product : (!op) -> !sizes
      %two = transform.param.constant 2 : i64 -> !sizes
      transform.match.param.cmpi eq %inputs, %two : !sizes
      transform.match.structured.dim %product[-1] {reduction} : !op
    }
    transform.yield %op : !op
  }

  // Fusion makes a generic of a matmul whose result is reshaped.
  transform.named_sequence @is_matmul(%op: !op {transform.readonly}) -> !op {
    %product = transform.include @is_product failures(propagate) (%op) : (!op) -> !op
    transform.match.structured %product : !op {
    ^bb0(%matmul: !op):
      transform.match.structured.input %matmul[all] {projected_permutation} : !op
      transform.match.structured.dim %matmul[except(-1)] {parallel} : !op
      transform.match.structured.dim %matmul[-3] : !op
    }
    transform.yield %op : !op
  }

  transform.named_sequence @is_elementwise(%op: !op {transform.readonly}) -> !op {
    transform.match.structured %op : !op {
    ^bb0(%generic: !op):
      transform.match.structured.dim %generic[all] {parallel} : !op
    }
    transform.yield %op : !op
  }

  transform.named_sequence @slices_product(%op: !op {transform.readonly}) -> !op {
    transform.match.operation_name %op ["tensor.extract_slice"] : !op
    %source = transform.get_producer_of_operand %op[0] : (!op) -> !op
    %product = transform.include @is_product failures(propagate) (%source) : (!op) -> !op
    transform.yield %product : !op
  }

  transform.named_sequence @slices_fill(%op: !op {transform.readonly}) -> !op {
    transform.match.operation_name %op ["tensor.extract_slice"] : !op
    %source = transform.get_producer_of_operand %op[0] : (!op) -> !op
    transform.match.operation_name %source ["linalg.fill"] : !op
    transform.yield %source : !op
  }

  transform.named_sequence @get_users(%ops: !op {transform.readonly}) -> !op {
    %users = transform.foreach %ops : !op -> !op {
    ^bb0(%op: !op):
      %own = transform.get_consumers_of_result %op[0] : (!op) -> !op
      transform.yield %own : !op
    }
    transform.yield %users : !op
  }

  // The element-wise users of `%products`, which may read them through a reshape.
  transform.named_sequence @get_epilogues(%products: !op {transform.readonly}) -> !op {
    %direct = transform.include @get_users failures(propagate) (%products) : (!op) -> !op
    %reshapes = transform.select "tensor.expand_shape" in %direct : (!op) -> !op
    %indirect = transform.include @get_users failures(propagate) (%reshapes) : (!op) -> !op
    %users = transform.merge_handles deduplicate %direct, %indirect : !op
    %generics = transform.select "linalg.generic" in %users : (!op) -> !op
    %epilogues = transform.foreach %generics : !op -> !op {
    ^bb0(%generic: !op):
      %epilogue = transform.collect_matching @is_elementwise in %generic : (!op) -> !op
      transform.yield %epilogue : !op
    }
    transform.yield %epilogues : !op
  }

  transform.named_sequence @get_ones(%sizes: !sizes {transform.readonly}) -> !sizes {
    %ones = transform.foreach %sizes : !sizes -> !sizes {
    ^bb0(%size: !sizes):
      %one = transform.param.constant 1 : i64 -> !sizes
      transform.yield %one : !sizes
    }
    transform.yield %ones : !sizes
  }
}
