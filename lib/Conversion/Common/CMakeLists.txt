add_quant_ops_library(ConversionCommon
  Broadcasts.cpp
  LINK_LIBS QuantOps::Transforms)
