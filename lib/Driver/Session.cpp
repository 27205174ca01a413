//===- Session.cpp - What the tools have in common ------------------------===//

#include "Driver/Session.h"

#include "Analysis/Limits.h"
#include "Analysis/Names.h"
#include "Driver/FileKinds.h"
#include "Driver/Files.h"
#include "Driver/Messages.h"
#include "Import/TFLite/Import.h"
#include "Pipelines/CPUPipeline.h"
#include "mlir/IR/AsmState.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Support/Timing.h"
#include "quant-ops/Pipelines/Pipelines.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

void quant_ops::releaseThreadsFlag() {
  if (llvm::cl::Option *threads =
          llvm::cl::getRegisteredOptions().lookup("threads"))
    threads->removeArgument();
}

bool quant_ops::parseCommandLine(int argc, char **argv, StringRef overview,
                                 llvm::cl::OptionCategory &category) {
  registerAsmPrinterCLOptions();
  registerPassManagerCLOptions();
  registerDefaultTimingManagerCLOptions();
  llvm::cl::HideUnrelatedOptions(category);
  llvm::cl::SetVersionPrinter(printVersion);
  return llvm::cl::ParseCommandLineOptions(argc, argv, overview, &llvm::errs());
}

LogicalResult quant_ops::applyPassFlags(PassManager &pm) {
  applyDefaultTimingPassManagerCLOptions(pm);
  return applyPassManagerCLOptions(pm);
}

static DialectRegistry getRegistry() {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerDialects(registry);
  return registry;
}

/// Prints a diagnostic that is at a layer's name rather than in a file.
static LogicalResult printAtName(Diagnostic &diagnostic, raw_ostream &os) {
  Location loc = diagnostic.getLocation();
  if (loc->findInstanceOf<FileLineColLoc>() || !loc->findInstanceOf<NameLoc>())
    return failure();
  DiagnosticSeverity severity = diagnostic.getSeverity();
  if (severity == DiagnosticSeverity::Error)
    llvm::WithColor::error(os);
  else if (severity == DiagnosticSeverity::Warning)
    llvm::WithColor::warning(os);
  else
    llvm::WithColor::remark(os);
  os << escapeControls(describeLocation(loc)) << ": " << diagnostic << "\n";
  for (Diagnostic &note : diagnostic.getNotes())
    llvm::WithColor::note(os) << note << "\n";
  return success();
}

Session::Session(onnx::ImportOptions importOptions, raw_ostream &os)
    : importOptions(importOptions),
      context(getRegistry(), MLIRContext::Threading::DISABLED),
      sources(std::make_shared<llvm::SourceMgr>()),
      diagnostics(*sources, &context, os) {
  // Composites arrive in generic form, from a dialect that is not linked.
  context.allowUnregisteredDialects();
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler(
      [&os](Diagnostic &diagnostic) { return printAtName(diagnostic, os); });
}

Expected<OwningOpRef<ModuleOp>>
Session::load(StringRef path,
              function_ref<Error(MutableArrayRef<ModelInput>)> bindInputs,
              Format format) {
  Expected<std::unique_ptr<llvm::MemoryBuffer>> file = readFile(path);
  if (!file)
    return file.takeError();
  StringRef content = (*file)->getBuffer();
  if (Error error = checkIsProgram(content, path))
    return error;
  if (format == Format::TFLite || tflite::isModel(content) ||
      (format == Format::Any && path.ends_with_insensitive(".tflite"))) {
    if (format == Format::Onnx)
      return createStringError(path + ": this is TFLite, not ONNX");
#if QUANT_OPS_ENABLE_TFLITE
    isImported = true;
    return tflite::importModel(content, path, context, bindInputs);
#else
    return createStringError(path +
                             ": this build cannot read TFLite; configure it "
                             "with -DQUANT_OPS_ENABLE_TFLITE=ON");
#endif
  }
  // A model starts with the tag of its IR version.
  if (format == Format::Onnx || path.ends_with_insensitive(".onnx") ||
      content.starts_with("\x08")) {
#if QUANT_OPS_ENABLE_ONNX
    isImported = true;
    return onnx::importModel(content, path, context, bindInputs, importOptions);
#else
    return createStringError(path +
                             ": this build cannot read ONNX; configure it with "
                             "-DQUANT_OPS_ENABLE_ONNX=ON");
#endif
  }
  Expected<OwningOpRef<ModuleOp>> module = parse(std::move(*file), path);
  if (!module)
    return module;
  PassManager pm(&context);
  buildCPUImportPipeline(pm);
  if (failed(pm.run(**module)))
    return createStringError("");
  return module;
}

Expected<OwningOpRef<ModuleOp>>
Session::parse(std::unique_ptr<llvm::MemoryBuffer> file, StringRef path) {
  if (Error error = checkIsMlir(*file, path))
    return error;
  sources->AddNewSourceBuffer(std::move(file), llvm::SMLoc());
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module || failed(limits::checkProgram(*module)))
    return createStringError("");
  return module;
}
