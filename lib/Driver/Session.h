//===- Session.h - What the tools have in common --------------------------===//

#ifndef QUANT_OPS_LIB_DRIVER_SESSION_H
#define QUANT_OPS_LIB_DRIVER_SESSION_H

#include "Driver/ShapeFlags.h"
#include "Import/Onnx/Import.h"
#include "Runtime/Entry.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::quant_ops {

/// Removes the LLVM library's flag `--threads`, whose job is not ours, so that
/// a tool can define its own.
void releaseThreadsFlag();

/// Parses a tool's command line, with MLIR's flags for printing IR and timing
/// passes. Returns false after a message if it is wrong.
bool parseCommandLine(int argc, char **argv, StringRef overview,
                      llvm::cl::OptionCategory &category);

/// Applies those flags of MLIR's, such as `--mlir-timing`.
LogicalResult applyPassFlags(PassManager &pm);

/// A context with every dialect, whose diagnostics go to `os`.
class Session {
public:
  explicit Session(onnx::ImportOptions importOptions = {},
                   raw_ostream &os = llvm::errs());

  enum class Format : uint8_t { Any, Onnx, TFLite };

  /// Reads MLIR text, MLIR bytecode, ONNX or TFLite. For a model, `bindInputs`
  /// gives the shapes to import for. Composites and the `quant` dialect become
  /// quant_ops.
  llvm::Expected<OwningOpRef<ModuleOp>>
  load(StringRef path,
       function_ref<llvm::Error(MutableArrayRef<ModelInput>)> bindInputs,
       Format format = Format::Any);

  /// Whether `load` has read a model through an importer.
  bool hasImported() const { return isImported; }

  /// Reads MLIR text or bytecode as it is.
  llvm::Expected<OwningOpRef<ModuleOp>>
  parse(std::unique_ptr<llvm::MemoryBuffer> file, StringRef path);

private:
  onnx::ImportOptions importOptions;
  bool isImported = false;
  MLIRContext context;
  std::shared_ptr<llvm::SourceMgr> sources;
  SourceMgrDiagnosticHandler diagnostics;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_DRIVER_SESSION_H
