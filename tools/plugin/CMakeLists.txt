add_library(QuantOpsPlugin MODULE)
quant_ops_configure_target(QuantOpsPlugin Plugin.cpp LINK_LIBS QuantOps::Pipelines)
quant_ops_serve_plugins(QuantOpsPlugin)
set_target_properties(QuantOpsPlugin PROPERTIES PREFIX "")
set_source_files_properties(Plugin.cpp PROPERTIES
  COMPILE_DEFINITIONS QUANT_OPS_VERSION="${PROJECT_VERSION}")
set_property(GLOBAL APPEND PROPERTY QUANT_OPS_TOOLS QuantOpsPlugin)
