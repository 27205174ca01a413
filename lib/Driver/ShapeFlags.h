//===- ShapeFlags.h - The flag --shape ------------------------------------===//

#ifndef QUANT_OPS_LIB_DRIVER_SHAPEFLAGS_H
#define QUANT_OPS_LIB_DRIVER_SHAPEFLAGS_H

#include "Import/Common/Input.h"
#include "Runtime/Entry.h"
#include "llvm/Support/CommandLine.h"

namespace mlir::quant_ops {

using ModelInput = importer::Input;

inline Port getPort(const ModelInput &input) {
  return {input.name, input.type, input.isUnsigned};
}

/// Applies `--shape` flags: `1x3x8x8` for the next input, `name=1x3x8x8` for
/// the input of that name, or `name=4` for each size of that name.
llvm::Error applyShapes(ArrayRef<std::string> flags,
                        MutableArrayRef<ModelInput> inputs);

struct ShapeFlags : llvm::cl::list<std::string> {
  explicit ShapeFlags(llvm::cl::cat category)
      : list("shape", llvm::cl::value_desc("[name=]1x3x8x8"), category,
             llvm::cl::desc("The shape of the next input, or the input or size "
                            "with that name")) {}
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_DRIVER_SHAPEFLAGS_H
