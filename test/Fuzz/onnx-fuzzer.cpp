//===- onnx-fuzzer.cpp - Fuzzes the ONNX importer -------------------------===//

#include "Context.h"
#include "Import/Onnx/Import.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::quant_ops;

/// A model must import to valid IR, or get a message.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  MLIRContext &context = getFuzzingContext(DialectRegistry());
  bool isDiagnosed = false;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    isDiagnosed |= diagnostic.getSeverity() == DiagnosticSeverity::Error;
  });
  llvm::Expected<OwningOpRef<ModuleOp>> module =
      onnx::importModel({data, size}, "model.onnx", context,
                        [](auto) { return llvm::Error::success(); });
  if (module ? failed(verify(**module))
             : toString(module.takeError()).empty() && !isDiagnosed)
    abort();
  return 0;
}
