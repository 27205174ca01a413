//===- compiler.cpp - A compiler built on quant-ops -----------------------===//

#include "mlir/IR/BuiltinOps.h"
#include "mlir/InitAllDialects.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "quant-ops/Dialect/QuantOps.h"
#include "quant-ops/Pipelines/LinalgPipeline.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  registry.insert<mlir::quant_ops::QuantOpsDialect>();
  mlir::MLIRContext context(registry);

  auto module = mlir::parseSourceFile<mlir::ModuleOp>(argv[argc - 1], &context);
  mlir::PassManager pm(&context);
  mlir::quant_ops::buildToLinalgPipeline(pm, /*raise=*/true);
  if (!module || mlir::failed(pm.run(*module)))
    return 1;
  module->print(llvm::outs());
  return 0;
}
