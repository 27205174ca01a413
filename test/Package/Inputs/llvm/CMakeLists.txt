# Stands in for LLVM's own build, in which MLIR's libraries are ordinary targets, its
# variables are local to its folder, and neither package can be found.
cmake_minimum_required(VERSION 3.25)
project(LLVM LANGUAGES C CXX)

set(CMAKE_DISABLE_FIND_PACKAGE_MLIR ON)
set(CMAKE_DISABLE_FIND_PACKAGE_LLVM ON)
set(prefix $ENV{MLIR_DIR}/../../..)
list(APPEND CMAKE_MODULE_PATH ${prefix}/lib/cmake/llvm)
include(LLVM-Config)
include(TableGen)

add_custom_target(intrinsics_gen)
add_subdirectory(mlir)
add_subdirectory(${QUANT_OPS_SOURCE_DIR} tools/quant-ops)

file(GENERATE OUTPUT links.txt
  CONTENT "$<TARGET_GENEX_EVAL:QuantOpsBuilder,$<TARGET_PROPERTY:QuantOpsBuilder,LINK_LIBRARIES>>\n")
