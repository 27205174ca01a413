# RUN: %python %s | FileCheck %s

import numpy as np
from graph import codes, normal, show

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


# CHECK-LABEL: // four_bit_weights
# CHECK: quant_ops.unpack {{.*}} tensor<2x32xi4>
# CHECK: %[[W:.*]] = quant_ops.make_per_block
# CHECK: quant_ops.matmul %arg0, %[[W]] {transpose_b}
@show
def four_bit_weights(g):
    x, w = g.input("x", normal(1, 32)), g.input("w", codes(np.uint8, 2, 2, 8))
    return g.op(
        "com.microsoft.MatMulNBits", x, w, np.float32([1, 2, 3, 4]), K=32, N=2, block_size=16
    )
