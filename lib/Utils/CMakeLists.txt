add_quant_ops_library(Utils
  Arithmetic.cpp
  CleanUp.cpp
  CleanUpPatterns.cpp
  Evaluator.cpp
  Generics.cpp
  Index.cpp
  MergeEqualOps.cpp
  Operand.cpp
  Phases.cpp
  Products.cpp
  LINK_LIBS QuantOps::Dialect)
