//===- Session.cpp - What the tools have in common ------------------------===//

#include "Execution/Session.h"

#include "Support/Files.h"
#include "Support/Limits.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/AsmState.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/Timing.h"
#include "quant-ops/Pipelines/Pipelines.h"

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::Error;
using llvm::Expected;

bool quant_ops::parseCommandLine(int argc, char **argv, StringRef overview,
                                 llvm::cl::OptionCategory &category) {
  registerAsmPrinterCLOptions();
  registerPassManagerCLOptions();
  registerDefaultTimingManagerCLOptions();
  llvm::cl::HideUnrelatedOptions(category);
  return llvm::cl::ParseCommandLineOptions(argc, argv, overview, &llvm::errs());
}

static DialectRegistry getRegistry() {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerDialects(registry);
  return registry;
}

Session::Session()
    : context(getRegistry(), MLIRContext::Threading::DISABLED),
      sources(std::make_shared<llvm::SourceMgr>()),
      diagnostics(*sources, &context) {
  // Composites arrive in generic form, from a dialect that is not linked.
  context.allowUnregisteredDialects();
  context.printOpOnDiagnostic(false);
}

Expected<OwningOpRef<ModuleOp>> Session::load(StringRef path) {
  Expected<std::unique_ptr<llvm::MemoryBuffer>> file = readFile(path);
  if (!file)
    return file.takeError();
  if (!isBytecode(**file))
    if (Error error = limits::checkNesting((*file)->getBuffer(), path))
      return error;
  sources->AddNewSourceBuffer(std::move(*file), llvm::SMLoc());
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module || failed(limits::checkShapes(*module)))
    return makeError("");
  return module;
}
