add_quant_ops_library(Builder
  Generics.cpp
  Index.cpp
  Tensors.cpp
  LINK_LIBS QuantOps::Dialect
  MLIR_LIBS MLIRLinalgDialect)
