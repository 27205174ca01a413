add_quant_ops_library(Lowering
  KernelChoice.cpp
  Operand.cpp
  Packing.cpp
  Phases.cpp
  Products.cpp
  LINK_LIBS QuantOps::Analysis)
