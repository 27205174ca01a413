# Finds MLIR: in this build, as an entry of LLVM_EXTERNAL_PROJECTS has it, or installed.

if(TARGET MLIRIR)
  get_target_property(mlir_is_installed MLIRIR IMPORTED)
endif()
if(NOT TARGET MLIRIR OR mlir_is_installed)
  # Debian and Ubuntu keep each LLVM in a folder that CMake does not search.
  find_package(MLIR REQUIRED CONFIG PATHS /usr/lib/llvm-22)
  list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
  include(TableGen)
else()
  # MLIR's variables are not in scope outside its own folders.
  get_target_property(folder MLIRIR SOURCE_DIR)
  foreach(name LLVM_ENABLE_RTTI LLVM_INCLUDE_DIR LLVM_LIBRARY_DIR LLVM_MAIN_INCLUDE_DIR
      LLVM_TARGETS_TO_BUILD LLVM_VERSION_MAJOR MLIR_INCLUDE_DIR MLIR_LINK_MLIR_DYLIB
      MLIR_MAIN_INCLUDE_DIR MLIR_TABLEGEN_EXE MLIR_TABLEGEN_TARGET)
    get_directory_property(${name} DIRECTORY ${folder} DEFINITION ${name})
  endforeach()
  set(LLVM_INCLUDE_DIRS ${LLVM_MAIN_INCLUDE_DIR} ${LLVM_INCLUDE_DIR})
  set(MLIR_INCLUDE_DIRS ${MLIR_MAIN_INCLUDE_DIR} ${MLIR_INCLUDE_DIR})
  set(QUANT_OPS_IN_TREE ON)
endif()

if(LLVM_VERSION_MAJOR LESS 22)
  message(FATAL_ERROR "quant-ops needs MLIR 22 or newer, but found MLIR ${LLVM_VERSION_MAJOR}")
elseif(LLVM_VERSION_MAJOR GREATER 22)
  message(WARNING "quant-ops is tested with MLIR 22, but found MLIR ${LLVM_VERSION_MAJOR}. "
    "If it fails to build, see docs/integration.md")
endif()

# A program must have one copy of MLIR, so the default follows MLIR's own tools.
if(TARGET MLIR AND TARGET LLVM AND (NOT QUANT_OPS_IN_TREE OR MLIR_LINK_MLIR_DYLIB))
  set(is_static OFF)
else()
  set(is_static ON)
endif()
option(QUANT_OPS_LINK_STATIC "Link the component libraries of MLIR and LLVM" ${is_static})
