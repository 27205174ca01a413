add_quant_ops_library(CAPI QuantOps.cpp LINK_LIBS QuantOps::Passes)

# MLIR's own C API is not in its shared library. Beside that, the target, unlike
# the file, would bring in a second, static copy of MLIR.
set(static $<BOOL:$<TARGET_PROPERTY:QuantOpsHeaders,QUANT_OPS_LINK_STATIC>>)
target_link_libraries(QuantOpsCAPI INTERFACE
  $<IF:${static},MLIRCAPIIR,$<TARGET_FILE:MLIRCAPIIR>>
  $<$<NOT:${static}>:MLIR> $<$<NOT:${static}>:LLVM>)
