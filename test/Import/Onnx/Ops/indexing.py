# RUN: %python %s | FileCheck %s

import numpy as np
from graph import normal, show


# CHECK-LABEL: // gather_checks_its_indices
# CHECK: cf.assert {{.*}} an index is outside [-10, 10)
# CHECK: linalg.generic {{.*}} ins(%arg1 : tensor<3xi64>) outs(%{{.*}} : tensor<3x4xf32>)
# CHECK: tensor.extract %arg0
@show
def gather_checks_its_indices(g):
    return g.op("Gather", g.input("x", normal(10, 4)), g.input("i", np.arange(3)))


# CHECK-LABEL: // one_constant_index_is_a_slice
# CHECK-NOT: cf.assert
# CHECK: tensor.extract_slice %arg0[9, 0] [1, 4] [1, 1]
@show
def one_constant_index_is_a_slice(g):
    return g.op("Gather", g.input("x", normal(10, 4)), -1)


# CHECK-LABEL: // scatter
# CHECK: cf.assert
# CHECK: scf.for {{.*}} iter_args(%{{.*}} = %arg0)
# CHECK: tensor.insert
@show
def scatter(g):
    x, at = g.input("x", normal(5)), g.input("i", np.array([[1], [3]]))
    return g.op("ScatterND", x, at, g.input("y", normal(2)))
