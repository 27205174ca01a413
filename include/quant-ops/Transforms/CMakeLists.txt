quant_ops_tablegen(Passes.td Passes.h.inc "-gen-pass-decls -name QuantOpsTransforms")
quant_ops_tablegen(StorageOpInterface.td
  StorageOpInterface.h.inc -gen-op-interface-decls
  StorageOpInterface.cpp.inc -gen-op-interface-defs)
