quant_ops_tablegen(Kernel.td
  KernelDialect.h.inc -gen-dialect-decls
  KernelDialect.cpp.inc -gen-dialect-defs
  KernelEnums.h.inc -gen-enum-decls
  KernelEnums.cpp.inc -gen-enum-defs
  Kernel.h.inc -gen-op-decls
  Kernel.cpp.inc -gen-op-defs)

target_sources(QuantOpsCPU PRIVATE Attention.cpp Dialect.cpp Kernel.cpp)
