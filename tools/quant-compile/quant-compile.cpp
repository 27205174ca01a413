//===- quant-compile.cpp - Writes an object file and a header -------------===//

#include "Analysis/Names.h"
#include "Driver/ActivationFlags.h"
#include "Driver/Cache.h"
#include "Driver/Files.h"
#include "Driver/Progress.h"
#include "Driver/Session.h"
#include "Runtime/CInterface.h"
#include "Runtime/Compiler.h"
#include "Runtime/Footprint.h"
#include "Transforms/Report/Report.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
namespace cl = llvm::cl;

namespace {
struct Flags {
  cl::OptionCategory category{"quant-compile options"};
  cl::cat cat{category};
  cl::opt<std::string> file{cl::Positional, cl::Required, cl::desc("FILE"),
                            cat};
  cl::opt<std::string> output{"o", cl::Required, cl::value_desc("file"), cat,
                              cl::desc("The object file to write")};
  cl::opt<bool> assembly{"S", cat, cl::desc("Write assembly text instead")};
  cl::opt<std::string> header{"header", cl::value_desc("file"), cat,
                              cl::desc("The C header to write")};
  cl::opt<std::string> function{
      "function", cl::value_desc("name"), cat,
      cl::desc(
          "The function to compile (default: main, or the only public one)")};
  cl::opt<std::string> name{
      "name", cat,
      cl::desc(
          "The C function is <name>_run (default: the output file's name)")};
  ShapeFlags shapes{cat};
  cl::opt<std::string> triple{"triple", cat,
                              cl::desc("Target triple (default: the host's)")};
  cl::opt<std::string> cpu{
      "cpu", cat,
      cl::desc(
          "Target CPU (default: the host's, or with a triple its baseline)")};
  cl::opt<std::string> features{
      "features", cat, cl::desc("CPU features to add or remove: +a,-b")};
  cl::opt<std::string> abi{
      "abi", cat,
      cl::desc("RISC-V ABI, such as ilp32 or lp64d (default: floats in the "
               "widest registers that the features give)")};
  cl::opt<bool> table{
      "table", cat,
      cl::desc("Add <name>_run_table, which takes a table of arrays and the "
               "caller's threads")};
  cl::opt<unsigned> threads{
      "threads", cl::init(1), cat,
      cl::desc("With --table, the number of threads to cut the work for")};
  cl::opt<std::string> cache{
      "cache", cl::value_desc("folder"), cat,
      cl::desc("Keep the compile in this folder, or take it from there")};
  cl::opt<bool> integerOnly{"integer-only", cat,
                            cl::desc("Leave no float arithmetic between the "
                                     "first quantize and the last dequantize")};
  ActivationFlags activations{cat};
  cl::opt<bool> report{
      "report", cat,
      cl::desc("Print the layers, their kernels, and the memory needed")};
};
} // namespace

static Error applyShapesToEntry(const Flags &flags,
                                OwningOpRef<ModuleOp> &module,
                                Signature &signature) {
  auto inputs = llvm::map_to_vector(signature.inputs, [](const Port &port) {
    return ModelInput{port.name, port.type, port.isUnsigned, {}, std::nullopt};
  });
  if (Error error = applyShapes(flags.shapes, inputs))
    return error;
  specialize(module, llvm::map_to_vector(inputs, [](const ModelInput &input) {
               return input.type.getShape();
             }));
  for (auto [port, type] :
       llvm::zip_equal(signature.inputs, getEntry(*module).getArgumentTypes()))
    port.type = cast<TensorType>(type);
  return Error::success();
}

static Expected<OwningOpRef<ModuleOp>>
load(const Flags &flags, Session &session, Signature &signature) {
  Expected<OwningOpRef<ModuleOp>> module =
      session.load(flags.file, [&](MutableArrayRef<ModelInput> inputs) {
        return applyShapes(flags.shapes, inputs);
      });
  if (!module)
    return module;
  if (Error error = prepareEntry(**module, flags.function).moveInto(signature))
    return error;
  insertRuntimeChecks(**module, session.hasImported());
  if (Error error = flags.activations.apply(**module))
    return error;
  if (!session.hasImported() && !flags.shapes.empty())
    if (Error error = applyShapesToEntry(flags, *module, signature))
      return error;
  return module;
}

static std::string chooseName(const Flags &flags) {
  if (!flags.name.empty())
    return flags.name;
  StringRef stem =
      flags.output == "-" ? "" : llvm::sys::path::stem(flags.output);
  std::string name = makeIdentifier(stem);
  // Programs link against this name, so it cannot become a more distinct one.
  if (!llvm::isASCII(stem))
    reportWarning(
        "'" + escapeControls(stem) + "' is not ASCII, so the C function is " +
        name +
        "_run, as it is for other such file names; choose one with --name");
  return name;
}

/// LLVM stops like this at an operation that its code for a target lacks.
static void exitWithMessage(void *, const char *reason, bool) {
  // This removes the output files that are not complete.
  llvm::sys::RunInterruptHandlers();
  std::_Exit(reportError(
      createStringError("LLVM cannot compile this program for the target: " +
                        StringRef(reason).split('\n').first)));
}

static Error writeFiles(const Flags &flags, StringRef code, StringRef header,
                        StringRef report) {
  OutputFiles files;
  auto add = [&](StringRef path, StringRef content) {
    return files.add(path, [&](raw_ostream &os) {
      os << content;
      return Error::success();
    });
  };
  if (Error error = add(flags.output, code))
    return error;
  if (!flags.header.empty())
    if (Error error = add(flags.header, header))
      return error;
  if (flags.report)
    if (Error error = add("-", report))
      return error;
  return files.commit();
}

/// What the files depend on, other than the module and the compile's options.
static std::string describeSettings(const Flags &flags, StringRef name,
                                    const Signature &signature) {
  std::string text;
  llvm::raw_string_ostream os(text);
  os << name << (flags.assembly ? " assembly" : " object")
     << (flags.table ? " table" : "");
  for (const Port &port :
       llvm::concat<const Port>(signature.inputs, signature.results))
    os << "\n" << port.getDisplayType() << " " << escapeControls(port.name);
  return text;
}

static Error compileToFiles(const Flags &flags, ModuleOp module,
                            const Signature &signature,
                            CompileOptions options) {
  Progress progress;
  options.integerOnly = flags.integerOnly;
  Report report;
  options.report = flags.report ? &report : nullptr;
  options.configurePasses = applyPassFlags;
  options.onStage = [&](StringRef stage) { progress.setStage(stage); };
  std::string name = chooseName(flags);
  auto entry = CacheEntry::open(flags.cache, module, options,
                                describeSettings(flags, name, signature));
  if (!entry)
    return entry.takeError();
  if (auto kept = (*entry)->read(); kept && kept->sections.size() == 2)
    return writeFiles(flags, kept->sections[0], kept->sections[1], "");

  Expected<CompiledModule> compiled = compile(module, options);
  if (!compiled)
    return compiled.takeError();
  CInterface interface(name, signature, *compiled, flags.table);
  if (Error error = interface.define())
    return error;
  SmallString<0> code, header, tables;
  llvm::raw_svector_ostream codeStream(code), headerStream(header), os(tables);
  if (flags.report) {
    Expected<Footprint> footprint =
        Footprint::measure(*compiled, options.machine);
    if (!footprint)
      return footprint.takeError();
    report.print(os);
    footprint->print(os << "\n");
  }
  if (Error error = emitCode(*compiled->module, options.machine, codeStream,
                             flags.assembly))
    return error;
  interface.printHeader(headerStream, options.machine);
  (*entry)->write({code, header});
  return writeFiles(flags, code, header, tables);
}

static Error run(const Flags &flags) {
  if (!flags.name.empty() && flags.name != makeIdentifier(flags.name))
    return createStringError(
        "--name must be a C identifier that starts with a letter");
  if (Error error = checkOutputPaths({flags.output, flags.header}, flags.file))
    return error;
  if (flags.report && (flags.output == "-" || flags.header == "-"))
    return createStringError(
        "--report is printed to standard output, so no file can be '-'");
  CompileOptions options;
  if (Error error =
          cpu::Machine::resolve(flags.triple, flags.cpu, flags.features,
                                flags.table ? flags.threads : 1U)
              .moveInto(options.machine))
    return error;
  if (Error error = options.machine.setABI(flags.abi))
    return error;
  if (flags.threads != 1 && !flags.table)
    reportWarning("--threads=" + Twine(flags.threads) +
                  " is ignored: code from quant-compile runs on one thread, "
                  "unless it has --table");
  Session session(flags.activations.getImportOptions());
  Signature signature;
  Expected<OwningOpRef<ModuleOp>> module = load(flags, session, signature);
  if (!module)
    return module.takeError();
  return compileToFiles(flags, **module, signature, options);
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  llvm::install_fatal_error_handler(exitWithMessage);
  releaseThreadsFlag();
  Flags flags;
  if (!parseCommandLine(argc, argv, "Compiles a program to an object file\n",
                        flags.category))
    return 1;
  return reportError(run(flags));
}
