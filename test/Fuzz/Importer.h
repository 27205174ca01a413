//===- Importer.h - What the fuzzers of importers check -------------------===//

#ifndef TEST_FUZZ_IMPORTER_H
#define TEST_FUZZ_IMPORTER_H

#include "Context.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"

namespace mlir::quant_ops {

/// A model must import to valid IR, or get a message.
template <typename ImportFn>
void checkImport(StringRef content, ImportFn importModel) {
  MLIRContext &context = getFuzzingContext(DialectRegistry());
  bool isDiagnosed = false;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    isDiagnosed |= diagnostic.getSeverity() == DiagnosticSeverity::Error;
  });
  llvm::Expected<OwningOpRef<ModuleOp>> module = importModel(
      content, "model", context, [](auto) { return llvm::Error::success(); });
  if (module ? failed(verify(**module))
             : toString(module.takeError()).empty() && !isDiagnosed)
    abort();
}

} // namespace mlir::quant_ops

#endif // TEST_FUZZ_IMPORTER_H
