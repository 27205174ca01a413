add_quant_ops_library(Lowering
  Operand.cpp
  Phases.cpp
  Products.cpp
  LINK_LIBS QuantOps::Analysis)
