//===- quant-lsp-server.cpp - The language server -------------------------===//

#include "Driver/Messages.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"
#include "quant-ops/Dialect/QuantOps.h"
#include "llvm/Support/CommandLine.h"

int main(int argc, char **argv) {
  llvm::cl::SetVersionPrinter(mlir::quant_ops::printVersion);
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  registry.insert<mlir::quant_ops::QuantOpsDialect>();
  return mlir::failed(mlir::MlirLspServerMain(argc, argv, registry));
}
