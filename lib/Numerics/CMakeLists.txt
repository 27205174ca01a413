add_quant_ops_library(Numerics
  Codes.cpp
  Formats.cpp
  Multiplier.cpp
  Scalars.cpp
  SmallFloats.cpp
  Tables.cpp
  MLIR_LIBS MLIRArithUtils MLIRMathDialect MLIRTensorDialect)
