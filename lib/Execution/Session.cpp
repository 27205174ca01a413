//===- Session.cpp - What the tools have in common ------------------------===//

#include "Execution/Session.h"

#include "Support/Files.h"
#include "Support/Limits.h"
#include "Support/Version.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/AsmState.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/Timing.h"
#include "quant-ops/Pipelines/Pipelines.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"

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
  llvm::cl::SetVersionPrinter(printVersion);
  return llvm::cl::ParseCommandLineOptions(argc, argv, overview, &llvm::errs());
}

static DialectRegistry getRegistry() {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerDialects(registry);
  return registry;
}

/// Prints a diagnostic that is at a layer's name rather than in a file.
static LogicalResult printAtName(Diagnostic &diagnostic) {
  Location loc = diagnostic.getLocation();
  if (loc->findInstanceOf<FileLineColLoc>() || !loc->findInstanceOf<NameLoc>())
    return failure();
  DiagnosticSeverity severity = diagnostic.getSeverity();
  raw_ostream &os =
      severity == DiagnosticSeverity::Error     ? llvm::WithColor::error()
      : severity == DiagnosticSeverity::Warning ? llvm::WithColor::warning()
                                                : llvm::WithColor::remark();
  os << escapeControls(describeLocation(loc)) << ": " << diagnostic << "\n";
  for (Diagnostic &note : diagnostic.getNotes())
    llvm::WithColor::note() << note << "\n";
  return success();
}

Session::Session()
    : context(getRegistry(), MLIRContext::Threading::DISABLED),
      sources(std::make_shared<llvm::SourceMgr>()),
      diagnostics(*sources, &context) {
  // Composites arrive in generic form, from a dialect that is not linked.
  context.allowUnregisteredDialects();
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler(printAtName);
}

static std::optional<SmallVector<int64_t>> parseSizes(StringRef text) {
  SmallVector<int64_t> sizes;
  while (!text.empty()) {
    if ((!sizes.empty() && !text.consume_front("x") &&
         !text.consume_front(",")) ||
        text.consumeInteger(10, sizes.emplace_back()) || sizes.back() < 0)
      return std::nullopt;
  }
  return sizes;
}

static Error setShape(ModelInput &input, ArrayRef<int64_t> shape) {
  if (Error error = limits::checkShape(shape))
    return error;
  if (input.type.hasRank() &&
      failed(verifyCompatibleShape(input.type.getShape(), shape)))
    return makeError(
        llvm::formatv("--shape gives [{0}] for input '{1}' of type {2}",
                      llvm::iterator_range(shape), escapeControls(input.name),
                      Type(input.type)));
  input.type = input.type.clone(shape);
  return Error::success();
}

/// Returns whether any size has that name.
static bool setNamedSize(MutableArrayRef<ModelInput> inputs, StringRef name,
                         int64_t value) {
  bool isFound = false;
  for (ModelInput &input : inputs) {
    if (!llvm::is_contained(input.sizeNames, name))
      continue;
    isFound = true;
    auto shape = llvm::to_vector(input.type.getShape());
    for (auto [size, sizeName] : llvm::zip_equal(shape, input.sizeNames))
      size = sizeName == name ? value : size;
    input.type = input.type.clone(shape);
  }
  return isFound;
}

Error quant_ops::applyShapes(ArrayRef<std::string> flags,
                             MutableArrayRef<ModelInput> inputs) {
  SmallVector<StringRef> names;
  SmallVector<SmallVector<int64_t>> shapes;
  for (StringRef flag : flags) {
    auto [name, text] =
        flag.contains('=') ? flag.rsplit('=') : std::pair(StringRef(), flag);
    std::optional<SmallVector<int64_t>> sizes = parseSizes(text);
    if (!sizes)
      return makeError("--shape=" + flag +
                       " is not of the form [name=]1x3x8x8");
    if (name.empty() || sizes->size() != 1 ||
        !setNamedSize(inputs, name, sizes->front())) {
      names.push_back(name);
      shapes.push_back(*sizes);
    }
  }
  auto matches =
      matchPorts(names, llvm::map_to_vector(inputs, getPort), "input");
  if (!matches)
    return matches.takeError();
  for (auto [input, match] : llvm::zip_equal(inputs, *matches))
    if (match)
      if (Error error = setShape(input, shapes[*match]))
        return error;
  return Error::success();
}

Expected<OwningOpRef<ModuleOp>>
Session::load(StringRef path,
              function_ref<Error(MutableArrayRef<ModelInput>)> bindInputs,
              Format format) {
  Expected<std::unique_ptr<llvm::MemoryBuffer>> file = readFile(path);
  if (!file)
    return file.takeError();
  StringRef content = (*file)->getBuffer();
  if (content.starts_with("version https://git-lfs"))
    return makeError(
        path + ": this is a Git LFS pointer; fetch the file with git lfs pull");
  // A model starts with the tag of its IR version.
  if (format == Format::Onnx || path.ends_with_insensitive(".onnx") ||
      content.starts_with("\x08")) {
#if QUANT_OPS_ENABLE_ONNX
    return onnx::importModel(content, path, context, bindInputs);
#else
    return makeError(path + ": this build cannot read ONNX; configure it with "
                            "-DQUANT_OPS_ENABLE_ONNX=ON");
#endif
  }
  if (!isBytecode(**file))
    if (Error error = limits::checkNesting(content, path))
      return error;
  sources->AddNewSourceBuffer(std::move(*file), llvm::SMLoc());
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module || failed(limits::checkShapes(*module)))
    return makeError("");
  return module;
}
