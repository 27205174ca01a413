# RUN: %python %s | FileCheck %s

from graph import normal, show


# CHECK-LABEL: // conv
# CHECK: quant_ops.conv %arg0
# CHECK-SAME: groups = 2{{.*}}padding = array<i64: 1, 1, 0, 0>, strides = array<i64: 2, 2>
# CHECK-SAME: -> tensor<1x6x4x4xf32>
@show
def conv(g):
    x, w = g.input("x", normal(1, 4, 8, 8)), normal(6, 2, 3, 3)
    return g.op("Conv", x, w, normal(6), group=2, strides=[2, 2], auto_pad="SAME_LOWER")


# CHECK-LABEL: // output_shape_becomes_padding
# CHECK: quant_ops.conv_transpose %arg0
# CHECK-SAME: padding = array<i64: 1, 0>{{.*}} -> tensor<1x3x8xf32>
@show
def output_shape_becomes_padding(g):
    x = g.input("x", normal(1, 2, 4))
    return g.op("ConvTranspose", x, normal(2, 3, 3), strides=[2], output_shape=[8])


# CHECK-LABEL: // gemm_is_one_op
# CHECK-NOT: linalg.
# CHECK: quant_ops.matmul %arg0, %arg1, %arg2 {transpose_b}
# CHECK-NEXT: return
@show
def gemm_is_one_op(g):
    x, w = g.input("x", normal(2, 3)), g.input("w", normal(4, 3))
    return g.op("Gemm", x, w, g.input("bias", normal(4)), transB=1)
