//===- Elements.h - What linalg computes for an element -------------------===//

#ifndef QUANT_OPS_LIB_TRANSFORMS_SUPPORT_ELEMENTS_H
#define QUANT_OPS_LIB_TRANSFORMS_SUPPORT_ELEMENTS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::quant_ops {

/// Whether `op` computes each element of its one result from one element of
/// each input, which it may transpose or broadcast.
bool isElementwise(linalg::LinalgOp op);

/// The operand that a block argument of a linalg op stands for, or null.
OpOperand *getMatchingOperand(Value value);

/// The map from the indices of the result of `op` to those of `operand`.
/// `op` must be elementwise.
AffineMap getMapFromResult(linalg::LinalgOp op, OpOperand *operand);

/// One step in the computation of each element of some root tensor. It reads
/// through named ops, generics and arith on tensors alike, so that a matcher
/// sees what is computed and not how it was split into ops.
struct Element {
  static Element of(Value tensor);

  /// The scalar or elementwise op that computes this, or null. `getOperand`
  /// gives its operands, with a constant last if their order does not matter.
  Operation *getOp() const { return skipToOp().value.getDefiningOp(); }
  Element getOperand(unsigned index) const;

  /// The tensor that this is read from, before any transposes and broadcasts.
  /// If it is not just read, the result's value is a scalar.
  Element skipCopies() const;

  bool isTensor() const { return isa<RankedTensorType>(value.getType()); }
  Type getType() const { return getElementTypeOrSelf(value); }

  /// Whether this is a tensor that is read in order, and in full.
  bool isInOrder() const;

  /// The dimensions of the root along which this tensor varies, in its order.
  SmallVector<int64_t> getVaryingAxes() const;

  /// A tensor, or a scalar.
  Value value;
  /// From the root's indices to the tensor's, or to the loops around the
  /// scalar.
  AffineMap map;

private:
  Element skipToOp() const;
};

/// A maximum or minimum of floats, as one op or as a comparison and a select.
struct Extremum {
  static std::optional<Extremum> match(Operation *op);

  bool isMax;
  /// The positions of the two compared operands, and whether a NaN in each is
  /// the result.
  std::array<unsigned, 2> operands;
  std::array<bool, 2> keepsNaN;
};

/// A chain of maxima and minima with constants.
struct Clamp {
  /// Matches the longest chain that ends in `element`, which may be empty.
  static Clamp match(Element element);

  Element input;
  /// What the chain makes of -infinity, infinity and NaN.
  double low, high, nan;
};

/// Whether `value` is a tensor of floats.
bool isFloatTensor(Value value);

/// Builds the maximum or minimum of two integers.
Value createExtremum(ImplicitLocOpBuilder &b, bool isMax, bool isUnsigned,
                     Value lhs, Value rhs);

/// Builds an uninitialized tensor with the sizes of `like`.
Value createEmptyLike(ImplicitLocOpBuilder &b, Value like, Type elementType);

/// Builds a tensor with the sizes of `like` that holds the scalar `value`.
Value createFilledLike(ImplicitLocOpBuilder &b, Value like, Value value);

using ElementFn = function_ref<Value(ImplicitLocOpBuilder &, ValueRange)>;

/// Builds a `linalg.generic` that yields `fn` of its block arguments.
Value createGeneric(ImplicitLocOpBuilder &b, ValueRange inputs, Value init,
                    ArrayRef<AffineMap> maps,
                    ArrayRef<utils::IteratorType> iterators, ElementFn fn);

/// Builds `fn` of each element of `input`.
Value createMap(ImplicitLocOpBuilder &b, Value input, Type elementType,
                ElementFn fn);

/// Builds `element`, a tensor that is transposed or broadcast, with the sizes
/// of `like`.
Value createCopy(ImplicitLocOpBuilder &b, Element element, Value like);

/// Builds the row-major reshape of a tensor to a static `shape`.
Value reshapeTo(ImplicitLocOpBuilder &b, Value tensor, ArrayRef<int64_t> shape);

/// Returns, as a tensor of rank 1, the values of `element` if it varies along
/// the root's `axis` and no other; otherwise null.
Value getVectorAlong(ImplicitLocOpBuilder &b, Element element, int64_t axis);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_TRANSFORMS_SUPPORT_ELEMENTS_H
