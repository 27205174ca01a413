add_quant_ops_library(ToLinalg
  ControlFlow.cpp
  DynamicParameters.cpp
  ElementOps.cpp
  Lookups.cpp
  LoopNests.cpp
  ProductOps.cpp
  QuantOpsToLinalg.cpp
  LINK_LIBS QuantOps::Utils)
