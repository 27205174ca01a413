//===- Model.h - A program that is ready to run ---------------------------===//

#ifndef QUANT_OPS_LIB_BINDINGS_MODEL_H
#define QUANT_OPS_LIB_BINDINGS_MODEL_H

#include "Runtime/Array.h"
#include "Runtime/Entry.h"

#include <mutex>

namespace mlir::quant_ops {

class Executable;

/// A compiled file, which keeps nothing of the compiler or of the file.
class Model {
public:
  /// Compiles `path` for all the shapes that it allows. `cache` is a folder, or
  /// empty. The diagnostics are part of an error, or else go to `warnings`.
  static llvm::Expected<std::unique_ptr<Model>> open(StringRef path,
                                                     unsigned threads,
                                                     StringRef cache,
                                                     std::string &warnings);
  ~Model();

  /// Every port has a name, which is made from its number if need be.
  const Signature &getSignature() const { return signature; }
  /// The name of each size of an input, as far as the file gives them.
  ArrayRef<std::string> getSizeNames(size_t input) const {
    return input < sizeNames.size() ? sizeNames[input]
                                    : ArrayRef<std::string>();
  }

  /// Checks the inputs, and runs as `Executable::run` does. Calls from several
  /// threads take turns.
  llvm::Error run(MutableArrayRef<Array> inputs,
                  MutableArrayRef<std::optional<Array>> results);

private:
  Model();
  llvm::Error compile(StringRef path, unsigned threads, StringRef cache,
                      raw_ostream &diagnostics);
  void adopt(MutableArrayRef<Port> ports, StringRef role);

  /// Holds only the types of the signature.
  MLIRContext context{MLIRContext::Threading::DISABLED};
  Signature signature;
  SmallVector<SmallVector<std::string>> sizeNames;
  std::unique_ptr<Executable> executable;
  std::mutex mutex;
};

/// Runs a textual pass pipeline on MLIR text. The diagnostics are part of an
/// error, or else go to `warnings`.
llvm::Expected<std::string> optimize(StringRef text, StringRef pipeline,
                                     std::string &warnings);

/// Puts `diagnostics` in front of the message of `error`.
llvm::Error addDiagnostics(llvm::Error error, StringRef diagnostics);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_BINDINGS_MODEL_H
