# RUN: %python %s | FileCheck %s

import numpy as np
from graph import normal, show


# CHECK-LABEL: // repeating_is_a_broadcast
# CHECK-NOT: tensor.extract
# CHECK: linalg.generic {{.*}} outs(%{{.*}} : tensor<3x2xf32>)
# CHECK-NOT: tensor.extract
# CHECK: tensor.collapse_shape {{.*}} into tensor<6xf32>
@show
def repeating_is_a_broadcast(g):
    return g.op("Resize", g.input("x", normal(3)), "", np.float32([2]))


# CHECK-LABEL: // linear_has_two_taps
# CHECK: arith.constant dense<[0, 0, 0, 1]>
# CHECK: arith.mulf
# CHECK: arith.constant dense<[0, 1, 1, 1]>
# CHECK: arith.mulf
# CHECK: arith.addf
@show
def linear_has_two_taps(g):
    return g.op("Resize", g.input("x", normal(2)), "", np.float32([2]), mode="linear")
