# RUN: %python %s | FileCheck %s

import numpy as np
from graph import codes, normal, show


# CHECK-LABEL: // max_pool
# CHECK: %[[LEAST:.*]] = arith.constant 0xFF800000 : f32
# CHECK: tensor.pad %arg0 low[0, 0, 0, 0] high[0, 0, 1, 1]
# CHECK: tensor.yield %[[LEAST]]
# CHECK: linalg.pooling_nchw_max {{.*}}strides = dense<2>{{.*}} -> tensor<1x2x3x3xf32>
@show
def max_pool(g):
    x = g.input("x", normal(1, 2, 6, 6))
    return g.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], auto_pad="SAME_UPPER")


# The named op would compare the codes as signed.
# CHECK-LABEL: // unsigned_max_pool
# CHECK: linalg.generic
# CHECK: arith.maxui
@show
def unsigned_max_pool(g):
    return g.op("MaxPool", g.input("x", codes(np.uint8, 1, 2, 4, 4)), kernel_shape=[2, 2])


# CHECK-LABEL: // a_mean_does_not_count_padding
# CHECK: arith.constant dense<{{.}}[2.0{{[0e+]*}}, 3.0{{[0e+]*}}, 2.0{{[0e+]*}}]]>
# CHECK: linalg.pooling_nchw_sum
# CHECK: arith.divf
@show
def a_mean_does_not_count_padding(g):
    x = g.input("x", normal(1, 2, 1, 3))
    return g.op("AveragePool", x, kernel_shape=[1, 3], pads=[0, 1, 0, 1])
