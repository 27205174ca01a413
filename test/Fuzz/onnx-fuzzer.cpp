//===- onnx-fuzzer.cpp - Fuzzes the ONNX importer -------------------------===//

#include "Import/Onnx/Import.h"
#include "Importer.h"

using namespace mlir::quant_ops;

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  checkImport({data, size}, [](auto &&...arguments) {
    return onnx::importModel(arguments...);
  });
  return 0;
}
