add_quant_ops_tool(quant-opt quant-opt.cpp LINK_LIBS QuantOps::Pipelines)
quant_ops_serve_plugins(quant-opt)
