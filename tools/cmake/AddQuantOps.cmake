# Functions that declare this project's targets.

list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)

add_custom_target(quant-ops-headers)

# quant_ops_tablegen(FILE.td OUTPUT "FLAGS" [OUTPUT "FLAGS"]...)
function(quant_ops_tablegen source)
  set(LLVM_TARGET_DEFINITIONS ${source})
  while(ARGN)
    list(POP_FRONT ARGN output flags)
    separate_arguments(flags UNIX_COMMAND "${flags}")
    tablegen(MLIR ${output} ${flags}
      EXTRA_INCLUDES ${MLIR_INCLUDE_DIRS} ${PROJECT_SOURCE_DIR}/include)
  endwhile()
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${source})
  string(MAKE_C_IDENTIFIER ${name} name)
  add_custom_target(quant-ops-${name} DEPENDS ${TABLEGEN_OUTPUT})
  add_dependencies(quant-ops-headers quant-ops-${name})
endfunction()

function(quant_ops_set_compile_options target)
  target_compile_features(${target} PUBLIC cxx_std_17)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  target_include_directories(${target} SYSTEM PUBLIC
    ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS}
    $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
  target_include_directories(${target} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/lib)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wno-unused-parameter -fno-exceptions -ffp-contract=off
    -fvisibility-inlines-hidden
    $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>
    $<$<BOOL:${QUANT_OPS_ENABLE_WERROR}>:-Werror>
    $<$<BOOL:${QUANT_OPS_ENABLE_ASSERTIONS}>:-UNDEBUG>)
endfunction()

# Parsing linalg's headers is most of the time that a file takes to compile.
if(QUANT_OPS_ENABLE_PCH)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
  add_library(QuantOpsPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
  quant_ops_set_compile_options(QuantOpsPrecompiled)
  target_precompile_headers(QuantOpsPrecompiled PRIVATE
    <mlir/Dialect/Affine/IR/AffineOps.h>
    <mlir/Dialect/Func/IR/FuncOps.h>
    <mlir/Dialect/Linalg/IR/Linalg.h>
    <mlir/Dialect/Math/IR/Math.h>
    <mlir/Dialect/MemRef/IR/MemRef.h>
    <mlir/Dialect/SCF/IR/SCF.h>
    <mlir/Dialect/Vector/IR/VectorOps.h>
    <mlir/Pass/PassManager.h>
    <mlir/Transforms/DialectConversion.h>)
  # ccache can only reuse a precompiled header that holds no time stamp.
  target_compile_options(QuantOpsPrecompiled PRIVATE
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()

# Gives TARGET the project's options, and links it to MLIR and to LINK_LIBS.
function(quant_ops_configure_target target)
  cmake_parse_arguments(ARG "" "" "LINK_LIBS" ${ARGN})
  target_sources(${target} PRIVATE ${ARG_UNPARSED_ARGUMENTS})
  quant_ops_set_compile_options(${target})
  target_link_libraries(${target} PUBLIC ${ARG_LINK_LIBS} MLIR LLVM)
  add_dependencies(${target} quant-ops-headers)
  if(QUANT_OPS_ENABLE_PCH)
    target_precompile_headers(${target} REUSE_FROM QuantOpsPrecompiled)
  endif()
endfunction()

# add_quant_ops_library(NAME SOURCE... [LINK_LIBS LIBRARY...])
function(add_quant_ops_library name)
  add_library(QuantOps${name} STATIC)
  add_library(QuantOps::${name} ALIAS QuantOps${name})
  quant_ops_configure_target(QuantOps${name} ${ARGN})
endfunction()

# add_quant_ops_tool(NAME SOURCE... [LINK_LIBS LIBRARY...])
function(add_quant_ops_tool name)
  add_executable(${name})
  quant_ops_configure_target(${name} ${ARGN})
  # -fPIE would not match the precompiled header, which is built with -fPIC.
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name} PRIVATE -fPIC)
  set_property(GLOBAL APPEND PROPERTY QUANT_OPS_TOOLS ${name})
endfunction()
