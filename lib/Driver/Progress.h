//===- Progress.h - A status line for long compiles -----------------------===//

#ifndef QUANT_OPS_LIB_DRIVER_PROGRESS_H
#define QUANT_OPS_LIB_DRIVER_PROGRESS_H

#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace mlir::quant_ops {

/// Shows the stage and the time so far, once a second has passed and only if
/// standard error is a terminal.
class Progress {
public:
  Progress() {
    if (llvm::sys::Process::StandardErrIsDisplayed())
      thread = std::thread([this] { show(); });
  }
  ~Progress() {
    setStage("");
    changed.notify_one();
    if (thread.joinable())
      thread.join();
  }

  void setStage(llvm::StringRef next) {
    std::scoped_lock lock(mutex);
    stage = next;
  }

private:
  void show() {
    constexpr const char *clearLine = "\x1b[K";
    std::unique_lock lock(mutex);
    unsigned seconds = 0;
    // The cursor goes back, so that a diagnostic overwrites the line.
    while (!changed.wait_for(lock, std::chrono::seconds(1),
                             [&] { return stage.empty(); }))
      llvm::errs() << "compiling (" << ++seconds << " s): " << stage
                   << clearLine << "\r";
    if (seconds != 0)
      llvm::errs() << clearLine;
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::string stage = "starting";
  std::thread thread;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_DRIVER_PROGRESS_H
