//===- Compiler.h - From a module to machine code -------------------------===//

#ifndef QUANT_OPS_LIB_RUNTIME_COMPILER_H
#define QUANT_OPS_LIB_RUNTIME_COMPILER_H

#include "CPU/Passes.h"
#include "Runtime/Entry.h"
#include "Runtime/Memory.h"

namespace llvm {
class Function;
class LLVMContext;
class Module;
class raw_pwrite_stream;
} // namespace llvm

namespace mlir::quant_ops {

enum class Backend : uint8_t { CPU, Loops };

struct CompileOptions {
  cpu::Machine machine;
  Backend backend = Backend::CPU;
  bool integerOnly = false;
  /// Calls `tickFunctionName` with a layer's number before that layer.
  bool profile = false;
  /// If not null, this gets the layers and their kernels. It needs the CPU back
  /// end.
  Report *report = nullptr;
  /// With guard pages, every buffer has an allocation of exactly its size.
  GuardPages guardPages = GuardPages::None;
  /// Sees each pass manager before it runs.
  std::function<LogicalResult(PassManager &)> configurePasses;
  /// Is called with the name of each stage as it starts.
  std::function<void(StringRef)> onStage = [](StringRef) {};
};

constexpr StringLiteral tickFunctionName = "__quant_ops_tick";
/// `void *place(size_t number, size_t bytes)` gives the memory for a result of
/// dynamic shape.
constexpr StringLiteral placeFunctionName = "__quant_ops_place";
/// The same in MLIR, where it returns a memref. `translate` defines it.
constexpr StringLiteral placeBufferFunctionName = "__quant_ops_place_buffer";

/// How to call the compiled entry function. Its arguments are the inputs, the
/// results of static shape, and the workspace. It returns the other results, in
/// memory from `placeFunctionName` or from the heap.
struct CallingConvention {
  struct StaticResult {
    unsigned number;
    SmallVector<int64_t> shape;
  };
  SmallVector<StaticResult> staticResults;
  /// The numbers of a result and of an input that may be one array, if nothing
  /// else overlaps it.
  SmallVector<std::pair<unsigned, unsigned>> updates;
  int64_t workspaceSize = 0;
};

/// A large constant, which the LLVM module only declares. Its bytes belong to
/// the MLIR context.
struct ExternalConstant {
  std::string symbol;
  ArrayRef<char> bytes;
};

struct CompiledModule {
  CompiledModule();
  CompiledModule(CompiledModule &&);
  ~CompiledModule();

  std::unique_ptr<llvm::LLVMContext> context;
  /// Every function that it defines has internal linkage.
  std::unique_ptr<llvm::Module> module;
  llvm::Function *entry = nullptr;
  CallingConvention convention;
  std::vector<ExternalConstant> constants;
  /// The names that go with the numbers of a profile.
  std::vector<std::string> layers;
};

/// A run-time check that has failed, or is known to before the program runs.
struct FailedCheck : llvm::ErrorInfo<FailedCheck, llvm::StringError> {
  explicit FailedCheck(const Twine &message)
      : ErrorInfo(message, llvm::inconvertibleErrorCode()) {}
  static char ID; // NOLINT(readability-identifier-naming)
};

/// Lowers a module that `prepareEntry` has seen to LLVM IR, using it up.
llvm::Expected<CompiledModule> compile(ModuleOp module,
                                       const CompileOptions &options);

/// Fills in the LLVM module, the entry and the constants of `compiled`.
llvm::Error translate(ModuleOp module, StringRef entryName,
                      CompiledModule &compiled);

/// The bytes of stack that each function takes for itself.
using FrameSizes = DenseMap<const llvm::Function *, uint64_t>;

/// Optimizes `module`, writes its object file or assembly text, and fills in
/// any `frames`.
llvm::Error emitCode(llvm::Module &module, const cpu::Machine &machine,
                     llvm::raw_pwrite_stream &stream, bool assembly = false,
                     FrameSizes *frames = nullptr);

/// Rewrites the float operations for which LLVM would choose instructions that
/// do not follow IEEE 754, or call a function that C libraries lack. No
/// optimization may come between this and the code generator.
void makeFloatsExact(llvm::Function &function,
                     const llvm::TargetMachine &machine);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_RUNTIME_COMPILER_H
