add_quant_ops_library(FromLinalg
  Dequantize.cpp
  LinalgToQuantOps.cpp
  Loops.cpp
  Operands.cpp
  Products.cpp
  Quantize.cpp
  LINK_LIBS QuantOps::ConversionCommon)
