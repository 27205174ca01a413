# RUN: %python %s | FileCheck %s

import numpy as np
from graph import codes, show

ZERO = np.int8(0)


# CHECK-LABEL: // linear_conv_has_no_floats
# CHECK-NOT: quant_ops.dequantize
# CHECK: %[[SUMS:.*]] = quant_ops.conv {{.*}} -> !quant_ops.{{.*}}<1x3x4x4xi32
# CHECK: %[[Y:.*]] = quant_ops.requantize %[[SUMS]]
# CHECK: quant_ops.int_repr %[[Y]]
@show
def linear_conv_has_no_floats(g):
    x, w = g.input("x", codes(np.int8, 1, 2, 4, 4)), codes(np.int8, 3, 2, 1, 1)
    return g.op("QLinearConv", x, 0.5, ZERO, w, 0.25, ZERO, 2.0, ZERO)


# CHECK-LABEL: // linear_add_is_a_float_op
# CHECK-COUNT-2: quant_ops.dequantize
# CHECK: arith.addf
# CHECK: quant_ops.quantize
@show
def linear_add_is_a_float_op(g):
    x, y = g.input("x", codes(np.int8, 4)), g.input("y", codes(np.int8, 4))
    return g.op("com.microsoft.QLinearAdd", x, 0.5, ZERO, y, 0.25, ZERO, 2.0, ZERO)
