//===- Image.h - Machine code that any process can load -------------------===//

#ifndef QUANT_OPS_LIB_RUNTIME_IMAGE_H
#define QUANT_OPS_LIB_RUNTIME_IMAGE_H

#include "Runtime/Compiler.h"

namespace mlir::quant_ops {

/// `int run(arguments, results, parallel, pool, host)` takes the fields of each
/// argument's descriptor, and stores the results'. It returns 0 or 1.
constexpr StringLiteral runFunctionName = "__quant_ops_run";

/// In place of a function that it needs of its host, such as `malloc`, an image
/// calls the one of this name, with `host` as one more argument at the front.
std::string getHostFunctionName(StringRef name);

/// A compiled entry function. Nothing in it depends on an address, so it can be
/// kept in a file.
struct Image {
  /// Compiles a module that `prepareEntry` has seen, using it up. The constants
  /// stay in the module's context.
  static llvm::Expected<Image> compile(ModuleOp module,
                                       const CompileOptions &options);

  /// Copies the constants, so that the image can outlive the context.
  llvm::Error ownConstants();

  /// Calls `write` with byte strings that hold the image.
  void serialize(function_ref<void(ArrayRef<StringRef>)> write) const;
  /// Reads such `sections`, which lie in `storage`.
  static std::optional<Image> deserialize(ArrayRef<StringRef> sections,
                                          OwnedBuffer storage);

  std::string object;
  CallingConvention convention;
  std::vector<ExternalConstant> constants;
  /// The names that go with the numbers of a profile.
  std::vector<std::string> layers;
  /// If not null, this holds the constants.
  OwnedBuffer storage;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_RUNTIME_IMAGE_H
