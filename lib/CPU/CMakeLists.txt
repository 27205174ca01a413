add_quant_ops_library(CPU
  CodegenPipeline.cpp
  Options.cpp
  TensorPipeline.cpp
  LINK_LIBS QuantOps::Support)

add_subdirectory(Backend)
