add_quant_ops_tool(quant-opt quant-opt.cpp LINK_LIBS QuantOps::Files QuantOps::Pipelines
  MLIR_LIBS MLIROptLib MLIRRegisterAllDialects MLIRRegisterAllExtensions
    MLIRRegisterAllPasses)
quant_ops_serve_plugins(quant-opt)
