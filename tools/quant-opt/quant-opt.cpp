//===- quant-opt.cpp - The optimizer driver -------------------------------===//

#include "Analysis/Limits.h"
#include "Builder/Tensors.h"
#include "CPU/IR/Kernel.h"
#include "Driver/FileKinds.h"
#include "Driver/Files.h"
#include "Driver/Messages.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "quant-ops/Pipelines/Pipelines.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::createStringError;
using llvm::Error;

namespace {
/// Refuses shapes past the limits before the user's passes see them.
struct CheckLimitsPass : PassWrapper<CheckLimitsPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CheckLimitsPass)
  StringRef getArgument() const override { return "quant-ops-check-limits"; }
  StringRef getDescription() const override {
    return "Refuses ranks and element counts past the limits";
  }
  void runOnOperation() override {
    markAllAnalysesPreserved();
    if (failed(limits::checkProgram(getOperation())))
      signalPassFailure();
  }
};

/// Lets stock tools open the bytecode, whatever its input's blobs asked for.
struct RelaxAlignmentPass : PassWrapper<RelaxAlignmentPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RelaxAlignmentPass)
  void runOnOperation() override {
    markAllAnalysesPreserved();
    AttrTypeWalker walker;
    walker.addWalk([](DenseResourceElementsAttr resource) {
      if (AsmResourceBlob *blob = resource.getRawHandle().getBlob())
        relaxAlignment(*blob);
    });
    getOperation()->walk(
        [&](Operation *op) { walker.walk(op->getAttrDictionary()); });
  }
};
} // namespace

static Error run(StringRef inputPath, StringRef outputPath,
                 DialectRegistry &registry) {
  const MlirOptMainConfig flags = MlirOptMainConfig::createFromCLOptions();
  MlirOptMainConfig config = flags;
  config.setPassPipelineSetupFn([&](PassManager &pm) {
    pm.addPass(std::make_unique<CheckLimitsPass>());
    if (failed(flags.setupPassPipeline(pm)))
      return failure();
    if (flags.shouldEmitBytecode())
      pm.addPass(std::make_unique<RelaxAlignmentPass>());
    return success();
  });

  std::unique_ptr<llvm::MemoryBuffer> input;
  if (config.shouldShowDialects() || config.shouldListPasses())
    input = llvm::MemoryBuffer::getMemBuffer("");
  else if (Error error = readFile(inputPath).moveInto(input))
    return error;
  if (Error error = checkIsMlir(*input, inputPath))
    return error;

  OutputFiles files;
  if (Error error = files.add(outputPath, [&](raw_ostream &os) -> Error {
        if (failed(MlirOptMain(os, std::move(input), registry, config)))
          return createStringError("");
        return Error::success();
      }))
    return error;
  return files.commit();
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  llvm::cl::SetVersionPrinter(printVersion);
  registerAllPasses();
  registerPassesAndPipelines();
  PassRegistration<CheckLimitsPass>();

  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerDialects(registry);
  // This dialect is private, and is offered only for testing.
  registry.insert<cpu::QuantCPUDialect>();
  auto [input, output] = registerAndParseCLIOptions(
      argc, argv, "quant-ops optimizer driver\n", registry);
  // The LLVM library has a flag of this name, for a job that is not ours.
  if (llvm::cl::Option *threads =
          llvm::cl::getRegisteredOptions().lookup("threads");
      threads && threads->getNumOccurrences())
    reportWarning("--threads is ignored; the CPU pipeline takes it as "
                  "--quant-ops-to-cpu-pipeline=threads=N");
  return reportError(run(input, output, registry));
}
