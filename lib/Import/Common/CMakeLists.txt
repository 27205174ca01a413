add_quant_ops_library(ImportCommon
  Attention.cpp
  Function.cpp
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
  LINK_LIBS QuantOps::Analysis QuantOps::Builder QuantOps::Eval
  MLIR_LIBS MLIRDialect MLIRFuncDialect)
