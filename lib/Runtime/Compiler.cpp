//===- Compiler.cpp - From a module to the LLVM dialect -------------------===//

#include "Runtime/Compiler.h"

#include "Builder/Index.h"
#include "Pipelines/CPUPipeline.h"
#include "Transforms/Report/Reasons.h"
#include "Transforms/Report/Report.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "quant-ops/Conversion/Passes.h"
#include "quant-ops/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::createStringError;
using llvm::Error;

namespace {
struct StageReporter : PassInstrumentation {
  explicit StageReporter(const CompileOptions &options) : options(options) {}
  void runBeforePass(Pass *pass, Operation *) override {
    if (!pass->getArgument().empty())
      options.onStage(pass->getArgument());
  }
  const CompileOptions &options;
};
} // namespace

static Error runPasses(ModuleOp module, const CompileOptions &options,
                       function_ref<void(PassManager &)> build) {
  PassManager pm(module.getContext());
  pm.addInstrumentation(std::make_unique<StageReporter>(options));
  build(pm);
  if (options.configurePasses && failed(options.configurePasses(pm)))
    return createStringError("");
  return failed(pm.run(module)) ? createStringError("") : Error::success();
}

static void buildLoopsPipeline(OpPassManager &pm) {
  pm.addPass(createConvertQuantOpsToLinalgPass());
  cpu::buildBufferPipeline(pm, cpu::Machine(), /*optimize=*/false);
  pm.addPass(createConvertLinalgToLoopsPass());
}

static Error lowerToLoops(ModuleOp module, const CompileOptions &options) {
  Error error = runPasses(module, options, [](OpPassManager &pm) {
    pm.addPass(createSymbolDCEPass());
    pm.addPass(cpu::createCleanUpPass());
  });
  if (error)
    return error;
  if (std::optional<std::string> message = findCertainFailure(module))
    return llvm::make_error<FailedCheck>(*message);
  if (options.report)
    keepReasons(module);
  error = runPasses(module, options, [&](OpPassManager &pm) {
    if (options.backend == Backend::CPU || options.integerOnly)
      buildCPUFrontPipeline(pm, /*raise=*/true);
    if (options.integerOnly) {
      pm.addPass(createIntegerOnlyPass());
      pm.addPass(createWarnOfFloatsPass());
    }
  });
  if (error)
    return error;
  if (options.report)
    options.report->addLayers(module, cpu::noKernelName);
  return runPasses(module, options, [&](OpPassManager &pm) {
    if (options.backend == Backend::Loops)
      return buildLoopsPipeline(pm);
    buildCPUKernelPipeline(pm, options.machine,
                           /*shareBuffers=*/options.guardPages ==
                               GuardPages::None,
                           options.report);
  });
}

static CallingConvention readConvention(func::FuncOp entry) {
  CallingConvention convention;
  for (auto [i, type] : llvm::enumerate(entry.getArgumentTypes()))
    if (auto number =
            entry.getArgAttrOfType<IntegerAttr>(i, cpu::resultAttrName))
      convention.staticResults.push_back(
          {static_cast<unsigned>(number.getInt()),
           llvm::to_vector(cast<MemRefType>(type).getShape())});
  for (unsigned i : llvm::seq(entry.getNumArguments()))
    if (auto number =
            entry.getArgAttrOfType<IntegerAttr>(i, cpu::updatedByAttrName))
      convention.updates.emplace_back(number.getInt(), i);
  convention.workspaceSize =
      cast<MemRefType>(entry.getArgumentTypes().back()).getNumElements();
  return convention;
}

/// Makes the entry ask its caller for the memory of each marked result.
static void askForResults(func::FuncOp entry, const cpu::Machine &machine) {
  ImplicitLocOpBuilder b(entry.getLoc(), entry);
  func::FuncOp place;
  for (auto alloc :
       llvm::make_early_inc_range(entry.getOps<memref::AllocOp>())) {
    auto number = alloc->getAttrOfType<IntegerAttr>(cpu::resultAttrName);
    if (!number)
      continue;
    if (!place) {
      place = func::FuncOp::create(
          b, placeBufferFunctionName,
          b.getFunctionType(
              {b.getIndexType(), b.getIndexType()},
              MemRefType::get(ShapedType::kDynamic, b.getI8Type())));
      place.setPrivate();
    }
    b.setInsertionPoint(alloc);
    b.setLoc(alloc.getLoc());
    MemRefType type = alloc.getType();
    Type element = type.getElementType();
    Index bytes =
        getProduct(getIndices(b, type.getShape(), alloc.getDynamicSizes())) *
        llvm::divideCeil(element.isIndex() ? machine.getPointerWidth()
                                           : element.getIntOrFloatBitWidth(),
                         8);
    auto call =
        func::CallOp::create(b, place, getValues(b, {number.getInt(), bytes}));
    alloc.replaceAllUsesWith(memref::ViewOp::create(b, type, call.getResult(0),
                                                    Index(0).get(b),
                                                    alloc.getDynamicSizes())
                                 .getResult());
    alloc.erase();
  }
}

/// Returns the names of the layers. The last tick has the number after theirs.
static std::vector<std::string> insertTicks(func::FuncOp entry) {
  OpBuilder b(entry);
  auto tick = func::FuncOp::create(b, entry.getLoc(), tickFunctionName,
                                   b.getFunctionType(b.getI64Type(), {}));
  tick.setPrivate();
  auto insertTick = [&](Operation &before, size_t number) {
    b.setInsertionPoint(&before);
    Value operand = arith::ConstantIntOp::create(
        b, before.getLoc(), static_cast<int64_t>(number), /*width=*/64);
    func::CallOp::create(b, before.getLoc(), tick, operand);
  };
  std::vector<std::string> layers;
  llvm::StringMap<size_t> numbers;
  for (Operation &op : entry.front()) {
    if (op.getNumRegions() == 0 && !isa<func::CallOp, memref::CopyOp>(op))
      continue;
    auto [known, isNew] =
        numbers.try_emplace(describeLocation(op.getLoc()), layers.size());
    if (isNew)
      layers.push_back(known->first().str());
    insertTick(op, known->second);
  }
  insertTick(entry.front().back(), layers.size());
  return layers;
}

llvm::Expected<CompiledModule>
quant_ops::compile(ModuleOp module, const CompileOptions &options) {
  if (Error error = lowerToLoops(module, options))
    return error;
  checkAllocationSizes(module);
  CompiledModule compiled;
  func::FuncOp entry = getEntry(module);
  std::string entryName = entry.getName().str();
  compiled.convention = readConvention(entry);
  if (options.profile)
    compiled.layers = insertTicks(entry);
  askForResults(entry, options.machine);
  // Aligning a buffer takes spare bytes, which would hide an overrun.
  if (options.guardPages != GuardPages::None)
    module.walk([](memref::AllocOp op) { op.setAlignment(std::nullopt); });

  if (Error error = runPasses(module, options, [&](PassManager &pm) {
        // The IR is large by now, so it is verified only at the end.
        pm.enableVerifier(false);
        cpu::buildLLVMPipeline(pm, options.machine,
                               options.backend == Backend::CPU,
                               cpu::Threading::Tasks);
      }))
    return error;
  if (failed(verify(module)))
    return createStringError("");
  options.onStage("machine code");
  if (Error error = translate(module, entryName, compiled))
    return error;
  return compiled;
}

char FailedCheck::ID;
