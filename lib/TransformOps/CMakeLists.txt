quant_ops_tablegen(TransformOps.td
  TransformOps.h.inc -gen-op-decls
  TransformOps.cpp.inc -gen-op-defs)

add_quant_ops_library(TransformOps
  TransformOps.cpp
  LINK_LIBS QuantOps::FromLinalg QuantOps::ToLinalg
  MLIR_LIBS MLIRTransformDialect)

# With assertions on, the transform dialect's headers call functions that only an
# MLIR with assertions has.
if(NOT LLVM_ENABLE_ASSERTIONS)
  set_source_files_properties(TransformOps.cpp PROPERTIES
    COMPILE_OPTIONS -DNDEBUG SKIP_PRECOMPILE_HEADERS ON)
endif()
