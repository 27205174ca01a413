//===- Import.h - From TFLite to quant_ops and linalg ---------------------===//

#ifndef QUANT_OPS_LIB_IMPORT_TFLITE_IMPORT_H
#define QUANT_OPS_LIB_IMPORT_TFLITE_IMPORT_H

#include "Import/Common/Input.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace mlir::quant_ops::tflite {

inline bool isModel(StringRef content) {
  return content.substr(4).starts_with("TFL3");
}

/// Imports `content` as a function `main`, which gives the same bits as TFLite
/// Micro. `checkInputs` sees the inputs, whose shapes are static. Faults in an
/// operator are diagnostics at the name of its output, and the error then has
/// no message.
llvm::Expected<OwningOpRef<ModuleOp>> importModel(
    StringRef content, StringRef path, MLIRContext &context,
    function_ref<llvm::Error(MutableArrayRef<importer::Input>)> checkInputs);

} // namespace mlir::quant_ops::tflite

#endif // QUANT_OPS_LIB_IMPORT_TFLITE_IMPORT_H
