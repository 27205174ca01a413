//===- LayerBuilder.cpp - Building on the tensors of a model --------------===//

#include "Import/Common/LayerBuilder.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/Matchers.h"
#include "quant-ops/Dialect/QuantOps.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::importer;

Value LayerBuilder::isEqual(Value lhs, Value rhs) {
  if (isa<FloatType>(lhs.getType()))
    return op<arith::CmpFOp>(arith::CmpFPredicate::OEQ, lhs, rhs);
  return op<arith::CmpIOp>(arith::CmpIPredicate::eq, lhs, rhs);
}

Value LayerBuilder::convert(Value scalar, ElementType from, ElementType to) {
  if (from.type == to.type)
    return scalar;
  bool fromFloat = isa<FloatType>(from.type), toFloat = isa<FloatType>(to.type);
  if (to.type.isInteger(1))
    return fromFloat ? op<arith::CmpFOp>(arith::CmpFPredicate::UNE, scalar,
                                         createZero(*this, from.type))
                     : op<arith::CmpIOp>(arith::CmpIPredicate::ne, scalar,
                                         createZero(*this, from.type));
  // A processor converts its narrow types by way of 32 bits.
  if (fromFloat && !from.type.isF32() && !to.type.isF32() &&
      (toFloat || !from.type.isF64())) {
    ElementType single{getF32Type()};
    return convert(convert(scalar, from, single), single, to);
  }
  if (fromFloat && !toFloat && to.type.getIntOrFloatBitWidth() < 32)
    return op<arith::TruncIOp>(to.type,
                               op<arith::FPToSIOp>(getI32Type(), scalar));
  return convertScalarToDtype(*this, getLoc(), scalar, to.type,
                              fromFloat ? to.isUnsigned : from.isUnsigned);
}

Value LayerBuilder::scalar(Tensor tensor) {
  SplatElementsAttr splat;
  if (!matchPattern(tensor, m_Constant(&splat)))
    return createOrFold<tensor::ExtractOp>(
        tensor, SmallVector<Value>(tensor.rank(), Index(0).get(*this)));
  auto value = splat.getSplatValue<TypedAttr>();
  Value &known = scalars[value];
  if (!known)
    known = op<arith::ConstantOp>(value);
  return known;
}

Tensor LayerBuilder::constant(const TensorLiteral &literal) {
  Value value = op<arith::ConstantOp>(literal.data);
  if (value.getType() != literal.type)
    value = createOrFold<UnpackOp>(literal.type, value, ValueRange());
  return {value, literal.isUnsigned};
}

Tensor LayerBuilder::wrap(Value scalar) {
  return createOrFold<tensor::FromElementsOp>(
      RankedTensorType::get({}, scalar.getType()), scalar);
}

Value LayerBuilder::map(ArrayRef<Tensor> inputs, ArrayRef<int64_t> shape,
                        ScalarFn fn) {
  auto operands = llvm::map_to_vector(inputs, [&](Tensor input) -> Value {
    SplatElementsAttr splat;
    return matchPattern(input, m_Constant(&splat)) ? scalar(input) : input;
  });
  return mapBroadcast(*this, operands, toIndices(shape), fn);
}

Tensor LayerBuilder::cast(Tensor tensor, ElementType to) {
  if (tensor.scalarType() != to.type)
    tensor = map(tensor, [&](ValueRange x) {
      return convert(x[0], tensor.element(), to);
    });
  return {tensor, to.isUnsigned};
}

Tensor LayerBuilder::scale(Tensor tensor, float factor) {
  return factor == 1 ? tensor : map(tensor, [&](ValueRange x) {
    return op<arith::MulFOp>(x[0], createFloat(*this, x[0].getType(), factor));
  });
}

Tensor LayerBuilder::broadcast(Tensor tensor, ArrayRef<int64_t> shape) {
  if (ShapedType::getNumElements(shape) == tensor.size())
    return reshape(tensor, shape);
  return tensor.with(map(tensor, shape, [](ValueRange x) { return x[0]; }));
}

Tensor LayerBuilder::slice(Tensor tensor, int64_t axis, int64_t start,
                           int64_t size) {
  SmallVector<Index> offsets(tensor.rank()), strides(tensor.rank(), 1);
  SmallVector<Index> sizes = getSizes(*this, tensor);
  offsets[axis] = start;
  sizes[axis] = size;
  return tensor.with(sliceTensor(*this, tensor, offsets, sizes, strides));
}

Tensor LayerBuilder::take(Tensor tensor, int64_t axis,
                          ArrayRef<int64_t> positions) {
  if (llvm::equal(positions, llvm::seq(tensor.size(axis))))
    return tensor;
  SmallVector<Index> sizes = getSizes(*this, tensor);
  sizes[axis] = llvm::size(positions);
  if (getProduct(sizes).is(0))
    return tensor.with(createEmpty(*this, sizes, tensor.scalarType()));
  Value table = op<arith::ConstantOp>(getI64TensorAttr(positions));
  return tensor.with(buildElementwise(*this, sizes, [&](GenericBody &body) {
    SmallVector<Index> at = body.getIndices();
    Value position = body.read(table, getAffineDimExpr(axis));
    at[axis] = {*this, op<arith::IndexCastOp>(getIndexType(), position)};
    return extractElement(*this, tensor, at);
  }));
}
