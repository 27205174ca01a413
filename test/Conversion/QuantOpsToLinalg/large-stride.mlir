// 72 phases are interleaved in rounds. With one input channel and a kernel as
// large as the stride, the result is the Kronecker product, cropped.
// RUN: %{save} %t "arange(1, 7, dtype=float32).reshape(1, 1, 2, 3)" "arange(72, dtype=float32).reshape(1, 1, 4, 18)"
// RUN: quant-run %s --input=%t0.npy --input=%t1.npy --output=%t.cpu.npy
// RUN: quant-run %s --input=%t0.npy --input=%t1.npy --output=%t.loops.npy --backend=loops
// RUN: %python -c "import numpy as np; want = np.kron(np.load('%t0.npy'), np.load('%t1.npy'))[..., 1:, 5:-2]; \
// RUN:   [np.testing.assert_array_equal(np.load(f'%t.{backend}.npy'), want) for backend in ('cpu', 'loops')]"
func.func @main(%x: tensor<1x1x2x3xf32>, %w: tensor<1x1x4x18xf32>) -> tensor<1x1x7x47xf32> {
  %0 = quant_ops.conv_transpose %x, %w {strides = array<i64: 4, 18>, padding = array<i64: 1, 5, 0, 2>}
      : (tensor<1x1x2x3xf32>, tensor<1x1x4x18xf32>) -> tensor<1x1x7x47xf32>
  return %0 : tensor<1x1x7x47xf32>
}
