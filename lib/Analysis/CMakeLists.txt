add_quant_ops_library(Analysis
  Bounds.cpp
  Elements.cpp
  Limits.cpp
  Names.cpp
  Parameters.cpp
  Splats.cpp
  SumBound.cpp
  LINK_LIBS QuantOps::Eval)
