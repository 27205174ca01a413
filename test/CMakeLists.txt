find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(QUANT_OPS_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR})

option(QUANT_OPS_SANITIZED "The compiler flags turn on sanitizers; add the fuzzers" OFF)
if(QUANT_OPS_SANITIZED)
  add_subdirectory(Fuzz)
endif()

add_subdirectory(Extension)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

get_property(tools GLOBAL PROPERTY QUANT_OPS_TOOLS)
add_custom_target(check-quant-ops
  COMMAND ${QUANT_OPS_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS ${tools}
  USES_TERMINAL)
