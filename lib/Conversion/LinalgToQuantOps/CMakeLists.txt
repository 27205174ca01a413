add_quant_ops_library(FromLinalg
  Elementwise.cpp
  LinalgToQuantOps.cpp
  Loops.cpp
  Products.cpp
  LINK_LIBS QuantOps::Transforms)
