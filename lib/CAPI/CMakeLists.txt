add_quant_ops_library(CAPI QuantOps.cpp LINK_LIBS QuantOps::Passes)

# MLIR's own C API is not in its shared library. The target, unlike the file,
# would bring in a second, static copy of MLIR.
target_link_libraries(QuantOpsCAPI INTERFACE $<TARGET_FILE:MLIRCAPIIR> MLIR LLVM)
