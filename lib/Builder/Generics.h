//===- Generics.h - Building linalg generics ------------------------------===//

#ifndef QUANT_OPS_LIB_BUILDER_GENERICS_H
#define QUANT_OPS_LIB_BUILDER_GENERICS_H

#include "Builder/Tensors.h"
#include "Numerics/Scalars.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::quant_ops {

/// Whether `map` neither divides nor uses symbols.
bool isLinear(AffineMap map);

/// Whether the linalg op that owns `init` is sure to write each element of it.
/// The others keep their values, even if the body never reads them.
bool writesEveryElement(OpOperand &init);

/// The body of a `linalg.generic` under construction. A tensor becomes an
/// operand when the body reads it, so there are no lists of operands and maps
/// to keep in step. This scales each row of `x`:
///
///   buildElementwise(b, getSizes(b, x), [&](GenericBody &body) -> Value {
///     Value element = body.read(x);
///     Value scale = body.read(scales, b.getAffineDimExpr(0));
///     return arith::MulFOp::create(b, element, scale);
///   });
///
/// It gives `ins(x, scales)` with the maps `(i, j)` and `(i)`, and a result of
/// the type that the function returns. While that runs, `b` builds in the body.
class GenericBody {
public:
  /// Returns the element of `value` that `map` selects, given the loops and
  /// `symbols`. A scalar or null is returned as it is. A map that divides
  /// becomes a `tensor.extract`, since upstream mistiles it as an indexing map.
  Value read(Value value, AffineMap map, ArrayRef<Index> symbols = {});
  /// Reads `value`, which has a dimension for each loop.
  Value read(Value value);
  /// Reads `value` at the given expressions of the loops.
  Value read(Value value, ArrayRef<AffineExpr> indices);

  Index getIndex(unsigned loop);
  SmallVector<Index> getIndices();
  /// Evaluates the results of `map` for the current iteration.
  SmallVector<Index> getIndices(AffineMap map, ArrayRef<Index> symbols = {});

  /// Builds the op, for the functions below. `init` is null if the op is
  /// element-wise, with the given `sizes`.
  static Value build(ImplicitLocOpBuilder &b, ArrayRef<Index> sizes, Value init,
                     AffineMap resultMap,
                     function_ref<Value(GenericBody &, Value)> fn);

private:
  GenericBody(ImplicitLocOpBuilder &b, unsigned numLoops);

  ImplicitLocOpBuilder &b;
  std::unique_ptr<Block> block;
  SmallVector<Value> inputs;
  SmallVector<AffineMap> maps;
  SmallVector<Value> loopIndices;
};

/// Builds a tensor of the given sizes, whose elements `fn` computes.
Value buildElementwise(ImplicitLocOpBuilder &b, ArrayRef<Index> sizes,
                       function_ref<Value(GenericBody &)> fn);

/// Updates `init` at `resultMap` with `fn`, which also gets the element so far.
/// The loops that the map leaves out are reductions.
Value buildReduction(ImplicitLocOpBuilder &b, Value init, AffineMap resultMap,
                     function_ref<Value(GenericBody &, Value)> fn);

/// Applies `fn` to the elements of `operands`: scalars, or tensors of one
/// shape.
Value mapElements(ImplicitLocOpBuilder &b, ValueRange operands,
                  function_ref<Value(ValueRange)> fn);

/// As above, for operands that broadcast to `sizes` by NumPy's rule. Only a
/// static size of 1 is stretched.
Value mapBroadcast(ImplicitLocOpBuilder &b, ValueRange operands,
                   ArrayRef<Index> sizes, function_ref<Value(ValueRange)> fn);

/// Reduces `dims` away, starting from the scalar `start`. `fn` gets an element
/// and the result so far.
Value reduceDims(ImplicitLocOpBuilder &b, Value tensor, ArrayRef<int64_t> dims,
                 Value start, function_ref<Value(Value, Value)> fn);

/// Dimension `i` of the result is dimension `order[i]` of `tensor`. The op is a
/// generic, which fuses with others, or if `isNamed` a `linalg.transpose`.
Value permuteDims(ImplicitLocOpBuilder &b, Value tensor,
                  ArrayRef<int64_t> order, bool isNamed = false);

/// The order for `permuteDims` that moves the channels from dimension 1 to the
/// end.
SmallVector<int64_t> getChannelsLastOrder(size_t rank);

/// Builds a generic with the loops and the maps of `op`, on other operands.
/// `fn` gets an element of each input, and then of `init`.
Value buildGenericLike(ImplicitLocOpBuilder &b, linalg::LinalgOp op,
                       ValueRange inputs, Value init,
                       function_ref<Value(ValueRange)> fn);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_BUILDER_GENERICS_H
