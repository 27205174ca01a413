quant_ops_tablegen(Passes.td Passes.h.inc "-gen-pass-decls -name CPU")

add_quant_ops_library(CPU
  Codegen/Channelwise.cpp
  Codegen/Emitter.cpp
  Codegen/Gemm.cpp
  Codegen/GenerateLoops.cpp
  Codegen/Intrinsics.cpp
  Codegen/KernelEmitter.cpp
  Codegen/Lanes.cpp
  Codegen/LinalgLoops.cpp
  Codegen/PanelReader.cpp
  Codegen/Rounding.cpp
  Codegen/Tiles.cpp
  Codegen/Winograd.cpp
  CodegenPipeline.cpp
  Kernels/EncodeWeights.cpp
  Kernels/PackWeights.cpp
  Kernels/Plan.cpp
  Kernels/SelectKernels.cpp
  Options.cpp
  Target.cpp
  Tensor/CleanUp.cpp
  Tensor/FoldConstants.cpp
  Tensor/Fuse.cpp
  Tensor/Generalize.cpp
  Tensor/Inline.cpp
  Tensor/Interpreter.cpp
  Tensor/ScalarOps.cpp
  Tensor/SinkTransposes.cpp
  TensorPipeline.cpp
  LINK_LIBS QuantOps::Support QuantOps::ToLinalg)

add_subdirectory(Backend)
add_subdirectory(IR)
