//===- Timing.h - Benchmarks and profiles ---------------------------------===//

#ifndef TOOLS_QUANT_RUN_TIMING_H
#define TOOLS_QUANT_RUN_TIMING_H

#include "Runtime/Executable.h"

#include <chrono>

namespace mlir::quant_ops {

class Stopwatch {
public:
  double getMilliseconds() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - start)
        .count();
  }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = Clock::now();
};

/// The times of some runs of an executable.
class Timings {
public:
  explicit Timings(const Executable &executable)
      : statistics(executable.getStatistics()),
        layers(statistics.layers.size()) {}

  /// Times `runs` calls of `run`, which runs the executable.
  llvm::Error measure(unsigned runs, function_ref<llvm::Error()> run);

  /// Prints one line of JSON.
  void printSummary(raw_ostream &os, double compileMilliseconds) const;
  /// Prints each layer's median time, slowest first.
  void printProfile(raw_ostream &os) const;

private:
  const Executable::Statistics &statistics;
  std::vector<double> totals;
  std::vector<std::vector<double>> layers;
};

} // namespace mlir::quant_ops

#endif // TOOLS_QUANT_RUN_TIMING_H
