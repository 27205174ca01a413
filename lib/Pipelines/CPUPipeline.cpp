//===- CPUPipeline.cpp - From quant_ops to tuned CPU code -----------------===//

#include "Pipelines/CPUPipeline.h"

#include "Pipelines/GraphPipeline.h"

using namespace mlir;
using namespace mlir::quant_ops;

void quant_ops::buildCPUImportPipeline(OpPassManager &pm) {
  addFrontEndConversions(pm);
  pm.addPass(cpu::createLowerTosaPass());
}

void quant_ops::buildCPURaisingPipeline(OpPassManager &pm, bool raise) {
  if (raise)
    buildCPUImportPipeline(pm);
  // Kernels need to see the weights that a call passes.
  pm.addPass(cpu::createInlinePass());
  addRaising(pm, raise, cpu::createCleanUpPass);
}

void quant_ops::buildCPUFrontPipeline(OpPassManager &pm, bool raise) {
  buildCPURaisingPipeline(pm, raise);
  addGraphRewrites(pm, raise);
}

void quant_ops::buildCPUKernelPipeline(OpPassManager &pm,
                                       const cpu::Machine &machine,
                                       bool shareBuffers, Report *report) {
  cpu::buildTensorPipeline(pm, machine, report);
  cpu::buildBufferPipeline(pm, machine, shareBuffers);
  pm.addPass(cpu::createOutlineLayersPass({/*beforeLoops=*/true}));
  cpu::buildCodegenPipeline(pm, machine);
}

namespace {
struct CPUPipelineOptions : GraphPipelineOptions<CPUPipelineOptions> {
  Option<std::string> triple{
      *this, "triple", llvm::cl::desc("Target triple (default: the host's)")};
  Option<std::string> cpu{
      *this, "cpu",
      llvm::cl::desc("Target CPU (default: the host's, or with a triple its "
                     "baseline)")};
  Option<std::string> features{
      *this, "features",
      llvm::cl::desc("Features to add to the CPU's or remove: +a,-b")};
  Option<unsigned> threads{
      *this, "threads", llvm::cl::init(1),
      llvm::cl::desc("Number of threads; more than one needs OpenMP")};
};
} // namespace

static LogicalResult
buildCPUPipeline(OpPassManager &pm, StringRef text,
                 function_ref<LogicalResult(const Twine &)> reportError) {
  if (pm.getOpName().value_or("builtin.module") != "builtin.module")
    return reportError(
        "the CPU pipeline compiles a whole builtin.module, but is nested on " +
        *pm.getOpName());
  std::unique_ptr<CPUPipelineOptions> flags =
      CPUPipelineOptions::createFromString(text);
  if (!flags)
    return failure();
  llvm::Expected<cpu::Machine> machine = cpu::Machine::resolve(
      flags->triple, flags->cpu, flags->features, flags->threads);
  if (!machine)
    return reportError(toString(machine.takeError()));
  buildCPUFrontPipeline(pm, flags->raise);
  buildCPUKernelPipeline(pm, *machine);
  cpu::buildLLVMPipeline(pm, *machine);
  return success();
}

void quant_ops::registerCPUPipeline() {
  cpu::registerCPUPasses();
  // Unlike PassPipelineRegistration, this form can refuse an option's value.
  registerPassPipeline(
      "quant-ops-to-cpu-pipeline",
      "Lowers quant_ops to tuned CPU code in the LLVM dialect",
      buildCPUPipeline,
      [](function_ref<void(const mlir::detail::PassOptions &)> describe) {
        describe(CPUPipelineOptions());
      });
}
