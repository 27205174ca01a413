add_quant_ops_library(ToQuant
  QuantOpsToQuant.cpp
  LINK_LIBS QuantOps::Transforms
  MLIR_LIBS MLIRFuncDialect MLIRMLProgramDialect MLIRQuantDialect)
