# RUN: %python %s | FileCheck %s

import numpy as np
from graph import normal, show


# CHECK-LABEL: // a_mean_of_halves_sums_in_f32
# CHECK: arith.extf
# CHECK: iterator_types = ["parallel", "reduction"]
# CHECK: arith.addf {{.*}} : f32
# CHECK: arith.divf
# CHECK: arith.truncf
# CHECK: tensor.expand_shape {{.*}} into tensor<2x1xf16>
@show
def a_mean_of_halves_sums_in_f32(g):
    return g.op("ReduceMean", g.input("x", np.float16(normal(2, 3))), [1])


# CHECK-LABEL: // softmax
# CHECK: linalg.softmax dimension(1) ins(%arg0
@show
def softmax(g):
    return g.op("Softmax", g.input("x", normal(2, 3, 4)), axis=1)


# CHECK-LABEL: // old_softmax_merges_axes
# CHECK: linalg.softmax dimension(1) ins(%{{.*}} : tensor<2x12xf32>)
@show
def old_softmax_merges_axes(g):
    g.opset = 11
    return g.op("Softmax", g.input("x", normal(2, 3, 4)))
