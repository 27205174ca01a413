set(LLVM_ENABLE_RTTI ON)
set(LLVM_MAIN_INCLUDE_DIR ${prefix}/include)
set(LLVM_VERSION_MAJOR ${VERSION})
set(MLIR_MAIN_INCLUDE_DIR ${prefix}/include)
set(MLIR_TABLEGEN_EXE ${prefix}/bin/mlir-tblgen)

add_custom_target(mlir-headers COMMAND ${CMAKE_COMMAND} -E echo "MLIR's headers are generated"
  VERBATIM)
add_library(MLIRIR INTERFACE)
add_library(MLIRCAPIIR INTERFACE)
