add_quant_ops_library(Dialect
  Attributes.cpp
  Canonicalize.cpp
  Constants.cpp
  ConvGeometry.cpp
  ElementOps.cpp
  Folders.cpp
  HostAttributes.cpp
  ProductOps.cpp
  QuantOpsDialect.cpp
  ReifyShapes.cpp
  RuntimeVerification.cpp
  SizeRules.cpp
  TypeInference.cpp
  Types.cpp
  ValueRules.cpp
  LINK_LIBS QuantOps::Numerics
  MLIR_LIBS MLIRAffineDialect MLIRArithUtils MLIRControlFlowDialect
    MLIRRuntimeVerifiableOpInterface MLIRSCFDialect MLIRTensorDialect)
