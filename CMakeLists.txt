cmake_minimum_required(VERSION 3.25)
project(QuantOps VERSION 0.1.0 DESCRIPTION "The quantization layer for MLIR" LANGUAGES C CXX)

# As part of another project, the defaults build only the libraries.
option(QUANT_OPS_BUILD_TOOLS "Build the tools, the plugin and the JIT" ${PROJECT_IS_TOP_LEVEL})
option(QUANT_OPS_ENABLE_ASSERTIONS "Keep assertions in every build type" ${PROJECT_IS_TOP_LEVEL})
option(QUANT_OPS_ENABLE_PCH "Precompile MLIR's headers" ON)
option(QUANT_OPS_ENABLE_WERROR "Treat warnings as errors" OFF)
option(QUANT_OPS_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})

include(CMakeDependentOption)
include(GNUInstallDirs)
find_path(ONNX_INCLUDE_DIR onnx/onnx_pb.h)
string(COMPARE NOTEQUAL "${ONNX_INCLUDE_DIR}" ONNX_INCLUDE_DIR-NOTFOUND has_onnx)
cmake_dependent_option(QUANT_OPS_ENABLE_ONNX "Build the ONNX importer"
  ${has_onnx} QUANT_OPS_BUILD_TOOLS OFF)
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h)
find_program(FLATC_EXECUTABLE flatc)
set(has_flatbuffers OFF)
if(FLATBUFFERS_INCLUDE_DIR AND FLATC_EXECUTABLE)
  set(has_flatbuffers ON)
endif()
cmake_dependent_option(QUANT_OPS_ENABLE_TFLITE "Build the TFLite importer"
  ${has_flatbuffers} QUANT_OPS_BUILD_TOOLS OFF)
cmake_dependent_option(QUANT_OPS_ENABLE_PYTHON "Build the Python package"
  OFF QUANT_OPS_BUILD_TOOLS OFF)
cmake_dependent_option(QUANT_OPS_INCLUDE_TESTS "Add the check-quant-ops target"
  ${PROJECT_IS_TOP_LEVEL} QUANT_OPS_BUILD_TOOLS OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(tools/cmake/UseMLIR.cmake)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(tools/cmake/AddQuantOps.cmake)

add_subdirectory(include/quant-ops)
add_subdirectory(lib)
if(QUANT_OPS_BUILD_TOOLS)
  add_subdirectory(tools)
endif()
if(QUANT_OPS_INSTALL)
  include(tools/cmake/Package.cmake)
endif()
if(QUANT_OPS_INCLUDE_TESTS)
  include(tools/cmake/Reference.cmake)
  add_subdirectory(test)
endif()
