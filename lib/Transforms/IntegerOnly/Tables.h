//===- Tables.h - Functions of one narrow value ---------------------------===//

#ifndef QUANT_OPS_LIB_TRANSFORMS_INTEGERONLY_TABLES_H
#define QUANT_OPS_LIB_TRANSFORMS_INTEGERONLY_TABLES_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "quant-ops/Dialect/QuantOps.h"

namespace mlir::quant_ops {

/// A tensor whose every element is a function of the same element of a
/// quantized tensor of at most 8 bits.
struct Table {
  /// The table of a `dequantize`, if its operand is narrow enough.
  static std::optional<Table> of(DequantizeOp op);

  /// The table of an elementwise `op`, if each of its inputs is a splat or has
  /// a table, all of one source.
  static std::optional<Table> of(linalg::LinalgOp op,
                                 function_ref<const Table *(Value)> getTable);

  /// Builds the tensor that has, for each entry, that element of `values`.
  Value buildLookup(ImplicitLocOpBuilder &b, Value values) const;

  Value source;
  /// For each parameter of the source, the value for each bit pattern.
  SmallVector<Attribute, 0> entries;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_TRANSFORMS_INTEGERONLY_TABLES_H
