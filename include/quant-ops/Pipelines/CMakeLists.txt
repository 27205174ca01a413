quant_ops_tablegen(Passes.td Passes.h.inc "-gen-pass-decls -name QuantOpsPipelines")
