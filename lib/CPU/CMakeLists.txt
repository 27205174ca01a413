add_quant_ops_library(CPU
  CodegenPipeline.cpp
  Options.cpp
  TensorPipeline.cpp
  LINK_LIBS QuantOps::Support QuantOps::ToLinalg)

add_subdirectory(Backend)
