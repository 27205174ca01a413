quant_ops_tablegen(Passes.td Passes.h.inc "-gen-pass-decls -name Backend")

target_sources(QuantOpsCPU PRIVATE
  Bufferize.cpp
  CarryByCopying.cpp
  ComputeInSlices.cpp
  Deallocate.cpp
  Decompose.cpp
  IndexWidth.cpp
  InsertCopies.cpp
  KeepRoundings.cpp
  LowerToLLVM.cpp
  LowerViews.cpp
  OutlineLayers.cpp
  Pipelines.cpp
  Placement.cpp
  PlanMemory.cpp)
