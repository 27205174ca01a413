//===- npy-fuzzer.cpp - Fuzzes the reader of arrays -----------------------===//

#include "Driver/Npy.h"

using namespace mlir;
using namespace mlir::quant_ops;

/// What is read must be the same after it is written and read again.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  llvm::Expected<Array> array = parseNpy({data, size});
  if (!array) {
    consumeError(array.takeError());
    return 0;
  }
  std::string saved;
  llvm::raw_string_ostream stream(saved);
  writeNpy(stream, *array);
  llvm::Expected<Array> again = parseNpy(saved);
  if (!again || again->describe() != array->describe() ||
      again->getBytes() != array->getBytes())
    abort();
  return 0;
}
