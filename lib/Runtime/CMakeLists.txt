find_package(Threads REQUIRED)

add_quant_ops_library(Runtime
  Array.cpp
  CHeader.cpp
  CInterface.cpp
  Compiler.cpp
  Entry.cpp
  ExactFloats.cpp
  Executable.cpp
  Footprint.cpp
  Frames.cpp
  Heap.cpp
  Image.cpp
  LLVM.cpp
  Memory.cpp
  Port.cpp
  Run.cpp
  RuntimeChecks.cpp
  Tasks.cpp
  ThreadPool.cpp
  Traps.cpp
  WarnOfFloats.cpp
  LINK_LIBS QuantOps::Pipelines Threads::Threads
  MLIR_LIBS MLIRBuiltinToLLVMIRTranslation MLIRLLVMToLLVMIRTranslation
  LLVM_COMPONENTS orcjit passes)
