//===- Session.h - What the tools have in common --------------------------===//

#ifndef QUANT_OPS_LIB_EXECUTION_SESSION_H
#define QUANT_OPS_LIB_EXECUTION_SESSION_H

#include "Execution/Entry.h"
#include "Import/Onnx/Import.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::quant_ops {

/// Parses a tool's command line, with MLIR's flags for printing IR and timing
/// passes. Returns false after a message if it is wrong.
bool parseCommandLine(int argc, char **argv, StringRef overview,
                      llvm::cl::OptionCategory &category);

using ModelInput = onnx::Input;

inline Port getPort(const ModelInput &input) {
  return {input.name, input.type, input.isUnsigned};
}

/// Applies `--shape` flags: `1x3x8x8` for the next input, `name=1x3x8x8` for
/// the input of that name, or `name=4` for each size of that name.
llvm::Error applyShapes(ArrayRef<std::string> flags,
                        MutableArrayRef<ModelInput> inputs);

/// A context with every dialect, whose diagnostics go to standard error.
class Session {
public:
  Session();

  enum class Format : uint8_t { Any, Onnx };

  /// Reads MLIR text, MLIR bytecode or ONNX. For ONNX, `bindInputs` gives the
  /// shapes to import for.
  llvm::Expected<OwningOpRef<ModuleOp>>
  load(StringRef path,
       function_ref<llvm::Error(MutableArrayRef<ModelInput>)> bindInputs,
       Format format = Format::Any);

private:
  MLIRContext context;
  std::shared_ptr<llvm::SourceMgr> sources;
  SourceMgrDiagnosticHandler diagnostics;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_EXECUTION_SESSION_H
