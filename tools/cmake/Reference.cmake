# Generates the pages of docs/reference/ from TableGen. quant-ops-docs writes them
# into the build folder, where a test compares them; quant-ops-update-docs copies
# them into the source.

file(GLOB_RECURSE definitions CONFIGURE_DEPENDS include/*.td)
set(reference ${PROJECT_BINARY_DIR}/reference)
set(script ${PROJECT_SOURCE_DIR}/tools/reference.py)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(QUANT_OPS_TBLGEN ${MLIR_TABLEGEN_EXE} HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

add_custom_command(OUTPUT ${reference}/dialect.md ${reference}/passes.md
  COMMAND Python3::Interpreter ${script} ${reference} ${QUANT_OPS_TBLGEN} ${MLIR_INCLUDE_DIRS}
  DEPENDS ${script} ${definitions})
add_custom_target(quant-ops-docs ALL DEPENDS ${reference}/dialect.md ${reference}/passes.md)
add_custom_target(quant-ops-update-docs
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${reference} ${PROJECT_SOURCE_DIR}/docs/reference
  DEPENDS quant-ops-docs)
set_property(GLOBAL APPEND PROPERTY QUANT_OPS_TOOLS quant-ops-docs)
