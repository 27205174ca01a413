add_quant_ops_library(ImportCommon
  LayerBuilder.cpp
  Pooling.cpp
  QuantOps.cpp
  Reductions.cpp
  LINK_LIBS QuantOps::Builder
  MLIR_LIBS MLIRDialect MLIRFuncDialect)
