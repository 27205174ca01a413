//===- Passes.td - From quant_ops to vector code --------------------------===//

#ifndef QUANT_OPS_LIB_CPU_PASSES_TD
#define QUANT_OPS_LIB_CPU_PASSES_TD

include "mlir/Pass/PassBase.td"

defvar targetOptions = [
  Option<"target", "target", "std::string", [{"portable"}],
         "The description of the processor, such as avx2">,
  Option<"threads", "threads", "unsigned", "1", "The number of threads">
];

def CleanUpPass : Pass<"quant-ops-cpu-clean-up"> {
  let summary = "Folds, applies chosen patterns and merges equal ops";
  let description = [{
    This stands in for the canonicalizer and CSE. It is an error if a size that
    has become static is past the limits.
  }];
  let dependentDialects = ["::mlir::vector::VectorDialect"];
}

def InlinePass : Pass<"quant-ops-cpu-inline", "::mlir::ModuleOp"> {
  let summary = "Inlines calls, until the module has grown 32-fold";
}

def SelectKernelsPass
    : Pass<"quant-ops-cpu-select-kernels", "::mlir::ModuleOp"> {
  let summary = "Plans a kernel for each convolution and matmul";
  let description = [{
    Each product whose weight has a static size becomes a `quant_cpu.kernel` in
    channels-last layout, between generics that transpose its input, pack its
    weights and apply its scales. Other products are left to the conversion.
  }];
  let options = targetOptions;
  let dependentDialects = [
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::quant_ops::cpu::QuantCPUDialect"
  ];
}

def GeneralizePass : Pass<"quant-ops-cpu-generalize", "::mlir::ModuleOp"> {
  let summary = "Rewrites softmax and all named ops but fill as generics";
  let dependentDialects = [
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect"
  ];
}

def FoldConstantsPass
    : Pass<"quant-ops-cpu-fold-constants", "::mlir::ModuleOp"> {
  let summary = "Computes at compile time what depends only on constants";
  let description = [{
    A kernel's weights are always computed. Any other tensor is only if that
    does not make it much larger, so packed and quantized tables stay as they
    are.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def SinkTransposesPass
    : Pass<"quant-ops-cpu-sink-transposes", "::mlir::ModuleOp"> {
  let summary = "Moves transposes past their users, until they cancel";
  let description = [{
    This keeps the inside of a network channels-last.
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect"];
}

def FusePass : Pass<"quant-ops-cpu-fuse", "::mlir::ModuleOp"> {
  let summary = "Fuses element-wise generics with kernels and each other";
  let description = [{
    Where a chain must be cut, it is cut at its narrowest element type.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::linalg::LinalgDialect"
  ];
}

def GenerateLoopsPass
    : Pass<"quant-ops-cpu-generate-loops", "::mlir::ModuleOp"> {
  let summary = "Turns kernels and linalg ops on buffers into vector code";
  let description = [{
    A linalg op whose maps divide, or whose body nests `linalg.index`, is left
    for upstream's scalar loops.
  }];
  let options = targetOptions;
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::arith::ArithDialect",
    "::mlir::math::MathDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
}

#endif // QUANT_OPS_LIB_CPU_PASSES_TD
