//===- Tables.h - Codes that select the entries of a table ----------------===//

#ifndef QUANT_OPS_LIB_NUMERICS_TABLES_H
#define QUANT_OPS_LIB_NUMERICS_TABLES_H

#include "mlir/IR/Builders.h"

namespace mlir::quant_ops {

/// The entries of a table of f32 or i8, in the order of their codes.
SmallVector<float> getEntries(DenseElementsAttr table);

/// The greatest magnitude of an entry.
float getLargestEntry(DenseElementsAttr table);

/// Whether `lookUp` reads the table from memory, which keeps a host from
/// vectorizing. A short table becomes a tree of selects instead.
bool needsGather(DenseElementsAttr table);

/// Builds the entry of `table` for a scalar code.
Value lookUp(ImplicitLocOpBuilder &b, DenseElementsAttr table, Value code);

/// Builds the code of the entry nearest to `value`, an f32 that is not NaN. Of
/// entries that are equally near, it takes the lowest code.
Value findNearestCode(ImplicitLocOpBuilder &b, DenseElementsAttr table,
                      Value value, Type codeType);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_NUMERICS_TABLES_H
