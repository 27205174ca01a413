add_quant_ops_library(ImportCommon
  Attention.cpp
  LayerBuilder.cpp
  Normalization.cpp
  Polynomial.cpp
  Pooling.cpp
  QuantOps.cpp
  Recurrent.cpp
  Reductions.cpp
  Reshape.cpp
  Rotary.cpp
  Scalarize.cpp
  SizeFacts.cpp
  SizeSolver.cpp
  LINK_LIBS QuantOps::Builder QuantOps::Eval
  MLIR_LIBS MLIRDialect MLIRFuncDialect)
