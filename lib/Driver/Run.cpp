//===- Run.cpp - Running a program in a tool ------------------------------===//

#include "Driver/Run.h"

#include "llvm/Support/WithColor.h"

#include <csignal>
#include <mutex>

using namespace mlir;
using namespace mlir::quant_ops;

/// Set while compiled code runs.
static std::optional<StringRef> currentNote;

static void exitWithMessage(StringRef message) {
  static std::mutex firstThreadOnly;
  firstThreadOnly.lock();
  llvm::outs().flush();
  llvm::WithColor::error() << message << *currentNote << "\n";
  std::_Exit(1);
}

/// Generated code holds no lock, so a handler that interrupts it may print.
static void handleDivision(int signal) {
  if (currentNote)
    exitWithMessage(
        "the program divides an integer by zero, or the least one by -1");
  std::signal(signal, SIG_DFL);
}

void quant_ops::runOrExit(Executable &executable, StringRef note) {
  // Only once, since a benchmark times this function.
  [[maybe_unused]] static auto previous = std::signal(SIGFPE, handleDivision);
  currentNote = note;
  executable.run(exitWithMessage);
  currentNote.reset();
}
