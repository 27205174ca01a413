//===- Generics.h - Building linalg generics and tensor views -------------===//

#ifndef QUANT_OPS_LIB_UTILS_GENERICS_H
#define QUANT_OPS_LIB_UTILS_GENERICS_H

#include "Utils/Index.h"

namespace mlir::quant_ops {

/// Whether `map` neither divides nor uses symbols.
bool isLinear(AffineMap map);

/// Whether the linalg op that owns `init` is sure to write each element of it.
/// The others keep their values, even if the body never reads them.
bool writesEveryElement(OpOperand &init);

/// The body of a `linalg.generic` under construction. Tensors become operands
/// of the op as the body reads them.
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

  /// Builds the op. `fn` gets the body and returns the value to yield; `init`
  /// is null if the op is element-wise, with the given `sizes`.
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

/// Builds `tensor.extract`. A scalar or null `value` is returned as it is.
Value extractElement(ImplicitLocOpBuilder &b, Value value,
                     ArrayRef<Index> indices);

Value createEmpty(ImplicitLocOpBuilder &b, ArrayRef<Index> sizes, Type element);
Value createFilled(ImplicitLocOpBuilder &b, ArrayRef<Index> sizes, Value fill);
Value createZero(ImplicitLocOpBuilder &b, Type type);

/// Pads with `fill`, or with zero if that is null.
Value padTensor(ImplicitLocOpBuilder &b, Value tensor, ArrayRef<Index> low,
                ArrayRef<Index> high, Value fill = {});
/// Pads the end of one dimension up to a multiple of `multiple`.
Value padToMultiple(ImplicitLocOpBuilder &b, Value tensor, unsigned dim,
                    int64_t multiple, Value fill = {});

/// Splits a dimension in two, of which the outer or the inner size is given.
Value splitOuter(ImplicitLocOpBuilder &b, Value tensor, unsigned dim,
                 int64_t outer);
Value splitInner(ImplicitLocOpBuilder &b, Value tensor, unsigned dim,
                 int64_t inner);
/// Merges `count` dimensions, starting at `dim`.
Value mergeDims(ImplicitLocOpBuilder &b, Value tensor, unsigned dim,
                unsigned count = 2);

/// Dimension `i` of the result is dimension `order[i]` of `tensor`.
Value permuteDims(ImplicitLocOpBuilder &b, Value tensor,
                  ArrayRef<int64_t> order);

/// Casts a tensor to `type` if it differs, in which sizes are static.
Value castTensor(ImplicitLocOpBuilder &b, Value value, Type type);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_UTILS_GENERICS_H
