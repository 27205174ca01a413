# A library of its own, which sees only the public headers.
set(example ${PROJECT_SOURCE_DIR}/docs/examples/extension)
set(LLVM_TARGET_DEFINITIONS ${example}/Example.td)
set(includes EXTRA_INCLUDES ${MLIR_INCLUDE_DIRS} ${PROJECT_SOURCE_DIR}/include)
tablegen(MLIR ExampleDialect.h.inc -gen-dialect-decls ${includes})
tablegen(MLIR ExampleDialect.cpp.inc -gen-dialect-defs ${includes})
tablegen(MLIR ExampleAttrs.h.inc -gen-attrdef-decls ${includes})
tablegen(MLIR ExampleAttrs.cpp.inc -gen-attrdef-defs ${includes})

add_library(ExamplePlugin MODULE
  ${example}/Example.cpp Inputs/HandlerPasses.cpp ${TABLEGEN_OUTPUT})
set_target_properties(ExamplePlugin PROPERTIES PREFIX "")
target_include_directories(ExamplePlugin SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(ExamplePlugin PRIVATE QuantOps::Headers)
set_property(GLOBAL APPEND PROPERTY QUANT_OPS_TOOLS ExamplePlugin)
