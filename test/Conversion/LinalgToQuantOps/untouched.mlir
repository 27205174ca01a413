// None of this is quantization, so not even what is dead or foldable may change.
// RUN: quant-opt %s -o %t
// RUN: quant-opt %s --convert-linalg-to-quant-ops --convert-composites-to-quant-ops --convert-quant-to-quant-ops \
// RUN:   --quant-ops-fuse-qdq --quant-ops-share-qparams=unify | diff %t -

!f = tensor<2x2xf32>
!i = tensor<2x2xi8>

func.func @float_code(%x: !f) -> !f {
  %one = arith.constant dense<1.0> : !f
  %dead = arith.addf %one, %one : !f
  %t = linalg.transpose ins(%x : !f) outs(%x : !f) permutation = [1, 0]
  %m = linalg.matmul ins(%x, %t : !f, !f) outs(%one : !f) -> !f
  %y = arith.maximumf %m, %one : !f
  return %y : !f
}

func.func @near_misses(%x: !f, %bits: !i) -> (!i, !i, !i, !f) {
  %s = arith.constant dense<0.3> : !f
  %low = arith.constant dense<-128.0> : !f
  %high = arith.constant dense<127.0> : !f
  %steps = arith.divf %x, %s : !f
  %above = arith.maximumf %steps, %low : !f
  %within = arith.minimumf %above, %high : !f
  // It truncates.
  %0 = arith.fptosi %within : !f to !i
  // Ties go away from zero.
  %away = math.round %within : !f
  %1 = arith.fptosi %away : !f to !i
  // Nothing saturates.
  %even = math.roundeven %steps : !f
  %2 = arith.fptosi %even : !f to !i
  // The difference wraps.
  %z = arith.constant dense<100> : !i
  %wrapped = arith.subi %bits, %z : !i
  %real = arith.sitofp %wrapped : !i to !f
  %3 = arith.mulf %real, %s : !f
  return %0, %1, %2, %3 : !i, !i, !i, !f
}
