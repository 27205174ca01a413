//===- tflite-fuzzer.cpp - Fuzzes the TFLite importer ---------------------===//

#include "Import/TFLite/Import.h"
#include "Importer.h"

using namespace mlir::quant_ops;

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  checkImport({data, size}, tflite::importModel);
  return 0;
}
