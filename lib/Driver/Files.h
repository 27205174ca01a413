//===- Files.h - Reading and writing users' files -------------------------===//

#ifndef QUANT_OPS_LIB_DRIVER_FILES_H
#define QUANT_OPS_LIB_DRIVER_FILES_H

#include "Driver/Messages.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>
#include <string>
#include <vector>

namespace mlir::quant_ops {

/// Reads `path`, or standard input for "-", without a leading byte-order mark.
/// The buffer is aligned for the blobs of any bytecode that our tools have
/// written.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readFile(StringRef path);

/// Refuses, before any long work, outputs that have no folder or that would
/// replace `program` or each other. Empty paths are skipped.
llvm::Error checkOutputPaths(ArrayRef<StringRef> paths, StringRef program);

/// A new name beside `path`, for its future content.
std::string getTemporaryPath(StringRef path);

/// Output files that replace their destinations only once all are complete, so
/// that a failure leaves every existing file as it was.
class OutputFiles {
public:
  OutputFiles() = default;
  OutputFiles(const OutputFiles &) = delete;
  OutputFiles &operator=(const OutputFiles &) = delete;
  ~OutputFiles();

  /// Writes the future content of `path`. Standard output ("-"), devices and
  /// pipes cannot be replaced, and are written at once.
  llvm::Error add(StringRef path,
                  function_ref<llvm::Error(llvm::raw_fd_ostream &)> write);

  llvm::Error commit();

private:
  struct Pending {
    std::string temporary;
    std::string destination;
  };
  std::vector<Pending> pending;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_DRIVER_FILES_H
