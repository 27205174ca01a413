add_quant_ops_tool(quant-run quant-run.cpp Timing.cpp LINK_LIBS QuantOps::Driver)
