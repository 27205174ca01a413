//===- Timing.cpp - Benchmarks and profiles -------------------------------===//

#include "Timing.h"

#include "Analysis/Names.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;

llvm::Error Timings::measure(unsigned runs, function_ref<llvm::Error()> run) {
  for (unsigned i = 0; i < runs; ++i) {
    Stopwatch stopwatch;
    if (llvm::Error error = run())
      return error;
    totals.push_back(stopwatch.getMilliseconds());
    for (auto [times, time] : llvm::zip(layers, statistics.layerMilliseconds))
      times.push_back(time);
  }
  return llvm::Error::success();
}

static double getMedian(std::vector<double> values) {
  llvm::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

void Timings::printSummary(raw_ostream &os, double compileMilliseconds) const {
  os << llvm::formatv(R"({{"compile_ms": {0:F3}, "min_ms": {1:F6}, )"
                      R"("median_ms": {2:F6}, "runs": {3}, )"
                      R"("workspace_bytes": {4}, "heap_bytes": {5}})",
                      compileMilliseconds, *llvm::min_element(totals),
                      getMedian(totals), totals.size(),
                      statistics.workspaceBytes, statistics.heapBytes.load())
     << "\n";
  os.flush();
}

void Timings::printProfile(raw_ostream &os) const {
  std::vector<std::pair<double, StringRef>> rows;
  double total = 0;
  for (auto [times, name] : llvm::zip_equal(layers, statistics.layers))
    total += rows.emplace_back(getMedian(times), name).first;
  llvm::sort(rows, std::greater<>());
  os << "        ms   share  layer\n";
  for (auto [time, name] : rows)
    os << llvm::formatv("{0,10:F4} {1,7:P1}  {2}\n", time,
                        total > 0 ? time / total : 0, escapeControls(name));
  os << llvm::formatv("{0,10:F4}          total\n", total);
}
