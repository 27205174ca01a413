# A plugin shares its MLIR with the tool that loads it.
if(NOT QUANT_OPS_LINK_STATIC)
  add_subdirectory(plugin)
endif()
add_subdirectory(quant-compile)
add_subdirectory(quant-lsp-server)
add_subdirectory(quant-opt)
add_subdirectory(quant-run)
add_subdirectory(quant-translate)

get_property(tools GLOBAL PROPERTY QUANT_OPS_TOOLS)
set_property(GLOBAL PROPERTY QUANT_OPS_INSTALLED_TOOLS ${tools})
