find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(QUANT_OPS_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR})

option(QUANT_OPS_SANITIZED "The compiler flags turn on sanitizers" OFF)
# Only such a build makes them, but the linter needs their commands in any.
add_subdirectory(Fuzz)

add_subdirectory(Extension)
add_subdirectory(Host)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

get_property(tools GLOBAL PROPERTY QUANT_OPS_TOOLS)
get_property(others GLOBAL PROPERTY QUANT_OPS_TEST_DEPENDS)
add_custom_target(check-quant-ops
  COMMAND ${QUANT_OPS_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS ${tools} ${others}
  USES_TERMINAL)
