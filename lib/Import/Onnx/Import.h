//===- Import.h - From ONNX to quant_ops and linalg -----------------------===//

#ifndef QUANT_OPS_LIB_IMPORT_ONNX_IMPORT_H
#define QUANT_OPS_LIB_IMPORT_ONNX_IMPORT_H

#include "Import/Common/Input.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace mlir::quant_ops::onnx {

using importer::Input;

struct ImportOptions {
  /// Keeps the activations of `MatMulNBits` float, whatever the model permits.
  bool ignoreAccuracyLevel = false;
  /// Keeps dynamic the sizes that are left open, rather than take them for 1.
  bool dynamicShapes = false;
};

/// Imports `content` as a function `main`. `bindInputs` may refine the inputs;
/// a size that it leaves open is dynamic if `options` ask for that, and
/// otherwise 1, with a warning. Faults in a node are diagnostics at its name,
/// and the error then has no message.
llvm::Expected<OwningOpRef<ModuleOp>>
importModel(StringRef content, StringRef path, MLIRContext &context,
            function_ref<llvm::Error(MutableArrayRef<Input>)> bindInputs,
            ImportOptions options = {});

} // namespace mlir::quant_ops::onnx

#endif // QUANT_OPS_LIB_IMPORT_ONNX_IMPORT_H
