# Functions that declare this project's targets.

add_custom_target(quant-ops-headers)
if(QUANT_OPS_IN_TREE)
  add_dependencies(quant-ops-headers mlir-headers intrinsics_gen)
endif()

# All that a plugin needs: the tool that loads it has the code.
add_library(QuantOpsHeaders INTERFACE)
add_library(QuantOps::Headers ALIAS QuantOpsHeaders)
set_target_properties(QuantOpsHeaders PROPERTIES EXPORT_NAME Headers)
add_dependencies(QuantOpsHeaders quant-ops-headers)
target_compile_features(QuantOpsHeaders INTERFACE cxx_std_17)
target_include_directories(QuantOpsHeaders INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
foreach(folder ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS} ${PROJECT_BINARY_DIR}/include)
  target_include_directories(QuantOpsHeaders SYSTEM INTERFACE $<BUILD_INTERFACE:${folder}>)
endforeach()
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(QuantOpsHeaders INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
endif()

if(QUANT_OPS_LINK_STATIC)
  include(${CMAKE_CURRENT_LIST_DIR}/LinkStatically.cmake)
  quant_ops_link_statically(QuantOpsHeaders)
endif()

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
  target_link_libraries(${target} PUBLIC QuantOps::Headers)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  target_include_directories(${target} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/lib)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wno-unused-parameter -fno-exceptions -ffp-contract=off
    -fvisibility-inlines-hidden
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

# Gives TARGET the project's options, and links it to LINK_LIBS. MLIR_LIBS and
# LLVM_COMPONENTS name what it uses of the shared libraries, for a static link.
function(quant_ops_configure_target target)
  cmake_parse_arguments(ARG "" "" "LINK_LIBS;MLIR_LIBS;LLVM_COMPONENTS" ${ARGN})
  target_sources(${target} PRIVATE ${ARG_UNPARSED_ARGUMENTS})
  quant_ops_set_compile_options(${target})
  # The user of an installed package chooses, so both kinds are exported.
  set(static $<BOOL:$<TARGET_PROPERTY:QuantOpsHeaders,QUANT_OPS_LINK_STATIC>>)
  llvm_map_components_to_libnames(components ${ARG_LLVM_COMPONENTS})
  list(PREPEND components ${ARG_MLIR_LIBS})
  list(TRANSFORM components REPLACE ".+" "$<${static}:\\0>")
  target_link_libraries(${target} PUBLIC ${ARG_LINK_LIBS} ${components}
    $<$<NOT:${static}>:MLIR> $<$<NOT:${static}>:LLVM>)
  if(QUANT_OPS_ENABLE_PCH)
    target_precompile_headers(${target} REUSE_FROM QuantOpsPrecompiled)
  endif()
endfunction()

# add_quant_ops_library(NAME SOURCE... [LINK_LIBS ...] [MLIR_LIBS ...] [LLVM_COMPONENTS ...])
function(add_quant_ops_library name)
  add_library(QuantOps${name} STATIC)
  add_library(QuantOps::${name} ALIAS QuantOps${name})
  set_target_properties(QuantOps${name} PROPERTIES EXPORT_NAME ${name})
  quant_ops_configure_target(QuantOps${name} ${ARGN})
endfunction()

# Takes the same arguments.
function(add_quant_ops_tool name)
  add_executable(${name})
  quant_ops_configure_target(${name} ${ARGN})
  # -fPIE would not match the precompiled header, which is built with -fPIC.
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name} PRIVATE -fPIC)
  set_property(GLOBAL APPEND PROPERTY QUANT_OPS_TOOLS ${name})
endfunction()

# Keeps and exports everything in the public headers, for the plugins that are
# loaded into or beside TARGET.
function(quant_ops_serve_plugins target)
  # The macro that CMake would define does not match the precompiled header.
  set_target_properties(${target} PROPERTIES ENABLE_EXPORTS ON DEFINE_SYMBOL ""
    LINK_LIBRARY_OVERRIDE "WHOLE_ARCHIVE,QuantOpsDialect")
endfunction()
