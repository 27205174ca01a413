add_quant_ops_library(Execution
  Array.cpp
  CHeader.cpp
  CInterface.cpp
  CheckLayers.cpp
  Compiler.cpp
  Entry.cpp
  ExactFloats.cpp
  Executable.cpp
  Failures.cpp
  LLVM.cpp
  Memory.cpp
  Npy.cpp
  Port.cpp
  RuntimeChecks.cpp
  Session.cpp
  ShapeFlags.cpp
  Specialize.cpp
  Varying.cpp
  WarnOfFloats.cpp
  LINK_LIBS QuantOps::Pipelines)

if(QUANT_OPS_ENABLE_ONNX)
  target_link_libraries(QuantOpsExecution PRIVATE QuantOps::ImportOnnx)
endif()

set_source_files_properties(Session.cpp PROPERTIES COMPILE_DEFINITIONS
  QUANT_OPS_ENABLE_ONNX=$<BOOL:${QUANT_OPS_ENABLE_ONNX}>)

set_source_files_properties(Executable.cpp PROPERTIES COMPILE_DEFINITIONS
  QUANT_OPS_OPENMP_LIBRARY="${LLVM_LIBRARY_DIR}/libomp${CMAKE_SHARED_LIBRARY_SUFFIX}")
