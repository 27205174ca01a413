add_quant_ops_library(Utils
  Arithmetic.cpp
  Evaluator.cpp
  Generics.cpp
  Index.cpp
  Operand.cpp
  Phases.cpp
  Products.cpp
  LINK_LIBS QuantOps::Dialect)
