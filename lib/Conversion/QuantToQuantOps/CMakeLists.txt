add_quant_ops_library(FromQuant
  QuantToQuantOps.cpp
  LINK_LIBS QuantOps::ConversionCommon
  MLIR_LIBS MLIRQuantDialect)
