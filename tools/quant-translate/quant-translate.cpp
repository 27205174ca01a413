//===- quant-translate.cpp - Imports ONNX and TFLite models ---------------===//

#include "Driver/ActivationFlags.h"
#include "Driver/Files.h"
#include "Driver/Session.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::createStringError;
using llvm::Error;
namespace cl = llvm::cl;

namespace {
struct Flags {
  cl::OptionCategory category{"quant-translate options"};
  cl::cat cat{category};
  cl::opt<std::string> file{cl::Positional, cl::init("-"), cl::desc("FILE"),
                            cat};
  cl::opt<bool> importOnnx{"import-onnx", cat,
                           cl::desc("Translate ONNX to quant_ops and linalg")};
  cl::opt<bool> importTFLite{
      "import-tflite", cat,
      cl::desc("Translate TFLite to quant_ops and linalg")};
  cl::opt<std::string> output{"o", cl::init("-"), cl::value_desc("file"), cat,
                              cl::desc("The file to write")};
  cl::opt<bool> bytecode{"emit-bytecode", cat,
                         cl::desc("Write MLIR bytecode rather than text")};
  ShapeFlags shapes{cat};
  ImportFlags import{cat};
};
} // namespace

static Error write(ModuleOp module, raw_ostream &os, bool asBytecode) {
  if (asBytecode)
    return failed(writeBytecodeToFile(module, os)) ? createStringError("")
                                                   : Error::success();
  // The locations are the names of the user's layers.
  module.print(os, OpPrintingFlags().enableDebugInfo());
  return Error::success();
}

static Error run(const Flags &flags) {
  if (flags.importOnnx == flags.importTFLite)
    return createStringError("give one of --import-onnx and --import-tflite");
  if (Error error = checkOutputPaths({flags.output}, flags.file))
    return error;
  Session session(flags.import.getImportOptions());
  llvm::Expected<OwningOpRef<ModuleOp>> module = session.load(
      flags.file,
      [&](MutableArrayRef<ModelInput> inputs) {
        return applyShapes(flags.shapes, inputs);
      },
      flags.importOnnx ? Session::Format::Onnx : Session::Format::TFLite);
  if (!module)
    return module.takeError();
  OutputFiles files;
  if (Error error = files.add(flags.output, [&](raw_ostream &os) {
        return write(**module, os, flags.bytecode);
      }))
    return error;
  return files.commit();
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  Flags flags;
  if (!parseCommandLine(argc, argv, "Translates a model to MLIR\n",
                        flags.category))
    return 1;
  return reportError(run(flags));
}
