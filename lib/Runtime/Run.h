//===- Run.h - One run of an executable -----------------------------------===//

#ifndef QUANT_OPS_LIB_RUNTIME_RUN_H
#define QUANT_OPS_LIB_RUNTIME_RUN_H

#include "Runtime/Executable.h"

#include <chrono>

namespace mlir::quant_ops {

/// Decides where each result is computed, and serves the calls that compiled
/// code makes to its host.
class Executable::Run {
public:
  Run(Executable &executable, ArrayRef<const Array *> inputs,
      MutableArrayRef<std::optional<Array>> arrays);
  ~Run() { executable.heap.endRun(); }

  llvm::Error execute();

  // Compiled code may call the first three on any of its threads.
  static void fail(Run *self, const char *message);
  static void *allocate(Run *self, size_t size);
  static void release(Run *self, void *pointer);
  static void *place(Run *self, size_t number, size_t size);
  static void tick(Run *self, size_t layer);

private:
  struct Result {
    /// The input that may be the same array, if any.
    std::optional<unsigned> updatedInput;
    bool isStatic = false;
    /// Whether it may be computed in the array that is given for it.
    bool isDirect = false;
    /// Where it is computed otherwise, unless that is on the heap.
    OwnedBuffer own;
    /// Where it turns out to be.
    char *data = nullptr;
    SmallVector<int64_t> shape;
  };

  llvm::Error prepare();
  bool isUpdate(unsigned number, unsigned input) const;
  char *findPlace(unsigned number, size_t size);
  llvm::Error call();
  llvm::Error checkShape(unsigned number) const;
  llvm::Error deliver(unsigned number);
  DType getDType(unsigned number) const;
  std::string describeResult(unsigned number) const;

  Executable &executable;
  ArrayRef<const Array *> inputs;
  MutableArrayRef<std::optional<Array>> arrays;
  std::vector<Result> results;
  /// The message of the first failure.
  std::optional<std::string> failure;
  std::mutex failureMutex;
  /// The layer that is being profiled, and when it started.
  size_t currentLayer = SIZE_MAX;
  std::chrono::steady_clock::time_point layerStart;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_RUNTIME_RUN_H
