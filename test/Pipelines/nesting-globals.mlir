// RUN: quant-opt %s --pass-pipeline='builtin.module(func.func(quant-ops-to-linalg-pipeline))' --verify-diagnostics

!q = !quant_ops.tensor<4xui8>
ml_program.global private mutable @cache : !q

func.func @store(%x: !q) {
  // expected-error @+1 {{uses the quantized global @cache, which must be split too: run the pass on the symbol table that holds it, not on 'func.func'}}
  ml_program.global_store @cache = %x : !q
  return
}
