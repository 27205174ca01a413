function(add_quant_ops_fuzzer name library)
  add_executable(${name}-fuzzer EXCLUDE_FROM_ALL)
  quant_ops_configure_target(${name}-fuzzer ${name}-fuzzer.cpp LINK_LIBS ${library})
  # -fPIE would not match the precompiled header, which is built with -fPIC.
  set_target_properties(${name}-fuzzer PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name}-fuzzer PRIVATE -fPIC)
  target_link_options(${name}-fuzzer PRIVATE -fsanitize=fuzzer)
endfunction()

add_quant_ops_fuzzer(mlir QuantOps::Driver)
add_quant_ops_fuzzer(npy QuantOps::Driver)
if(QUANT_OPS_ENABLE_ONNX)
  add_quant_ops_fuzzer(onnx QuantOps::ImportOnnx)
endif()
