//===- LayerBuilder.h - Building on the tensors of a model ----------------===//

#ifndef QUANT_OPS_LIB_IMPORT_COMMON_LAYERBUILDER_H
#define QUANT_OPS_LIB_IMPORT_COMMON_LAYERBUILDER_H

#include "Builder/Generics.h"
#include "Import/Common/Tensor.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::quant_ops::importer {

/// Adds to the functions of lib/Builder what an importer needs: results keep
/// their signedness, and equal constants are one value. The caller has checked
/// the shapes.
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
  /// The tensor of rank 0 that holds `scalar`.
  Tensor wrap(Value scalar);

  Tensor constant(const TensorLiteral &literal);
  template <typename Elements>
  Tensor constant(ArrayRef<int64_t> shape, Type type,
                  const Elements &elements) {
    return createConstant(*this, shape, type, elements);
  }

  /// Applies `fn` to inputs that are broadcast to `shape`.
  Value map(ArrayRef<Tensor> inputs, ArrayRef<int64_t> shape, ScalarFn fn);
  /// The same, with the shape and the signedness of the first input.
  Tensor map(ArrayRef<Tensor> inputs, ScalarFn fn) {
    return inputs[0].with(map(inputs, inputs[0].shape(), fn));
  }
  /// The same, for one scalar op.
  template <typename Op>
  Tensor map(ArrayRef<Tensor> inputs) {
    return map(inputs, [&](ValueRange x) { return op<Op>(x); });
  }
  Tensor cast(Tensor tensor, ElementType to);
  Tensor scale(Tensor tensor, float factor);

  Tensor reshape(Tensor tensor, ArrayRef<int64_t> shape) {
    return tensor.with(reshapeTensor(*this, tensor, toIndices(shape)));
  }
  Tensor transpose(Tensor tensor, ArrayRef<int64_t> order) {
    return tensor.with(permuteDims(*this, tensor, order, /*isNamed=*/true));
  }
  Tensor pad(Tensor tensor, ArrayRef<int64_t> low, ArrayRef<int64_t> high,
             Value fill) {
    return tensor.with(
        padTensor(*this, tensor, toIndices(low), toIndices(high), fill));
  }
  Tensor broadcast(Tensor tensor, ArrayRef<int64_t> shape);
  Tensor slice(Tensor tensor, int64_t axis, int64_t start, int64_t size);
  /// Takes the entries at `positions`, which are in range, along `axis`.
  Tensor take(Tensor tensor, int64_t axis, ArrayRef<int64_t> positions);

private:
  /// The passes compare parameters by their SSA values.
  DenseMap<Attribute, Value> scalars;
};

} // namespace mlir::quant_ops::importer

#endif // QUANT_OPS_LIB_IMPORT_COMMON_LAYERBUILDER_H
