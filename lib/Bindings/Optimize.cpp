//===- Optimize.cpp - Passes on MLIR text ---------------------------------===//

#include "Bindings/Model.h"

#include "Driver/Session.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Pass/PassRegistry.h"
#include "quant-ops/Pipelines/Pipelines.h"

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::createStringError;
using llvm::Expected;

static Expected<std::string> runPipeline(StringRef text, StringRef pipeline,
                                         raw_ostream &diagnostics) {
  constexpr StringLiteral name = "<text>";
  Session session({}, diagnostics);
  Expected<OwningOpRef<ModuleOp>> module =
      session.parse(llvm::MemoryBuffer::getMemBufferCopy(text, name), name);
  if (!module)
    return module.takeError();
  // A pipeline may name its anchor, as MLIR's own Python has it, or leave it
  // out.
  pipeline = pipeline.trim();
  PassManager pm((*module)->getContext(), ModuleOp::getOperationName(),
                 OpPassManager::Nesting::Implicit);
  if (pipeline.starts_with("builtin.module(") && pipeline.ends_with(")"))
    pipeline = pipeline.split('(').second.drop_back();
  if (failed(parsePassPipeline(pipeline, pm, diagnostics)) ||
      failed(pm.run(**module)))
    return createStringError("");
  std::string result;
  llvm::raw_string_ostream os(result);
  (*module)->print(os);
  return result;
}

Expected<std::string> quant_ops::optimize(StringRef text, StringRef pipeline,
                                          std::string &warnings) {
  [[maybe_unused]] static const bool isRegistered = [] {
    registerAllPasses();
    registerPassesAndPipelines();
    return true;
  }();
  llvm::raw_string_ostream diagnostics(warnings);
  Expected<std::string> result = runPipeline(text, pipeline, diagnostics);
  if (!result)
    return addDiagnostics(result.takeError(), warnings);
  return result;
}
