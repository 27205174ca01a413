// RUN: %{save} %t "concatenate([linspace(-20, 20, 1001), [-inf, inf, nan, -200, 200, 1e-42]]).astype(float32)"
// RUN: quant-run %s --input=%t0.npy --output=%t.exp.npy --output=%t.log.npy --output=%t.tanh.npy --output=%t.erf.npy
// RUN: %python %S/Inputs/check_math.py %t
// RUN: quant-run %s --input=%t0.npy --output=%t.exp.npy --output=%t.log.npy --output=%t.tanh.npy --output=%t.erf.npy --backend=loops
// RUN: %python %S/Inputs/check_math.py %t

func.func @main(%x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) {
  %exp = math.exp %x : tensor<?xf32>
  %log = math.log %x : tensor<?xf32>
  %tanh = math.tanh %x : tensor<?xf32>
  %erf = math.erf %x : tensor<?xf32>
  return %exp, %log, %tanh, %erf : tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>
}
