//===- Index.h - Arithmetic on sizes and indices --------------------------===//

#ifndef QUANT_OPS_LIB_BUILDER_INDEX_H
#define QUANT_OPS_LIB_BUILDER_INDEX_H

#include "mlir/IR/Builders.h"

namespace mlir::quant_ops {

/// A size or an index that is either a constant or an SSA value, so that one
/// formula serves static and dynamic shapes:
///
///   Index rows = getSize(b, matrix, 0);
///   Index padding = rows.roundUp(8) - rows;
///
/// For a `tensor<20x4xf32>` this builds nothing, and `padding.is(4)` holds. For
/// a `tensor<?x4xf32>` it builds a `tensor.dim` and the `arith` ops, each at
/// the insertion point that `b` has at that moment.
class Index {
public:
  Index(int64_t constant = 0) : constant(constant) {}
  Index(ImplicitLocOpBuilder &builder, OpFoldResult value);

  /// Evaluates `expr`. A dimension that is itself a dividend must not be
  /// negative, since it is divided as unsigned.
  static Index evaluate(AffineExpr expr, ArrayRef<Index> dims,
                        ArrayRef<Index> symbols = {});

  std::optional<int64_t> getStatic() const {
    return value ? std::nullopt : std::optional(constant);
  }
  bool is(int64_t other) const { return !value && constant == other; }
  Value get(ImplicitLocOpBuilder &b) const;
  OpFoldResult getFoldResult(Builder &b) const;

  Index operator+(Index other) const;
  Index operator-(Index other) const;
  Index operator*(Index other) const;
  /// These four need operands that are not negative.
  Index operator/(Index other) const;
  Index operator%(Index other) const;
  Index ceilDiv(Index other) const { return (*this + (other - 1)) / other; }
  Index roundUp(Index other) const { return ceilDiv(other) * other; }
  /// Rounds toward negative infinity.
  Index floorDiv(Index other) const;
  Index min(Index other) const;
  Index max(Index other) const;

private:
  template <typename OpTy>
  Index build(Index other) const;

  int64_t constant = 0;
  Value value;
  ImplicitLocOpBuilder *builder = nullptr;
};

/// Sizes of a tensor or memref, which are static just where its type is.
Index getSize(ImplicitLocOpBuilder &b, Value shaped, unsigned dim);
SmallVector<Index> getSizes(ImplicitLocOpBuilder &b, Value shaped);

inline SmallVector<Index> toIndices(ArrayRef<int64_t> constants) {
  return SmallVector<Index>(constants);
}
SmallVector<Index> getIndices(ImplicitLocOpBuilder &b,
                              ArrayRef<OpFoldResult> values);
/// Merges static entries with the values that stand for the dynamic ones.
SmallVector<Index> getIndices(ImplicitLocOpBuilder &b,
                              ArrayRef<int64_t> statics, ValueRange dynamics);
SmallVector<int64_t> getStaticShape(ArrayRef<Index> sizes);
SmallVector<Value> getValues(ImplicitLocOpBuilder &b, ArrayRef<Index> indices);
SmallVector<OpFoldResult> getFoldResults(Builder &b, ArrayRef<Index> indices);

Index getProduct(ArrayRef<Index> sizes);

/// Convert between indices and their position in row-major order.
Index linearize(ArrayRef<Index> indices, ArrayRef<Index> sizes);
SmallVector<Index> delinearize(Index position, ArrayRef<Index> sizes);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_BUILDER_INDEX_H
