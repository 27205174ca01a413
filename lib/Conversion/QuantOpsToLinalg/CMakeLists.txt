add_quant_ops_library(ToLinalg
  ControlFlow.cpp
  DynamicParameters.cpp
  ElementOps.cpp
  Globals.cpp
  Lookups.cpp
  PackingOps.cpp
  PartsPattern.cpp
  PhaseEpilogues.cpp
  ProductOps.cpp
  Products/Factor.cpp
  Products/FloatSums.cpp
  Products/IntegerSums.cpp
  Products/LoopNest.cpp
  Products/NamedForms.cpp
  Products/ProductNest.cpp
  Products/Weights.cpp
  QuantOpsToLinalg.cpp
  LINK_LIBS QuantOps::Transforms
  MLIR_LIBS MLIRFuncDialect MLIRMLProgramDialect MLIRUBDialect)
