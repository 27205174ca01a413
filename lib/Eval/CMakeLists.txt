add_quant_ops_library(Eval
  Folding.cpp
  HostTensor.cpp
  Interpreter.cpp
  LaneRunner.cpp
  ScalarOps.cpp
  LINK_LIBS QuantOps::Builder
  MLIR_LIBS MLIRTransformUtils)
