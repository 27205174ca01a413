//===- Executable.h - Compiled code in this process -----------------------===//

#ifndef QUANT_OPS_LIB_RUNTIME_EXECUTABLE_H
#define QUANT_OPS_LIB_RUNTIME_EXECUTABLE_H

#include "Runtime/Array.h"
#include "Runtime/Heap.h"
#include "Runtime/Image.h"
#include "Runtime/ThreadPool.h"

#include <atomic>

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace mlir::quant_ops {

/// An image that is loaded, with its threads and the memory that its runs
/// share. It must not outlive the context of its signature's types.
class Executable {
public:
  /// `options` are those of the compile. `libraries` define the functions that
  /// the program only declares.
  static llvm::Expected<std::unique_ptr<Executable>>
  load(Image image, Signature signature, const CompileOptions &options,
       ArrayRef<std::string> libraries = {});
  ~Executable();

  /// Runs the program, one run at a time. The inputs must be bound to their
  /// ports' types. Each result is written to its array, which must have its
  /// port's element type and may overlap inputs, or else gets a new array.
  /// A check that fails is a `FailedCheck`. After any error, the arrays that
  /// were given hold anything, and the executable can run again.
  llvm::Error run(ArrayRef<const Array *> inputs,
                  MutableArrayRef<std::optional<Array>> results);

  struct Statistics {
    int64_t workspaceBytes = 0;
    /// What the last run allocated in buffers of dynamic size.
    std::atomic<int64_t> heapBytes = 0;
    std::vector<std::string> layers;
    /// The last run's time in each of the layers.
    std::vector<double> layerMilliseconds;
  };
  const Statistics &getStatistics() const { return statistics; }

private:
  class Run;

  Executable(Image image, Signature signature, GuardPages guard);
  llvm::Error link(ArrayRef<std::string> libraries);

  Image image;
  Signature signature;
  GuardPages guard;
  std::vector<OwnedBuffer> constantCopies;
  std::unique_ptr<llvm::orc::LLJIT> jit;
  int (*function)(const intptr_t *arguments, intptr_t *results,
                  ParallelFunction parallel, void *pool, Run *host) = nullptr;
  std::unique_ptr<ThreadPool> pool;
  OwnedBuffer workspace;
  Heap heap;
  Statistics statistics;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_RUNTIME_EXECUTABLE_H
