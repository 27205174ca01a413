# RUN: %python %s | FileCheck %s

from graph import normal, show


# CHECK-LABEL: // upstream_ops
# CHECK: %[[T:.*]] = linalg.transpose ins(%arg0 {{.*}} permutation = [1, 0]
# CHECK: %[[S:.*]] = tensor.extract_slice %[[T]][1, 0] [2, 2] [2, 1]
# CHECK: %[[P:.*]] = tensor.pad %[[S]] low[0, 1] high[0, 2]
# CHECK: tensor.concat dim(0) %[[P]], %arg0
@show
def upstream_ops(g):
    x = g.input("x", normal(2, 5))
    y = g.op("Slice", g.op("Transpose", x), [1], [5], [0], [2])
    return g.op("Concat", g.op("Pad", y, [0, 1, 0, 2]), x, axis=0)


# CHECK-LABEL: // reflection_is_a_table
# CHECK: %[[AT:.*]] = arith.constant dense<[2, 1, 0, 1, 2, 1]>
# CHECK: linalg.generic {{.*}} ins(%[[AT]] :
# CHECK: tensor.extract %arg0
@show
def reflection_is_a_table(g):
    return g.op("Pad", g.input("x", normal(3)), [2, 1], mode="reflect")
