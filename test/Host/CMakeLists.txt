# Passes that use the public headers as another compiler would.
add_library(HostPlugin MODULE Inputs/HostPasses.cpp)
set_target_properties(HostPlugin PROPERTIES PREFIX "")
target_link_libraries(HostPlugin PRIVATE QuantOps::Headers)
set_property(GLOBAL APPEND PROPERTY QUANT_OPS_TOOLS HostPlugin)
