# RUN: %python %s | FileCheck %s

import numpy as np
from graph import codes, normal, show


# A dimension that stretches is dropped, so that each map is a projection.
# CHECK-LABEL: // broadcast
# CHECK-DAG: #[[ALL:.*]] = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
# CHECK-DAG: #[[ROW:.*]] = affine_map<(d0, d1, d2) -> (d1)>
# CHECK: %[[Y:.*]] = tensor.collapse_shape %arg1 {{.*}} into tensor<3xf32>
# CHECK: indexing_maps = [#[[ALL]], #[[ROW]], #[[ALL]]]{{.*}} ins(%arg0, %[[Y]] :
# CHECK: arith.addf
@show
def broadcast(g):
    return g.op("Add", g.input("x", normal(2, 3, 4)), g.input("y", normal(3, 1)))


# CHECK-LABEL: // signedness_follows_a_value
# CHECK: -> (tensor<4xi8> {quant_ops.name = "{{.*}}", quant_ops.unsigned}
# CHECK: arith.divui
# CHECK: arith.cmpi ult
@show
def signedness_follows_a_value(g):
    x, y = g.input("x", codes(np.uint8, 4)), g.input("y", codes(np.uint8, 4))
    quotient = g.op("Div", x, y)
    return quotient, g.op("Less", quotient, y)


# `math.powf` does not vectorize.
# CHECK-LABEL: // square
# CHECK: arith.mulf %in, %in
# CHECK-NOT: math.powf
@show
def square(g):
    return g.op("Pow", g.input("x", normal(4)), 2.0)
