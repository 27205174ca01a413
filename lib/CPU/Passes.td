//===- Passes.td - The passes of the CPU pipeline -------------------------===//

#ifndef QUANT_OPS_LIB_CPU_PASSES_TD
#define QUANT_OPS_LIB_CPU_PASSES_TD

include "mlir/Pass/PassBase.td"

defvar targetOptions = [
  Option<"target", "target", "std::string", [{"portable"}],
         "The name of the target, such as avx2">,
  Option<"threads", "threads", "unsigned", "1", "The number of threads">
];

def CleanUpPass : Pass<"quant-ops-cpu-clean-up"> {
  let summary = "Folds, applies chosen patterns and merges equal ops";
  let description = [{
    This stands in for the canonicalizer and CSE. It is an error if a size that
    has become static is past the limits.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::vector::VectorDialect"
  ];
}

def InlinePass : Pass<"quant-ops-cpu-inline", "::mlir::ModuleOp"> {
  let summary = "Inlines calls, until the module has grown 32-fold";
}

def LowerTosaPass : Pass<"quant-ops-cpu-lower-tosa", "::mlir::ModuleOp"> {
  let summary = "Runs upstream's lowering on the functions that have TOSA ops";
}

def FuseAttentionPass
    : Pass<"quant-ops-cpu-fuse-attention", "::mlir::ModuleOp"> {
  let summary = "Turns two matmuls around a softmax into one op";
  let description = [{
    Any element-wise ops and reshapes may stand between the first matmul and the
    softmax, which may itself be spelled out. Nothing else may use the scores, and
    a head must have a static number of channels, up to 512. Operands that are
    quantized or narrow become f32 first, and the weights may then be rounded.

    The `quant_cpu.attention` reads its operands from before their transposes and
    broadcasts, so keys that several heads share are not copied. Constant factors
    of the query and the keys move to their product.
  }];
  let options = targetOptions;
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::math::MathDialect",
    "::mlir::quant_ops::cpu::QuantCPUDialect"
  ];
}

def SelectKernelsPass
    : Pass<"quant-ops-cpu-select-kernels", "::mlir::ModuleOp"> {
  let summary = "Plans a kernel for each convolution and matmul";
  let description = [{
    Each product whose weight has a static size becomes a `quant_cpu.kernel` in
    channels-last layout, between generics that transpose its input, pack its
    weights and apply its scales. Other products are left to the conversion.
    The cost model reports its candidates as remarks of the category `quant-ops`.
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

def ShortenBodiesPass
    : Pass<"quant-ops-cpu-shorten-bodies", "::mlir::ModuleOp"> {
  let summary = "Computes the codes in kernels and generics with fewer instructions";
  let description = [{
    A long function from a byte to a byte becomes a table. Rounding drops the
    clamps that constant scales make needless, and a division by a constant becomes
    two products if those give the same codes.
  }];
  let options = targetOptions;
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::math::MathDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

def GenerateLoopsPass
    : Pass<"quant-ops-cpu-generate-loops", "::mlir::ModuleOp"> {
  let summary = "Turns kernels and linalg ops on buffers into vector code";
  let description = [{
    The options are for linalg ops, since a kernel has its own target and workers.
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

def BufferizePass : Pass<"quant-ops-cpu-bufferize", "::mlir::ModuleOp"> {
  let summary = "Turns tensors into buffers with identity layouts";
  let description = [{
    Branches become structured control flow, and pads, packs, concatenations,
    large splats and `linalg.softmax` are decomposed. Copies are inserted until
    every write can be in place, and upstream's interface rewrites each op. A
    function never writes to its arguments, and returns dense buffers that share
    no memory.
  }];
  let options = [
    Option<"optimize", "optimize", "bool", "true",
           "Compute a tensor in the slice that it is later inserted into, and "
           "keep what a loop carries in one place">
  ];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

def PlanMemoryPass : Pass<"quant-ops-cpu-plan-memory", "::mlir::ModuleOp"> {
  let summary = "Places static buffers in one workspace, by lifetime";
  let description = [{
    Each buffer of static size that does not outlive the function becomes a
    64-byte aligned view of one workspace. Buffers share bytes where their
    lifetimes do not overlap. Buffers with the same dynamic sizes share one
    allocation in the same way.

    A function allocates its workspace, unless it is marked `quant_ops.entry`, or
    is private, not recursive and not marked `quant_ops.shares_results`. Then the
    caller provides the memory: each result of static size becomes an argument
    marked `quant_ops.result`, and the workspace is the last argument.
  }];
  let options = [
    Option<"share", "share", "bool", "true",
           "Use the workspace, rather than leave each buffer on the heap">,
    Option<"threaded", "threaded", "bool", "true",
           "Whether the iterations of a parallel loop may run at once">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect"
  ];
}

def DeallocatePass : Pass<"quant-ops-cpu-deallocate", "::mlir::ModuleOp"> {
  let summary = "Frees the buffers that are left on the heap";
  let description = [{
    A buffer that stays in its block is freed after its last use. Upstream's
    ownership-based deallocation handles the others.
    Strided copies become `linalg.copy`, which needs no run-time library.
  }];
}

def PlaceResultsPass : Pass<"quant-ops-cpu-place-results", "::mlir::ModuleOp"> {
  let summary = "Prepares the entry's results to be computed in the caller's arrays";
  let description = [{
    In the function marked `quant_ops.entry`, the allocation of each result of
    dynamic size is marked `quant_ops.result`, as the argument of a static one is.

    A result may start as a copy of an argument that nothing else reads, as a
    cache does. That argument is then marked `quant_ops.updated_by`, and the caller
    may give one array for both. The copy, and any fill around it, are skipped if
    it does.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}

def OutlineTasksPass : Pass<"quant-ops-cpu-outline-tasks", "::mlir::ModuleOp"> {
  let summary = "Moves each parallel loop into a function that does one share of it";
  let description = [{
    The function's name starts with `__quant_ops_task`, and its first parameter is
    the number of a share. A call of it gives the number of shares there instead,
    and stands for all of them, which the runtime hands to its threads. Loops with
    reductions are left to run in order.
  }];
  let options = [
    Option<"threads", "threads", "unsigned", "1", "The number of shares">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect"
  ];
}

def OutlineLayersPass
    : Pass<"quant-ops-cpu-outline-layers", "::mlir::ModuleOp"> {
  let summary = "Moves the loop nest of each layer into a function";
  let description = [{
    LLVM's time grows faster than the size of a function, and a network repeats
    its layers. Loop nests that differ only in their buffers share a function.
  }];
  let options = [
    Option<"beforeLoops", "before-loops", "bool", "false",
           "Outline kernels and linalg ops, so that equal ones are generated once">
  ];
  let dependentDialects = ["::mlir::func::FuncDialect"];
}

def ExpandCastsPass : Pass<"quant-ops-cpu-expand-casts", "::mlir::ModuleOp"> {
  let summary = "Converts to and from narrow floats by way of f32, rounding once";
  let description = [{
    A wide float or integer is rounded to odd on its way to f32, so that the
    result is the nearest f16 or bf16 to the original. A rounding mode on an
    `arith.truncf` becomes a correction of the nearest float.
  }];
  let dependentDialects = ["::mlir::math::MathDialect"];
}

def KeepRoundingsPass
    : Pass<"quant-ops-cpu-keep-roundings", "::mlir::ModuleOp"> {
  let summary = "Removes the fast-math flags of each `arith.truncf`";
  let description = [{
    Upstream emulates a narrow float between conversions that it marks
    `contract`, so the rounding between two ops would fold away.
  }];
}

def LowerToLLVMPass : Pass<"quant-ops-cpu-lower-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Lowers loops, vectors and buffers to the LLVM dialect";
  let description = [{
    Everything is converted, or the op that cannot be is reported. The module
    and its functions are marked with the target, which is the host by default.
    In a module with a `quant_ops.entry` function, a failed `cf.assert` passes
    its message to `__quant_ops_fail`, which must not return.
  }];
  let options = [
    Option<"triple", "triple", "std::string", "", "Target triple">,
    Option<"processor", "cpu", "std::string", "", "Target CPU">,
    Option<"features", "features", "std::string", "", "Target features">,
    Option<"approximate", "approximate", "bool", "true",
           "Expand exp, tanh and erf to polynomials, which vectorize">
  ];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::arith::ArithDialect",
    "::mlir::cf::ControlFlowDialect", "::mlir::func::FuncDialect",
    "::mlir::math::MathDialect", "::mlir::vector::VectorDialect"
  ];
}

#endif // QUANT_OPS_LIB_CPU_PASSES_TD
