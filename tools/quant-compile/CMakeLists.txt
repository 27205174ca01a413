add_quant_ops_tool(quant-compile quant-compile.cpp LINK_LIBS QuantOps::Driver)
