//===- LayerBuilder.h - Building on the tensors of a model ----------------===//

#ifndef QUANT_OPS_LIB_IMPORT_COMMON_LAYERBUILDER_H
#define QUANT_OPS_LIB_IMPORT_COMMON_LAYERBUILDER_H

#include "Builder/Generics.h"
#include "Import/Common/SizeSolver.h"
#include "Import/Common/Tensor.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::quant_ops::importer {

/// Adds to the functions of lib/Builder what an importer needs: results keep
/// their signedness, equal constants and equal sizes are one value, and a size
/// that can be static is. The caller has checked the shapes.
class LayerBuilder : public ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;
  using ScalarFn = function_ref<Value(ValueRange)>;

  /// Builds an op, and returns its one result.
  template <typename Op, typename... Arguments>
  Value op(Arguments &&...arguments) {
    return Op::create(*this, getLoc(), std::forward<Arguments>(arguments)...);
  }
  /// Builds the one of three binary ops that suits `element`.
  template <typename FloatOp, typename SignedOp, typename UnsignedOp = SignedOp>
  Value typed(ElementType element, Value lhs, Value rhs) {
    return isa<FloatType>(element.type) ? op<FloatOp>(lhs, rhs)
           : element.isUnsigned         ? op<UnsignedOp>(lhs, rhs)
                                        : op<SignedOp>(lhs, rhs);
  }
  Value isEqual(Value lhs, Value rhs);
  Value convert(Value scalar, ElementType from, ElementType to);
  /// The only element of `tensor`.
  Value scalar(Tensor tensor);
  Value scalar(TypedAttr constant);
  /// The tensor of rank 0 that holds `scalar`.
  Tensor wrap(Value scalar);
  /// Builds a tensor from elements that follow from sizes, as a shape does.
  Tensor fromSizes(ArrayRef<int64_t> shape, ArrayRef<Value> elements);
  bool isFromSizes(Tensor tensor) const { return ofSizes.contains(tensor); }

  /// The sizes of a builtin or quantized tensor.
  Sizes sizes(Value shaped) { return solver.getSizes(shaped); }
  Index size(Value shaped, int64_t axis) { return sizes(shaped)[axis]; }
  /// Casts `tensor` to a type with all the static sizes that are known by now.
  Tensor refine(Tensor tensor);

  // These also work in the body of a generic.

  Value compare(arith::CmpIPredicate predicate, Index lhs, Index rhs);
  Index select(Value condition, Index ifTrue, Index ifFalse);
  Index toIndex(Value integer) {
    return {*this, op<arith::IndexCastOp>(getIndexType(), integer)};
  }
  /// Converts `index` to an integer or a float.
  Value toNumber(Index index, Type type);

  Tensor constant(const TensorLiteral &literal);
  template <typename Elements>
  Tensor constant(ArrayRef<int64_t> shape, Type type,
                  const Elements &elements) {
    return createConstant(*this, shape, type, elements);
  }

  /// The same for numbers of any `type` that holds these integers.
  Tensor integers(ArrayRef<int64_t> shape, Type type, ArrayRef<int64_t> values);

  /// Applies `fn` to inputs that are broadcast to `shape`.
  Value map(ArrayRef<Tensor> inputs, ArrayRef<Index> shape, ScalarFn fn);
  /// The same, with the shape and the signedness of the first input.
  Tensor map(ArrayRef<Tensor> inputs, ScalarFn fn) {
    return inputs[0].with(map(inputs, sizes(inputs[0]), fn));
  }
  /// The same, for one scalar op.
  template <typename Op>
  Tensor map(ArrayRef<Tensor> inputs) {
    return map(inputs, [&](ValueRange x) { return op<Op>(x); });
  }
  Tensor cast(Tensor tensor, ElementType to);
  Tensor scale(Tensor tensor, float factor);

  Tensor fill(ArrayRef<Index> shape, Value element) {
    return createFilled(*this, solver.simplify(shape), element);
  }
  Tensor generate(ArrayRef<Index> shape,
                  function_ref<Value(GenericBody &)> fn) {
    return buildElementwise(*this, solver.simplify(shape), fn);
  }

  Tensor reshape(Tensor tensor, ArrayRef<Index> shape);
  /// The sizes of each group of dimensions that `reshape` would merge and then
  /// split, before and after. It needs each pair to be equal.
  SmallVector<std::pair<Index, Index>> matchDimensions(ArrayRef<Index> from,
                                                       ArrayRef<Index> to);
  Tensor flatten(Tensor tensor) {
    return reshape(tensor, getProduct(sizes(tensor)));
  }
  Tensor transpose(Tensor tensor, ArrayRef<int64_t> order) {
    return tensor.with(
        permuteDims(*this, refine(tensor), order, /*isNamed=*/true));
  }
  Tensor pad(Tensor tensor, ArrayRef<Index> low, ArrayRef<Index> high,
             Value fill);
  Tensor broadcast(Tensor tensor, ArrayRef<Index> shape);
  Tensor concat(ArrayRef<Tensor> parts, int64_t axis);
  Tensor slice(Tensor tensor, int64_t axis, Index start, Index size);
  /// Writes `part` into `whole`, from `offsets` on.
  Tensor insert(Tensor part, Tensor whole, ArrayRef<Index> offsets);
  /// Takes the entries at `positions`, which are in range, along `axis`.
  Tensor take(Tensor tensor, int64_t axis, ArrayRef<int64_t> positions);
  /// The same, for `count` positions that `locate` computes from their numbers.
  Tensor take(Tensor tensor, int64_t axis, Index count,
              function_ref<Index(Index)> locate);

  /// Moves the builder into `block` for a while. The constants and the facts
  /// about sizes that it finds there do not hold outside.
  class Nested {
  public:
    Nested(LayerBuilder &b, Block *block)
        : b(b), guard(b), scalars(b.scalars), state(b.solver.state) {
      b.setInsertionPointToEnd(block);
    }
    ~Nested() {
      b.scalars = std::move(scalars);
      b.solver.state = std::move(state);
    }

  private:
    LayerBuilder &b;
    InsertionGuard guard;
    DenseMap<Attribute, Value> scalars;
    SizeSolver::State state;
  };

  using LoopFn = function_ref<SmallVector<Tensor>(Index, ArrayRef<Tensor>)>;
  /// Builds a loop that updates tensors `count` times, and keeps their shapes.
  SmallVector<Tensor> repeat(Index count, ArrayRef<Tensor> initial, LoopFn fn);

  SizeSolver solver{*this};

private:
  /// The passes compare parameters by their SSA values.
  DenseMap<Attribute, Value> scalars;
  DenseSet<Value> ofSizes;
};

} // namespace mlir::quant_ops::importer

#endif // QUANT_OPS_LIB_IMPORT_COMMON_LAYERBUILDER_H
