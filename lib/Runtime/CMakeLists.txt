add_quant_ops_library(Runtime
  Array.cpp
  CHeader.cpp
  CInterface.cpp
  Compiler.cpp
  Entry.cpp
  ExactFloats.cpp
  Executable.cpp
  Failures.cpp
  LLVM.cpp
  Memory.cpp
  Port.cpp
  RuntimeChecks.cpp
  WarnOfFloats.cpp
  LINK_LIBS QuantOps::Pipelines
  MLIR_LIBS MLIRBuiltinToLLVMIRTranslation MLIRLLVMToLLVMIRTranslation
    MLIROpenMPToLLVMIRTranslation
  LLVM_COMPONENTS orcjit passes)

set_source_files_properties(Executable.cpp PROPERTIES COMPILE_DEFINITIONS
  QUANT_OPS_OPENMP_LIBRARY="${LLVM_LIBRARY_DIR}/libomp${CMAKE_SHARED_LIBRARY_SUFFIX}")
