# RUN: %python %s | FileCheck %s

import numpy as np
from graph import codes, normal, show


# CHECK-LABEL: // sigmoid_is_one_generic
# CHECK: linalg.generic
# CHECK-NOT: linalg.generic
# CHECK: arith.negf
# CHECK: math.exp
# CHECK: arith.divf
# CHECK-NOT: linalg.generic
@show
def sigmoid_is_one_generic(g):
    return g.op("Sigmoid", g.input("x", normal(2, 3)))


# The passes fold a clip into a quantize only if its bounds are scalar constants.
# CHECK-LABEL: // clip_has_scalar_bounds
# CHECK: %[[LOW:.*]] = arith.constant 0.0{{.*}} : f32
# CHECK: arith.maximumf %in, %[[LOW]]
# CHECK: %[[HIGH:.*]] = arith.constant 6.0{{.*}} : f32
# CHECK: arith.minimumf %in, %[[HIGH]]
@show
def clip_has_scalar_bounds(g):
    return g.op("Clip", g.input("x", normal(4)), 0.0, 6.0)


# CHECK-LABEL: // unsigned_clip
# CHECK: arith.maxui
@show
def unsigned_clip(g):
    return g.op("Clip", g.input("x", codes(np.uint8, 4)), np.uint8(3))
