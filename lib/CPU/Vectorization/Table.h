//===- Table.h - Looking codes up in a table ------------------------------===//

#ifndef QUANT_OPS_LIB_CPU_VECTORIZATION_TABLE_H
#define QUANT_OPS_LIB_CPU_VECTORIZATION_TABLE_H

#include "CPU/Vectorization/VectorBuilder.h"

namespace mlir::quant_ops::cpu {

/// The f32 or i8 that each code stands for. A table that fits a few registers
/// is read by shuffles, and any other from memory.
class Table {
public:
  Table() = default;
  /// `memref` may be null, and then the table is too.
  Table(VectorBuilder &b, Value memref);

  explicit operator bool() const { return bool(entries); }

  /// Returns the entries for a register of `codes`: as f32, or else as integers
  /// that are as wide as the codes.
  Value lookUp(Value codes) const;

private:
  Value shuffle(Value codes, ArrayRef<Value> candidates) const;

  VectorBuilder *b = nullptr;
  Buffer entries;
  /// The registers that hold the table, and the entries in each.
  SmallVector<Value> registers;
  int64_t perRegister = 0;
  StringRef intrinsic;
};

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_VECTORIZATION_TABLE_H
