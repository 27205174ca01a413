//===- ThreadPool.cpp - Threads for the loops of compiled code ------------===//

#include "Runtime/ThreadPool.h"

#include "llvm/ADT/Twine.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include <pthread.h>
#include <unistd.h>

using namespace mlir::quant_ops;

/// Long enough to span what a caller does between two tokens.
static constexpr std::chrono::milliseconds spinTime(1);

/// Returns whether `isDone` came to hold within `spinTime`.
template <typename Predicate>
static bool spinUntil(Predicate isDone) {
  constexpr unsigned spinsPerYield = 256;
  auto deadline = std::chrono::steady_clock::now() + spinTime;
  do {
    for (unsigned spin = 0; spin < spinsPerYield; ++spin) {
      if (isDone())
        return true;
#if defined(__x86_64__)
      __builtin_ia32_pause();
#elif defined(__aarch64__)
      asm volatile("yield");
#endif
    }
    // The thread that this one waits for may need its core.
    std::this_thread::yield();
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

/// Threads claim shares, so a loop never waits for one that is asleep.
struct ThreadPool::State {
  void runUnclaimedShares();
  void work();
  /// A forked process has none of the threads, whatever the state says.
  bool hasThreads() const { return getpid() == process; }

  /// A thread reads the loop only while it holds a share of it.
  TaskFunction task = nullptr;
  void *closure = nullptr;
  size_t count = 0;
  std::atomic<size_t> unclaimed = 0, unfinished = 0;
  std::atomic<unsigned> sleepers = 0;
  std::atomic<bool> isStopping = false;

  std::mutex mutex;
  std::condition_variable wake;
  std::vector<pthread_t> threads;
  pid_t process = getpid();
};

void ThreadPool::State::runUnclaimedShares() {
  for (size_t left = unclaimed; left != 0;) {
    if (!unclaimed.compare_exchange_weak(left, left - 1))
      continue;
    task(closure, count - left);
    --unfinished;
    left = unclaimed;
  }
}

void ThreadPool::State::work() {
  auto isNeeded = [&] { return unclaimed != 0 || isStopping; };
  while (!isStopping) {
    runUnclaimedShares();
    if (spinUntil(isNeeded))
      continue;
    std::unique_lock lock(mutex);
    ++sleepers;
    // After a call that comes too late, this spins again for the next loop.
    if (!isNeeded())
      wake.wait(lock);
    --sleepers;
  }
}

void ThreadPool::run(void *pool, TaskFunction task, void *closure,
                     size_t count) {
  State &state = *static_cast<ThreadPool *>(pool)->state;
  state.task = task;
  state.closure = closure;
  state.count = count;
  state.unfinished = count - 1;
  state.unclaimed = count - 1;
  if (state.sleepers != 0 && state.hasThreads()) {
    std::scoped_lock lock(state.mutex);
    state.wake.notify_all();
  }
  task(closure, 0);
  state.runUnclaimedShares();
  while (!spinUntil([&] { return state.unfinished == 0; }))
    ;
}

ThreadPool::ThreadPool() : state(std::make_unique<State>()) {}

llvm::Expected<std::unique_ptr<ThreadPool>>
ThreadPool::create(unsigned threads) {
  std::unique_ptr<ThreadPool> pool(new ThreadPool());
  auto work = [](void *state) -> void * {
    static_cast<State *>(state)->work();
    return nullptr;
  };
  for (unsigned i = 1; i < threads; ++i) {
    // Without exceptions, std::thread would end the process if it failed.
    pthread_t thread;
    if (int code = pthread_create(&thread, nullptr, work, pool->state.get()))
      return llvm::createStringError(
          "cannot start " + llvm::Twine(threads) +
          " threads: " + std::generic_category().message(code));
    pool->state->threads.push_back(thread);
  }
  return pool;
}

ThreadPool::~ThreadPool() {
  if (!state->hasThreads()) {
    // Destroying the condition would wait for sleepers that do not exist.
    std::ignore = state.release();
    return;
  }
  {
    std::scoped_lock lock(state->mutex);
    state->isStopping = true;
    state->wake.notify_all();
  }
  for (pthread_t thread : state->threads)
    pthread_join(thread, nullptr);
}
