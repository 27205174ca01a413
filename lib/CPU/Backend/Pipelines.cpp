//===- Pipelines.cpp - The buffer and LLVM stages -------------------------===//

#include "CPU/Backend/Passes.h"
#include "CPU/Pipeline.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/MathToFuncs/MathToFuncs.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToOpenMP/SCFToOpenMP.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/SCF/Transforms/Passes.h"
#include "mlir/Dialect/Vector/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace mlir::quant_ops;

void cpu::buildBufferPipeline(OpPassManager &pm, const Options &options,
                              bool optimize) {
  pm.addPass(createBufferizePass({optimize}));
  pm.addPass(createForallToForLoopPass());
  pm.addPass(createPlanMemoryPass(
      {/*share=*/optimize, /*threaded=*/options.threads > 1}));
  pm.addPass(createDeallocatePass());
}

/// Few processors compute in bf16, and LLVM would call helpers that C libraries
/// lack.
static void addNarrowFloatExpansion(OpPassManager &pm) {
  pm.addPass(math::createMathExtendToSupportedTypes());
  pm.addPass(arith::createArithEmulateUnsupportedFloats({{"bf16"}, "f32"}));
  pm.addPass(cpu::createKeepRoundingsPass());
  pm.addPass(arith::createArithExpandOpsPass(
      {/*includeBf16=*/true, /*includeF8E8M0=*/true, /*includeF4E2M1=*/true}));
}

void cpu::buildLLVMPipeline(OpPassManager &pm, const Options &options,
                            bool optimize) {
  pm.addPass(createOutlineLayersPass());
  pm.addPass(createConvertMathToFuncs());
  pm.addNestedPass<func::FuncOp>(vector::createLowerVectorMultiReductionPass());
  pm.addPass(createConvertVectorToSCFPass(
      VectorTransferToSCFOptions().enableFullUnroll()));
  pm.addPass(memref::createExpandStridedMetadataPass());
  pm.addPass(createLowerAffinePass());
  addNarrowFloatExpansion(pm);
  if (options.threads > 1)
    pm.addPass(createConvertSCFToOpenMPPass({options.threads}));
  pm.addPass(
      createLowerToLLVMPass({options.triple, options.cpu, options.features,
                             /*approximate=*/optimize}));
  pm.addPass(createReconcileUnrealizedCastsPass());
}
