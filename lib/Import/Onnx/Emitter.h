//===- Emitter.h - Building blocks for the converters ---------------------===//

#ifndef QUANT_OPS_LIB_IMPORT_ONNX_EMITTER_H
#define QUANT_OPS_LIB_IMPORT_ONNX_EMITTER_H

#include "Import/Onnx/Model.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::quant_ops::onnx {

using Shape = SmallVector<int64_t>;

/// A value of the graph: a tensor of static shape, or null if it is left out.
struct Tensor : Value {
  Tensor(Value value = {}, bool isUnsigned = false)
      : Value(value), isUnsigned(isUnsigned) {}

  RankedTensorType type() const {
    return llvm::cast<RankedTensorType>(getType());
  }
  ArrayRef<int64_t> shape() const { return type().getShape(); }
  int64_t rank() const { return type().getRank(); }
  int64_t size() const { return type().getNumElements(); }
  int64_t size(int64_t axis) const { return shape()[axis]; }
  Type scalarType() const { return type().getElementType(); }
  ElementType element() const { return {scalarType(), isUnsigned}; }
  bool isFloat() const { return isa<FloatType>(scalarType()); }
  /// Another tensor of the same signedness.
  Tensor with(Value value) const { return {value, isUnsigned}; }

  bool isUnsigned;
};

/// The shape that all of `shapes` stretch to by NumPy's rule, if there is one.
std::optional<Shape> broadcastShapes(ArrayRef<ArrayRef<int64_t>> shapes);

/// Builds ops on tensors whose shapes are already known to be valid.
class Emitter : public ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;
  using Body = function_ref<Value(ValueRange)>;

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

  // Scalars.
  Value number(Type type, double value);
  Value index(int64_t value) { return op<arith::ConstantIndexOp>(value); }
  Value convert(Value scalar, ElementType from, ElementType to);
  Value maximum(ElementType element, Value lhs, Value rhs) {
    return typed<arith::MaximumFOp, arith::MaxSIOp, arith::MaxUIOp>(element,
                                                                    lhs, rhs);
  }
  Value minimum(ElementType element, Value lhs, Value rhs) {
    return typed<arith::MinimumFOp, arith::MinSIOp, arith::MinUIOp>(element,
                                                                    lhs, rhs);
  }
  /// The least or the greatest value of a type.
  Value extreme(ElementType element, bool greatest);
  /// The only element of `tensor`.
  Value scalar(Tensor tensor);

  // New tensors.
  Tensor constant(const Constant &constant);
  Tensor integers(ArrayRef<int64_t> values);
  /// The tensor of rank 0 that holds `scalar`.
  Tensor wrap(Value scalar);
  Value empty(ArrayRef<int64_t> shape, Type type);
  Value fill(ArrayRef<int64_t> shape, Value scalar);

  SmallVector<Value> indices(int64_t rank);

  // Computation. A body takes an element of each input, and then of the result.
  Value generic(ValueRange inputs, Value init, ArrayRef<AffineMap> maps,
                Body body);
  /// Applies `body` to inputs that are broadcast to `shape`.
  Value map(ArrayRef<Tensor> inputs, ArrayRef<int64_t> shape, Type type,
            Body body);
  /// The same, with the shape and the element type of the first input.
  Tensor map(ArrayRef<Tensor> inputs, Body body);
  Tensor cast(Tensor tensor, ElementType to);
  Tensor scale(Tensor tensor, float factor);
  /// Folds `axes` away with `body`, starting from `init`.
  Value reduce(Tensor tensor, ArrayRef<int64_t> axes, Value init, Body body);

  // Movement.
  Tensor reshape(Tensor tensor, ArrayRef<int64_t> shape);
  Tensor broadcast(Tensor tensor, ArrayRef<int64_t> shape);
  Tensor transpose(Tensor tensor, ArrayRef<int64_t> permutation);
  Tensor slice(Tensor tensor, int64_t axis, int64_t start, int64_t size);
  Tensor slice(Tensor tensor, ArrayRef<int64_t> starts, ArrayRef<int64_t> sizes,
               ArrayRef<int64_t> steps);
  Tensor pad(Tensor tensor, ArrayRef<int64_t> low, ArrayRef<int64_t> high,
             Value value);
  /// Takes the entries at `positions`, which are in range, along `axis`.
  Tensor select(Tensor tensor, int64_t axis, ArrayRef<int64_t> positions);

private:
  /// Equal parameters are one value, so that passes see that they are equal.
  DenseMap<Attribute, Value> scalars;
};

} // namespace mlir::quant_ops::onnx

#endif // QUANT_OPS_LIB_IMPORT_ONNX_EMITTER_H
