# RUN: %python %s | FileCheck %s

import numpy as np
from graph import codes, normal, show

MS = "com.microsoft."


# CHECK-LABEL: // four_bit_weights
# CHECK: quant_ops.unpack {{.*}} tensor<2x32xi4>
# CHECK: %[[W:.*]] = quant_ops.make_per_block
# CHECK: quant_ops.matmul %arg0, %[[W]] {transpose_b}
@show
def four_bit_weights(g):
    x, w = g.input("x", normal(1, 32)), g.input("w", codes(np.uint8, 2, 2, 8))
    return g.op(MS + "MatMulNBits", x, w, np.float32([1, 2, 3, 4]), K=32, N=2, block_size=16)


# CHECK-LABEL: // products_share_their_activations
# CHECK: %[[X:.*]] = quant_ops.quantize_dynamic %arg0 {{.*}}<3x32xi8, per_block<1, 16>, symmetric>
# CHECK-NOT: quantize_dynamic
# CHECK: quant_ops.matmul %[[X]]
# CHECK-NOT: quantize_dynamic
# CHECK: quant_ops.matmul %[[X]]
@show
def products_share_their_activations(g):
    x, sizes = g.input("x", normal(3, 32)), {"K": 32, "N": 2, "block_size": 16}
    return [
        g.op(MS + "MatMulNBits", x, codes(np.uint8, 2, 2, 8), normal(4), accuracy_level=4, **sizes)
        for _ in range(2)
    ]


# CHECK-LABEL: // nf4_stays_packed
# CHECK-NOT: linalg.generic
# CHECK: %[[BYTES:.*]] = arith.constant dense_resource<{{.*}}> : tensor<8192xi8>
# CHECK: quant_ops.unpack %[[BYTES]] {{.*}} tensor<128x128xi4>
# CHECK-NOT: linalg.generic
# CHECK: quant_ops.matmul {{.*}}<128x128xui4, per_block<1, 64>, symmetric, table = dense<[-1.0
@show
def nf4_stays_packed(g):
    x, sizes = g.input("x", normal(1, 128)), {"K": 128, "N": 128, "block_size": 64}
    return g.op(MS + "MatMulBnb4", x, codes(np.uint8, 8192), normal(256), quant_type=1, **sizes)


# CHECK-LABEL: // only_the_gathered_rows_are_unpacked
# CHECK-NOT: 100x64x
# CHECK: quant_ops.dequantize {{.*}}<3x64xui4, per_block<1, 32>>) -> tensor<3x64xf32>
# CHECK-NOT: 100x64x
@show
def only_the_gathered_rows_are_unpacked(g):
    operands = codes(np.uint8, 100, 32), g.input("i", np.arange(3)), normal(100, 2)
    return g.op(MS + "GatherBlockQuantized", *operands, codes(np.uint8, 100, 1), block_size=32)
