# RUN: %python %s | FileCheck %s

import numpy as np
from graph import codes, normal, show


# Equal parameters are one value, so the dequantize reads the quantize directly.
# CHECK-LABEL: // round_trip
# CHECK: %[[Q:.*]] = quant_ops.quantize{{.*}} %arg0
# CHECK-NEXT: quant_ops.dequantize %[[Q]]
@show
def round_trip(g):
    q = g.op("QuantizeLinear", g.input("x", normal(2, 3)), 0.5, np.uint8(7))
    return g.op("DequantizeLinear", q, 0.5, np.uint8(7))


# CHECK-LABEL: // granularities
# CHECK: quant_ops.make_per_channel{{.*}} %arg0
# CHECK: quant_ops.make_per_block{{.*}} %arg0
@show
def granularities(g):
    x = g.input("x", codes(np.int8, 2, 8))
    channels = g.op("DequantizeLinear", x, np.float32([1, 2]), axis=0)
    return channels, g.op("DequantizeLinear", x, np.float32([[1, 2], [3, 4]]), block_size=4)


# CHECK-LABEL: // dynamic
# CHECK: quant_ops.quantize_dynamic %arg0
@show
def dynamic(g):
    return g.op("DynamicQuantizeLinear", g.input("x", normal(4)), outputs=3)
