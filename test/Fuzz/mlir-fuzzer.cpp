//===- mlir-fuzzer.cpp - Fuzzes the syntax and the verifiers --------------===//

#include "Analysis/Limits.h"
#include "Context.h"
#include "Driver/FileKinds.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "quant-ops/Pipelines/LinalgPipeline.h"
#include "quant-ops/Pipelines/Pipelines.h"

using namespace mlir;
using namespace mlir::quant_ops;

/// Whatever verifies must lower to valid IR, or get a diagnostic.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  std::string text(data, size);
  if (errorToBool(checkNesting(text, "")))
    return 0;
  DialectRegistry registry;
  registry.insert<arith::ArithDialect, func::FuncDialect>();
  registerDialects(registry);
  MLIRContext &context = getFuzzingContext(registry);
  bool isDiagnosed = false;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    isDiagnosed |= diagnostic.getSeverity() == DiagnosticSeverity::Error;
  });
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(text, &context);
  if (!module || failed(limits::checkProgram(*module)))
    return 0;

  PassManager pm(&context);
  pm.enableVerifier(false);
  buildToLinalgPipeline(pm, /*raise=*/false);
  if (failed(pm.run(*module)) ? !isDiagnosed : failed(verify(*module)))
    abort();
  return 0;
}
