quant_ops_tablegen(Passes.td Passes.h.inc "-gen-pass-decls -name CPU")

add_quant_ops_library(CPU
  Backend/Bufferize.cpp
  Backend/CarryByCopying.cpp
  Backend/ComputeInSlices.cpp
  Backend/Deallocate.cpp
  Backend/Decompose.cpp
  Backend/ExpandCasts.cpp
  Backend/IndexWidth.cpp
  Backend/InsertCopies.cpp
  Backend/LowerToLLVM.cpp
  Backend/LowerViews.cpp
  Backend/OutlineLayers.cpp
  Backend/OutlineTasks.cpp
  Backend/Placement.cpp
  Backend/PlaceResults.cpp
  Backend/PlanMemory.cpp
  Formats/BitPlanes.cpp
  Formats/Panels.cpp
  Formats/Parameters.cpp
  Formats/WeightFormat.cpp
  Kernels/Algorithms.cpp
  Kernels/Attention/Attention.cpp
  Kernels/Attention/FewRows.cpp
  Kernels/Attention/ManyRows.cpp
  Kernels/Channelwise/Emit.cpp
  Kernels/Channelwise/Pack.cpp
  Kernels/Channelwise/Plan.cpp
  Kernels/CostModel.cpp
  Kernels/Direct/Emit.cpp
  Kernels/Direct/Pack.cpp
  Kernels/Direct/Plan.cpp
  Kernels/EncodeWeights.cpp
  Kernels/Epilogue.cpp
  Kernels/Gemm/Emit.cpp
  Kernels/Gemm/Pack.cpp
  Kernels/Gemm/Plan.cpp
  Kernels/KernelEmitter.cpp
  Kernels/Microkernel.cpp
  Kernels/Winograd/Emit.cpp
  Kernels/Winograd/Pack.cpp
  Kernels/Winograd/Plan.cpp
  Pipeline.cpp
  Target/CortexM.cpp
  Target/Intrinsics.cpp
  Target/Machine.cpp
  Target/Target.cpp
  Transforms/Attention/FuseAttention.cpp
  Transforms/Attention/ScoreFormula.cpp
  Transforms/Attention/Sources.cpp
  Transforms/Attention/Widening.cpp
  Transforms/CleanUp.cpp
  Transforms/FoldConstants.cpp
  Transforms/Fuse.cpp
  Transforms/Generalize.cpp
  Transforms/GenerateLoops.cpp
  Transforms/Inline.cpp
  Transforms/LowerTosa.cpp
  Transforms/Rounding.cpp
  Transforms/SelectKernels.cpp
  Transforms/ShortenBodies.cpp
  Transforms/SinkTransposes.cpp
  Transforms/Tabulate.cpp
  Vectorization/FixedPoint.cpp
  Vectorization/Table.cpp
  Vectorization/VectorBuilder.cpp
  Vectorization/VectorizeBody.cpp
  Vectorization/VectorizeLinalg.cpp
  LINK_LIBS QuantOps::ToLinalg
  MLIR_LIBS MLIRAffineToStandard MLIRArithToLLVM MLIRArithTransforms
    MLIRBufferizationTransforms MLIRControlFlowToLLVM MLIRControlFlowToSCF MLIRFuncToLLVM
    MLIRIndexToLLVM MLIRLinalgTransforms MLIRMathToFuncs MLIRMathToLLVM MLIRMathToLibm
    MLIRMathTransforms MLIRMemRefToLLVM MLIRMemRefTransforms MLIROpenMPToLLVM
    MLIRReconcileUnrealizedCasts MLIRSCFToControlFlow MLIRSCFToOpenMP MLIRSCFTransforms
    MLIRTargetLLVMIRExport MLIRTosaToArith MLIRTosaToLinalg MLIRTosaToSCF MLIRTosaToTensor
    MLIRTosaTransforms MLIRUBToLLVM MLIRVectorToLLVM MLIRVectorToSCF MLIRVectorTransforms
  LLVM_COMPONENTS ${LLVM_TARGETS_TO_BUILD})

add_subdirectory(IR)
