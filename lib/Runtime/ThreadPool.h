//===- ThreadPool.h - Threads for the loops of compiled code --------------===//

#ifndef QUANT_OPS_LIB_RUNTIME_THREADPOOL_H
#define QUANT_OPS_LIB_RUNTIME_THREADPOOL_H

#include "llvm/Support/Error.h"

#include <memory>

namespace mlir::quant_ops {

using TaskFunction = void (*)(void *closure, size_t share);

/// Calls `task(closure, share)` for each share below `count`, on any threads,
/// and returns once all have returned.
using ParallelFunction = void (*)(void *pool, TaskFunction task, void *closure,
                                  size_t count);

/// A loop may take only microseconds, which is less than it takes to wake a
/// thread. So the threads spin for a while after each loop, and then sleep.
class ThreadPool {
public:
  /// The thread that calls `run` is one of the `threads`.
  static llvm::Expected<std::unique_ptr<ThreadPool>> create(unsigned threads);
  ~ThreadPool();

  /// The `ParallelFunction` of a pool. One thread at a time may call it.
  static void run(void *pool, TaskFunction task, void *closure, size_t count);

private:
  ThreadPool();

  struct State;
  std::unique_ptr<State> state;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_RUNTIME_THREADPOOL_H
