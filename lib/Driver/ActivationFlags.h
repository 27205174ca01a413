//===- ActivationFlags.h - Flags that quantize activations ----------------===//

#ifndef QUANT_OPS_LIB_DRIVER_ACTIVATIONFLAGS_H
#define QUANT_OPS_LIB_DRIVER_ACTIVATIONFLAGS_H

#include "Import/Onnx/Import.h"
#include "llvm/Support/CommandLine.h"

namespace mlir::quant_ops {

/// The flags of each tool that reads ONNX.
class ImportFlags {
public:
  explicit ImportFlags(llvm::cl::cat category);

  onnx::ImportOptions getImportOptions() const {
    return {ignoreAccuracyLevel, dynamicShapes};
  }

private:
  llvm::cl::opt<bool> ignoreAccuracyLevel, dynamicShapes;
};

/// Those, and `--quantize-activations`.
class ActivationFlags : public ImportFlags {
public:
  explicit ActivationFlags(llvm::cl::cat category);

  /// Raises `module` and quantizes its activations, if the flag is given. Both
  /// back ends then get the same program.
  llvm::Error apply(ModuleOp module) const;

private:
  llvm::cl::opt<std::string> passOptions;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_DRIVER_ACTIVATIONFLAGS_H
