add_quant_ops_tool(quant-translate quant-translate.cpp LINK_LIBS QuantOps::Driver)
