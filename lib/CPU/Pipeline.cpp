//===- Pipeline.cpp - The stages of the CPU pipeline ----------------------===//

#include "CPU/Passes.h"
#include "CPU/Target/Target.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/MathToFuncs/MathToFuncs.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToOpenMP/SCFToOpenMP.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/SCF/Transforms/Passes.h"
#include "mlir/Dialect/Vector/Transforms/Passes.h"
#include "quant-ops/Conversion/Passes.h"

using namespace mlir;
using namespace mlir::quant_ops;

void cpu::buildTensorPipeline(OpPassManager &pm, const Machine &machine,
                              Report *report) {
  std::string target = Target::select(machine).name.str();
  pm.addPass(createFuseAttentionPass({target, machine.threads}, report));
  // The plans depend on the values of weights, which may be transposed or
  // sliced.
  pm.addPass(createGeneralizePass());
  pm.addPass(createFoldConstantsPass());
  pm.addPass(createSelectKernelsPass({target, machine.threads}, report));
  pm.addPass(createConvertQuantOpsToLinalgPass({/*centreOperands=*/true}));
  pm.addPass(createConvertElementwiseToLinalgPass());
  pm.addPass(createGeneralizePass());
  pm.addPass(createCleanUpPass());
  pm.addPass(createFoldConstantsPass());
  pm.addPass(createSinkTransposesPass());
  pm.addPass(createCleanUpPass());
  pm.addPass(createFusePass());
  pm.addPass(createShortenBodiesPass({target, machine.threads}));
}

void cpu::buildBufferPipeline(OpPassManager &pm, const Machine &machine,
                              bool optimize) {
  pm.addPass(createBufferizePass({optimize}));
  pm.addPass(createForallToForLoopPass());
  pm.addPass(createPlanMemoryPass(
      {/*share=*/optimize, /*threaded=*/machine.threads > 1}));
  pm.addPass(createDeallocatePass());
  pm.addPass(createPlaceResultsPass());
  // Generated loops need none of these, which are quicker before there are any.
  pm.addNestedPass<func::FuncOp>(vector::createLowerVectorMultiReductionPass());
  pm.addPass(createConvertVectorToSCFPass(
      VectorTransferToSCFOptions().enableFullUnroll()));
  pm.addPass(memref::createExpandStridedMetadataPass());
}

void cpu::buildCodegenPipeline(OpPassManager &pm, const Machine &machine) {
  pm.addPass(createGenerateLoopsPass(
      {Target::select(machine).name.str(), machine.threads}));
  pm.addPass(createConvertLinalgToLoopsPass());
}

/// Few processors compute in bf16, and LLVM would call helpers that C libraries
/// lack.
static void addNarrowFloatExpansion(OpPassManager &pm) {
  pm.addPass(cpu::createExpandCastsPass());
  pm.addPass(math::createMathExtendToSupportedTypes());
  pm.addPass(arith::createArithEmulateUnsupportedFloats({{"bf16"}, "f32"}));
  pm.addPass(cpu::createKeepRoundingsPass());
  pm.addPass(arith::createArithExpandOpsPass(
      {/*includeBf16=*/true, /*includeF8E8M0=*/true, /*includeF4E2M1=*/true}));
}

void cpu::buildLLVMPipeline(OpPassManager &pm, const Machine &machine,
                            bool optimize, Threading threading) {
  pm.addPass(createOutlineLayersPass());
  pm.addPass(createConvertMathToFuncs());
  pm.addPass(createLowerAffinePass());
  addNarrowFloatExpansion(pm);
  if (machine.threads > 1)
    pm.addPass(threading == Threading::OpenMP
                   ? createConvertSCFToOpenMPPass({machine.threads})
                   : createOutlineTasksPass({machine.threads}));
  pm.addPass(
      createLowerToLLVMPass({machine.triple, machine.cpu, machine.features,
                             /*approximate=*/optimize}));
  pm.addPass(createReconcileUnrealizedCastsPass());
}
