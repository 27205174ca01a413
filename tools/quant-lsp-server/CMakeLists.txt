add_quant_ops_tool(quant-lsp-server quant-lsp-server.cpp
  LINK_LIBS QuantOps::Dialect QuantOps::Files
  MLIR_LIBS MLIRLspServerLib MLIRRegisterAllDialects MLIRRegisterAllExtensions)
