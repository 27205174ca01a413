//===- ActivationFlags.cpp - Flags that quantize activations --------------===//

#include "Driver/ActivationFlags.h"

#include "Pipelines/CPUPipeline.h"
#include "mlir/Pass/PassManager.h"
#include "quant-ops/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::createStringError;
namespace cl = llvm::cl;

ImportFlags::ImportFlags(cl::cat category)
    : ignoreAccuracyLevel("ignore-accuracy-level", category,
                          cl::desc("Keep the activations of ONNX's MatMulNBits "
                                   "float, even with accuracy_level=4")),
      dynamicShapes("dynamic-shapes", category,
                    cl::desc("Keep dynamic the sizes that an ONNX model leaves "
                             "open")) {}

ActivationFlags::ActivationFlags(cl::cat category)
    : ImportFlags(category),
      passOptions("quantize-activations", category, cl::ValueOptional,
                  cl::value_desc("per-row|block-size=N"),
                  cl::desc("Quantize the inputs of weight-only products to i8 "
                           "at run time")) {}

llvm::Error ActivationFlags::apply(ModuleOp module) const {
  if (!passOptions.getNumOccurrences())
    return llvm::Error::success();
  std::unique_ptr<Pass> pass = createQuantizeActivationsPass();
  if (failed(pass->initializeOptions(passOptions,
                                     [](const Twine &) { return failure(); })))
    return createStringError(
        "--quantize-activations takes 'per-row' or 'block-size=N', not '" +
        passOptions + "'");
  PassManager pm(module.getContext());
  buildCPURaisingPipeline(pm, /*raise=*/true);
  pm.addPass(std::move(pass));
  return failed(pm.run(module)) ? createStringError("")
                                : llvm::Error::success();
}
