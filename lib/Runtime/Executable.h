//===- Executable.h - Compiled code in this process -----------------------===//

#ifndef QUANT_OPS_LIB_RUNTIME_EXECUTABLE_H
#define QUANT_OPS_LIB_RUNTIME_EXECUTABLE_H

#include "Runtime/Array.h"
#include "Runtime/Compiler.h"

#include <atomic>
#include <chrono>

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace mlir::quant_ops {

/// A compiled entry function, with its workspace and the arrays for its
/// results. It must not outlive the MLIR context, which holds its constants.
class Executable {
public:
  /// Compiles a module that `prepareEntry` has seen, using it up. `libraries`
  /// define the functions that it only declares.
  static llvm::Expected<std::unique_ptr<Executable>>
  create(ModuleOp module, ArrayRef<Port> results, const CompileOptions &options,
         ArrayRef<std::string> libraries = {});
  ~Executable();

  /// The arrays must be bound to the entry's types, and outlive the runs.
  void setInputs(ArrayRef<const Array *> inputs);
  /// Compiled code cannot unwind, so `onFailure` must not return. It gets the
  /// message of a check or an allocation that fails, on any thread of the run.
  void run(function_ref<void(StringRef)> onFailure);
  /// The results of the last run. The executable cannot run again.
  llvm::Expected<std::vector<Array>> takeResults();

  struct Statistics {
    int64_t workspaceBytes = 0;
    /// What the last run allocated on the heap.
    std::atomic<int64_t> heapBytes = 0;
    std::vector<std::string> layers;
    /// The last run's time in each of the layers.
    std::vector<double> layerMilliseconds;
  };
  const Statistics &getStatistics() const { return statistics; }

private:
  Executable();
  llvm::Error load(CompiledModule &compiled, const cpu::Machine &machine,
                   ArrayRef<std::string> libraries);
  llvm::Error allocateBuffers(const CallingConvention &convention);
  void freeHeapResults();

  // The functions that compiled code calls.
  static void fail(Executable *self, const char *message);
  static void *allocate(Executable *self, size_t size);
  static void release(Executable *self, void *pointer);
  static void tick(Executable *self, size_t layer);

  std::unique_ptr<llvm::orc::LLJIT> jit;
  /// Takes the fields of each argument's descriptor, and stores the results'.
  void (*function)(const intptr_t *, intptr_t *) = nullptr;
  SmallVector<intptr_t> arguments, returned;
  SmallVector<Port> ports;
  /// By result number; empty for those that come back on the heap.
  std::vector<std::optional<Array>> results;
  OwnedBuffer workspace;
  std::vector<OwnedBuffer> constantCopies;
  GuardPages guard = GuardPages::None;
  function_ref<void(StringRef)> onFailure;
  /// The layer that is being profiled, and when it started.
  size_t currentLayer = SIZE_MAX;
  std::chrono::steady_clock::time_point layerStart;
  Statistics statistics;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_RUNTIME_EXECUTABLE_H
