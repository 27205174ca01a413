quant_ops_tablegen(Passes.td Passes.h.inc "-gen-pass-decls -name Backend")

target_sources(QuantOpsCPU PRIVATE
  Bufferize.cpp
  Deallocate.cpp
  IndexWidth.cpp
  LowerToLLVM.cpp
  OutlineLayers.cpp
  Pipelines.cpp
  PlanMemory.cpp)
