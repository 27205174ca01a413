add_quant_ops_library(FromComposites
  CompositesToQuantOps.cpp
  LINK_LIBS QuantOps::ConversionCommon
  MLIR_LIBS MLIRFuncDialect)
