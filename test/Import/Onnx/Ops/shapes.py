# RUN: %python %s | FileCheck %s

from graph import normal, show


# CHECK-LABEL: // shape_arithmetic_leaves_no_ops
# CHECK: func.func
# CHECK-NEXT: tensor.collapse_shape %arg0 {{.}}[0], [1, 2]] {{.*}} into tensor<2x12xf32>
# CHECK-NEXT: return
@show
def shape_arithmetic_leaves_no_ops(g):
    x = g.input("x", normal(2, 3, 4))
    batch, *rest = g.op("Split", g.op("Shape", x), outputs=3)
    return g.op("Reshape", x, g.op("Concat", batch, g.op("Mul", *rest), axis=0))


# The first axis is not merged with the others, so parameters along it can follow.
# CHECK-LABEL: // reshape_keeps_shared_axes
# CHECK: tensor.collapse_shape {{.*}} into tensor<5x12xf32>
# CHECK: tensor.expand_shape {{.*}} into tensor<5x4x3xf32>
@show
def reshape_keeps_shared_axes(g):
    return g.op("Reshape", g.input("x", normal(5, 3, 4)), [0, 4, -1])


# CHECK-LABEL: // a_large_constant_is_a_fill
# CHECK: linalg.fill {{.*}} -> tensor<100x100xf32>
@show
def a_large_constant_is_a_fill(g):
    return g.op("ConstantOfShape", [100, 100])
