//===- quant-run.cpp - Runs a program on arrays ---------------------------===//

#include "Driver/ActivationFlags.h"
#include "Driver/Cache.h"
#include "Driver/CheckLayers.h"
#include "Driver/Files.h"
#include "Driver/Npy.h"
#include "Driver/Progress.h"
#include "Driver/Session.h"
#include "Timing.h"
#include "Transforms/Report/Report.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/TargetParser/Host.h"

#include <iostream>

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
namespace cl = llvm::cl;

namespace {
struct Flags {
  cl::OptionCategory category{"quant-run options"};
  cl::cat cat{category};
  cl::opt<std::string> file{cl::Positional, cl::Required, cl::desc("FILE"),
                            cat};
  cl::opt<std::string> function{
      "function", cl::value_desc("name"), cat,
      cl::desc("The function to run (default: main, or the only public one)")};
  cl::list<std::string> inputs{
      "input", cl::value_desc("[name=]file.npy"), cat,
      cl::desc("The next argument, or the one with that name")};
  cl::list<std::string> outputs{
      "output", cl::value_desc("[name=]file.npy"), cat,
      cl::desc("Where to save the next result, or the one with that name "
               "(default: print the results)")};
  cl::opt<Backend> backend{
      "backend", cl::desc("How to compile"), cl::init(Backend::CPU), cat,
      cl::values(clEnumValN(Backend::CPU, "cpu", "Tuned code (default)"),
                 clEnumValN(Backend::Loops, "loops",
                            "Plain, unfused loops, to check against"))};
  cl::opt<unsigned> threads{"threads", cl::init(1), cat,
                            cl::desc("Number of threads (default: 1)")};
  cl::opt<std::string> cpu{
      "cpu", cat,
      cl::desc("Compile for this CPU, whose code the host can run")};
  cl::opt<std::string> features{
      "features", cat, cl::desc("CPU features to add or remove: +a,-b")};
  cl::opt<bool> integerOnly{"integer-only", cat,
                            cl::desc("Compute as quant-compile's flag does")};
  ActivationFlags activations{cat};
  cl::opt<bool> noSpecialize{
      "no-specialize", cat,
      cl::desc("Keep dynamic sizes, rather than compile for the inputs'")};
  cl::list<std::string> libraries{
      "shared-libs", cl::CommaSeparated, cat,
      cl::desc("Libraries that define the functions the program declares")};
  cl::opt<std::string> cache{
      "cache", cl::value_desc("folder"), cat,
      cl::desc("Keep the compile in this folder, or take it from there")};
  cl::opt<GuardPages> guardPages{
      "guard-pages", cl::desc("Make an access outside any buffer fault"), cat,
      cl::values(clEnumValN(GuardPages::Before, "before", "Before its start"),
                 clEnumValN(GuardPages::After, "after", "After its end"))};
  cl::opt<unsigned> benchmark{
      "benchmark", cl::value_desc("runs"), cat,
      cl::desc("Time this many runs, and end with a line of JSON")};
  cl::opt<bool> onRequest{
      "benchmark-on-request", cat,
      cl::desc("Answer each number on standard input with that benchmark")};
  cl::opt<bool> profile{"profile", cat, cl::desc("Print the time per layer")};
  cl::opt<bool> report{
      "report", cat, cl::desc("Print a table of the layers and their kernels")};
  cl::opt<bool> check{"check", cat,
                      cl::desc("Run each layer on both back ends with the same "
                               "inputs, and list those that differ")};
};

/// The value of an `--input` or `--output` flag.
struct FileFlag {
  explicit FileFlag(StringRef text) : path(text) {
    if (text.contains('=') && !llvm::sys::fs::exists(text))
      std::tie(name, path) = text.split('=');
  }
  StringRef name, path;
};
} // namespace

static Expected<Array> readArray(StringRef path, GuardPages guard) {
  Expected<std::unique_ptr<llvm::MemoryBuffer>> file = readFile(path);
  if (!file)
    return file.takeError();
  return parseNpy((*file)->getBuffer(), guard);
}

namespace {
class Driver {
public:
  explicit Driver(const Flags &flags)
      : flags(flags), session(flags.activations.getImportOptions()) {}
  Error run();

private:
  bool keepsDynamic() const {
    return flags.activations.getImportOptions().dynamicShapes;
  }
  Error load();
  Error readInputs(ArrayRef<Port> ports);
  Error matchOutputs();
  Error prepare();
  Error compile();
  Error execute();
  Error addInputNote(Error error) const;
  Error finish();
  Error serveBenchmarks();

  const Flags &flags;
  Session session;
  OwningOpRef<ModuleOp> module;
  Signature signature;
  CompileOptions options;
  std::vector<Array> inputs;
  /// The shapes of the inputs, for the message of a failed check.
  std::string inputNote;
  /// By result; empty for those that are not saved.
  SmallVector<StringRef> outputPaths;
  std::unique_ptr<Executable> executable;
  SmallVector<const Array *> arguments;
  /// A later run writes to the arrays of the first.
  std::vector<std::optional<Array>> results;
  Report report;
  double compileMilliseconds = 0;
};
} // namespace

static auto matchFiles(ArrayRef<FileFlag> files, ArrayRef<Port> ports,
                       StringRef role) {
  return matchPorts(llvm::map_to_vector(
                        files, [](const FileFlag &file) { return file.name; }),
                    ports, role);
}

Error Driver::load() {
  auto bind = [&](MutableArrayRef<ModelInput> declared) -> Error {
    if (Error error = readInputs(llvm::map_to_vector(declared, getPort)))
      return error;
    for (auto [input, array] : llvm::zip_equal(declared, inputs)) {
      if (!keepsDynamic()) {
        input.type = input.type.clone(array.getShape());
        input.bytes = array.getBytes();
      } else if (!input.type.hasRank()) {
        input.type = input.type.clone(
            SmallVector(array.getShape().size(), ShapedType::kDynamic));
      }
    }
    return Error::success();
  };
  if (Error error = session.load(flags.file, bind).moveInto(module))
    return error;
  if (Error error = prepareEntry(*module, flags.function).moveInto(signature))
    return error;
  return session.hasImported() ? Error::success()
                               : readInputs(signature.inputs);
}

Error Driver::readInputs(ArrayRef<Port> ports) {
  auto files = llvm::to_vector_of<FileFlag>(flags.inputs);
  auto matches = matchFiles(files, ports, "argument");
  if (!matches)
    return matches.takeError();
  for (auto [number, port, match] : llvm::enumerate(ports, *matches)) {
    std::string subject = describePort("argument", number, port);
    if (!match)
      return createStringError(llvm::formatv("{0} of type {1} has no --input",
                                             subject, port.getDisplayType()));
    StringRef path = files[*match].path;
    subject += (" (" + path + ")").str();
    Expected<Array> array = readArray(path, flags.guardPages);
    if (Error error = array ? array->bindTo(port.type, port.isUnsigned)
                            : array.takeError())
      return createStringError(subject + ": " + toString(std::move(error)));
    llvm::raw_string_ostream note(inputNote);
    note << "\n  " << subject << " is " << array->describe();
    if (array->getShape().empty())
      array->print(note << ": ", port.type.getElementType());
    inputs.push_back(std::move(*array));
  }
  return Error::success();
}

Error Driver::matchOutputs() {
  auto files = llvm::to_vector_of<FileFlag>(flags.outputs);
  auto hasName = [](const Port &port) { return !port.name.empty(); };
  if (llvm::none_of(signature.results, hasName))
    for (auto [file, text] : llvm::zip_equal(files, flags.outputs))
      std::tie(file.name, file.path) = std::pair(StringRef(), StringRef(text));
  auto matches = matchFiles(files, signature.results, "result");
  if (!matches)
    return matches.takeError();
  for (std::optional<size_t> match : *matches) {
    StringRef path = match ? files[*match].path : "";
    if (match && path.empty())
      return createStringError("--output needs a file name");
    if (flags.report && path == "-")
      return createStringError(
          "--report is printed to standard output, so no file can be '-'");
    outputPaths.push_back(path);
  }
  return checkOutputPaths(outputPaths, flags.file);
}

/// Code for a feature that the host lacks would stop with a signal.
static Error checkHostCanRun(const cpu::Machine &machine) {
  llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  for (const auto &feature : host)
    if (!feature.second && machine.hasFeature(feature.first()))
      return createStringError("this host cannot run code with the feature '" +
                               feature.first() + "'; use quant-compile");
  return Error::success();
}

Error Driver::prepare() {
  if (Error error =
          cpu::Machine::resolve("", flags.cpu, flags.features, flags.threads)
              .moveInto(options.machine))
    return error;
  if (!flags.cpu.empty() || !flags.features.empty())
    if (Error error = checkHostCanRun(options.machine))
      return error;
  options.backend = flags.backend;
  options.integerOnly = flags.integerOnly;
  options.profile = flags.profile;
  options.guardPages = flags.guardPages;
  options.configurePasses = applyPassFlags;

  insertRuntimeChecks(*module, session.hasImported());
  if (Error error = flags.activations.apply(*module))
    return error;
  if (!flags.noSpecialize && !keepsDynamic())
    specialize(module, llvm::map_to_vector(inputs, [](const Array &array) {
                 return array.getShape();
               }));
  return Error::success();
}

Error Driver::compile() {
  Progress progress;
  CompileOptions reporting = options;
  reporting.report = flags.report ? &report : nullptr;
  reporting.onStage = [&](StringRef stage) { progress.setStage(stage); };
  Expected<Image> image = compileImage(*module, reporting, flags.cache);
  if (!image)
    return addInputNote(image.takeError());
  return Executable::load(std::move(*image), signature, options,
                          flags.libraries)
      .moveInto(executable);
}

Error Driver::addInputNote(Error error) const {
  return llvm::handleErrors(std::move(error), [&](const FailedCheck &check) {
    return createStringError(check.getMessage() + inputNote);
  });
}

Error Driver::execute() {
  return addInputNote(executable->run(arguments, results));
}

Error Driver::serveBenchmarks() {
  for (std::string line; std::getline(std::cin, line);) {
    unsigned runs = 0;
    if (StringRef(line).trim().getAsInteger(10, runs) || runs == 0)
      return createStringError("expected a number of runs, but got '" + line +
                               "'");
    Timings timings(*executable);
    if (Error error = timings.measure(runs, [&] { return execute(); }))
      return error;
    timings.printSummary(llvm::outs(), compileMilliseconds);
  }
  return Error::success();
}

Error Driver::finish() {
  OutputFiles files;
  for (auto [number, port, path] :
       llvm::enumerate(signature.results, outputPaths)) {
    const Array &result = *results[number];
    std::string title = describePort("result", number, port);
    Type elementType = port.type.getElementType();
    auto print = [&](raw_ostream &os) {
      os << title << ": " << result.describe() << "\n";
      result.print(os, elementType);
      return Error::success();
    };
    auto save = [&](raw_ostream &os) {
      writeNpy(os, result);
      return Error::success();
    };
    if (Error error = !path.empty() ? files.add(path, save)
                      : flags.outputs.empty() && !flags.check
                          ? files.add("-", print)
                          : Error::success())
      return error;
  }
  return files.commit();
}

Error Driver::run() {
  if (flags.benchmark.getNumOccurrences() && flags.benchmark == 0)
    return createStringError("--benchmark needs at least one run");
  if (flags.check && flags.integerOnly)
    return createStringError("--check cannot be combined with --integer-only");
  if (flags.report && flags.backend == Backend::Loops)
    return createStringError(
        "--report cannot be combined with --backend=loops");
  Stopwatch stopwatch;
  for (auto step : {&Driver::load, &Driver::matchOutputs, &Driver::prepare})
    if (Error error = (this->*step)())
      return error;
  OwningOpRef<ModuleOp> original = flags.check ? module->clone() : nullptr;
  if (Error error = compile())
    return error;
  compileMilliseconds = stopwatch.getMilliseconds();
  if (flags.report)
    report.print(llvm::outs());

  llvm::append_range(arguments, llvm::make_pointer_range(inputs));
  results.resize(signature.results.size());
  if (Error error = execute())
    return error;
  if (flags.check)
    if (Error error = checkLayers(*original, arguments, options,
                                  flags.libraries, llvm::outs()))
      return error;
  if (flags.onRequest)
    if (Error error = serveBenchmarks())
      return error;
  constexpr unsigned profileRuns = 5;
  Timings timings(*executable);
  if (Error error = timings.measure(flags.benchmark ? flags.benchmark
                                    : flags.profile ? profileRuns
                                                    : 0U,
                                    [&] { return execute(); }))
    return error;
  if (Error error = finish())
    return error;
  if (flags.profile)
    timings.printProfile(llvm::outs());
  if (flags.benchmark)
    timings.printSummary(llvm::outs(), compileMilliseconds);
  return Error::success();
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  llvm::setBugReportMsg(
      "quant-run crashed. Unless the program itself indexes outside a "
      "tensor, this is a bug in quant-ops.\n");
  releaseThreadsFlag();
  Flags flags;
  if (!parseCommandLine(argc, argv,
                        "Compiles a program and runs it on arrays\n",
                        flags.category))
    return 1;
  return reportError(Driver(flags).run());
}
