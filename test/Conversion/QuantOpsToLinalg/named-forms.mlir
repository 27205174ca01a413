// Upstream's specialization finds the named op of each product.
// DEFINE: %{lower} = quant-opt %S/../../Pipelines/Inputs/layers.mlir --quant-ops-to-linalg-pipeline
// RUN: %{lower} --linalg-specialize-generic-ops | FileCheck %s --check-prefixes=LAST,BOTH
// RUN: %{lower}=channels-last=false --linalg-specialize-generic-ops | FileCheck %s --check-prefixes=FIRST,BOTH

// BOTH-LABEL: @plain
// LAST: linalg.conv_2d_nhwc_hwcf {{.*}} tensor<1x9x9x8xi8>, tensor<3x3x8x8xi8>
// FIRST: linalg.conv_2d_nchw_fchw {{.*}} tensor<1x8x9x9xi8>, tensor<8x8x3x3xi8>
// BOTH-LABEL: @grouped
// LAST: linalg.conv_2d_nhwgc_gfhwc
// FIRST: linalg.conv_2d_ngchw_gfchw
// BOTH-LABEL: @depthwise
// LAST: linalg.depthwise_conv_2d_nhwc_hwc {{.*}} tensor<1x6x6x8xi8>, tensor<3x3x8xi8>
// FIRST: linalg.depthwise_conv_2d_nchw_chw {{.*}} tensor<1x8x6x6xi8>, tensor<8x3x3xi8>
// BOTH-LABEL: @multiplier
// LAST: linalg.depthwise_conv_2d_nhwc_hwcm
// FIRST: linalg.conv_2d_ngchw_gfchw

// Each phase is rounded to bytes before the phases are interleaved.
// BOTH-LABEL: @transposed
// LAST-COUNT-4: linalg.conv_2d_nhwc_hwcf
// FIRST-COUNT-4: linalg.conv_2d_nchw_fchw
// BOTH-COUNT-4: tensor.insert_slice {{.*}}xi8> into
// BOTH-LABEL: @linear
// BOTH: linalg.matmul ins(%{{.*}} : tensor<6x5xi8>, tensor<5x8xi8>)
// BOTH-LABEL: @batched
// BOTH: linalg.batch_matmul ins(%{{.*}} : tensor<2x3x5xi8>, tensor<2x5x8xi8>)
