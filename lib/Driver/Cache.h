//===- Cache.h - Compiles that are kept in a folder -----------------------===//

#ifndef QUANT_OPS_LIB_DRIVER_CACHE_H
#define QUANT_OPS_LIB_DRIVER_CACHE_H

#include "Runtime/Image.h"

namespace mlir::quant_ops {

/// The file that holds what one program compiles to, as some byte strings.
///
/// Its name is a hash of the program as it is after importing, weights and all.
/// So it covers external data, and whatever shapes, values and options the
/// importer has used, with no list of those to keep complete.
class CacheEntry {
public:
  /// Makes `folder` if need be. `settings` are what else the content depends
  /// on. With no folder, or options that observe the compile, nothing is kept.
  static llvm::Expected<std::unique_ptr<CacheEntry>>
  open(StringRef folder, ModuleOp module, const CompileOptions &options,
       StringRef settings);

  struct Content {
    /// Each is aligned as a buffer of compiled code is.
    SmallVector<StringRef> sections;
    OwnedBuffer storage;
  };
  /// Returns nothing if the file is missing or damaged.
  std::optional<Content> read() const;

  /// Replaces the file in one step, or else warns. A compile that has had a
  /// diagnostic since `open` is not kept, so that the next has it too.
  void write(ArrayRef<StringRef> sections) const;

private:
  explicit CacheEntry(MLIRContext *context);
  bool isEnabled() const { return !path.empty(); }

  MLIRContext *context;
  std::string path;
  bool hasDiagnostic = false;
  ScopedDiagnosticHandler listener;
};

/// `Image::compile`, by way of the cache in `folder`.
llvm::Expected<Image>
compileImage(ModuleOp module, const CompileOptions &options, StringRef folder);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_DRIVER_CACHE_H
