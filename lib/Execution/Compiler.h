//===- Compiler.h - From a module to machine code -------------------------===//

#ifndef QUANT_OPS_LIB_EXECUTION_COMPILER_H
#define QUANT_OPS_LIB_EXECUTION_COMPILER_H

#include "CPU/Pipeline.h"
#include "Execution/Entry.h"

namespace llvm {
class Function;
class LLVMContext;
class Module;
} // namespace llvm

namespace mlir::quant_ops {

enum class Backend : uint8_t { CPU, Loops };

struct CompileOptions {
  cpu::Options target;
  Backend backend = Backend::CPU;
  bool integerOnly = false;
  /// Calls `tickFunctionName` with a layer's number before that layer.
  bool profile = false;
  /// Gives every buffer an allocation of exactly its size.
  bool separateBuffers = false;
  /// Applies the command line's pass manager flags, such as `--mlir-timing`.
  bool useCommandLine = false;
  /// Hears of each stage as it starts.
  std::function<void(StringRef)> onStage = [](StringRef) {};
};

constexpr StringLiteral tickFunctionName = "__quant_ops_tick";

/// How to call the compiled entry function. Its arguments are the inputs, the
/// results of static shape, and the workspace. It returns the other results on
/// the heap.
struct CallingConvention {
  struct StaticResult {
    unsigned number;
    SmallVector<int64_t> shape;
  };
  SmallVector<StaticResult> staticResults;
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

/// A run-time check that is known to fail before the program runs.
struct FailedCheck : llvm::ErrorInfo<FailedCheck, llvm::StringError> {
  explicit FailedCheck(const Twine &message)
      : ErrorInfo(message, llvm::inconvertibleErrorCode()) {}
  static char ID; // NOLINT(readability-identifier-naming)
};

/// Lowers a module that `prepareEntry` has seen to LLVM IR, using it up.
llvm::Expected<CompiledModule> compile(ModuleOp module,
                                       const CompileOptions &options);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_EXECUTION_COMPILER_H
