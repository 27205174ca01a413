# What every tool needs.
add_quant_ops_library(Files
  FileKinds.cpp
  Files.cpp
  Messages.cpp
  Nesting.cpp
  LINK_LIBS QuantOps::Analysis
  MLIR_LIBS MLIRBytecodeWriter MLIRParser)

# What the tools that import, compile or run a program need.
add_quant_ops_library(Driver
  ActivationFlags.cpp
  Cache.cpp
  CheckLayers.cpp
  Npy.cpp
  Session.cpp
  ShapeFlags.cpp
  LINK_LIBS QuantOps::Files QuantOps::Runtime ${CMAKE_DL_LIBS}
  MLIR_LIBS MLIRRegisterAllDialects MLIRRegisterAllExtensions)

if(QUANT_OPS_ENABLE_ONNX)
  target_link_libraries(QuantOpsDriver PRIVATE QuantOps::ImportOnnx)
endif()
if(QUANT_OPS_ENABLE_TFLITE)
  target_link_libraries(QuantOpsDriver PRIVATE QuantOps::ImportTFLite)
endif()

set_property(SOURCE Session.cpp PROPERTY COMPILE_DEFINITIONS
  QUANT_OPS_ENABLE_ONNX=$<BOOL:${QUANT_OPS_ENABLE_ONNX}>
  QUANT_OPS_ENABLE_TFLITE=$<BOOL:${QUANT_OPS_ENABLE_TFLITE}>)
set_source_files_properties(Messages.cpp PROPERTIES
  COMPILE_DEFINITIONS QUANT_OPS_VERSION="${PROJECT_VERSION}")
