//===- Scalarize.h - Small tensors as their elements ----------------------===//

#ifndef QUANT_OPS_LIB_IMPORT_COMMON_SCALARIZE_H
#define QUANT_OPS_LIB_IMPORT_COMMON_SCALARIZE_H

#include "Import/Common/LayerBuilder.h"

namespace mlir::quant_ops::importer {

/// The most elements of a tensor that is followed element by element.
inline constexpr int64_t maxScalarized = 64;

/// Returns the elements of a small static tensor in row-major order, each in
/// its simplest form. It repeats on scalars what the ops before `tensor` do, so
/// a shape that has been sliced, joined and multiplied is still seen to consist
/// of sizes. What it cannot follow, it reads when the program runs.
SmallVector<Value> scalarize(LayerBuilder &b, Tensor tensor);

} // namespace mlir::quant_ops::importer

#endif // QUANT_OPS_LIB_IMPORT_COMMON_SCALARIZE_H
