//===- Emitter.cpp - Building blocks for the converters -------------------===//

#include "Import/Onnx/Emitter.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "quant-ops/Dialect/QuantOps.h"

using namespace mlir;
using namespace mlir::quant_ops::onnx;

std::optional<Shape>
quant_ops::onnx::broadcastShapes(ArrayRef<ArrayRef<int64_t>> shapes) {
  Shape result;
  for (ArrayRef<int64_t> shape : shapes) {
    if (shape.size() > result.size())
      result.insert(result.begin(), shape.size() - result.size(), 1);
    for (auto [size, merged] :
         llvm::zip(llvm::reverse(shape), llvm::reverse(result))) {
      if (merged == 1)
        merged = size;
      else if (size != 1 && size != merged)
        return std::nullopt;
    }
  }
  return result;
}

Value Emitter::number(Type type, double value) {
  if (isa<FloatType>(type))
    return op<arith::ConstantOp>(getFloatAttr(type, value));
  return op<arith::ConstantOp>(
      getIntegerAttr(type, static_cast<int64_t>(value)));
}

Value Emitter::convert(Value scalar, ElementType from, ElementType to) {
  if (from.type == to.type)
    return scalar;
  bool fromFloat = isa<FloatType>(from.type), toFloat = isa<FloatType>(to.type);
  if (to.type.isInteger(1))
    return fromFloat ? op<arith::CmpFOp>(arith::CmpFPredicate::UNE, scalar,
                                         number(from.type, 0))
                     : op<arith::CmpIOp>(arith::CmpIPredicate::ne, scalar,
                                         number(from.type, 0));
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

Value Emitter::extreme(ElementType element, bool greatest) {
  if (isa<FloatType>(element.type))
    return number(element.type, greatest ? INFINITY : -INFINITY);
  unsigned width = element.type.getIntOrFloatBitWidth();
  APInt least = element.isUnsigned ? APInt::getMinValue(width)
                                   : APInt::getSignedMinValue(width);
  return op<arith::ConstantOp>(
      getIntegerAttr(element.type, greatest ? ~least : least));
}

Value Emitter::scalar(Tensor tensor) {
  SplatElementsAttr splat;
  if (!matchPattern(tensor, m_Constant(&splat)))
    return createOrFold<tensor::ExtractOp>(
        tensor, SmallVector<Value>(tensor.rank(), index(0)));
  auto value = splat.getSplatValue<TypedAttr>();
  Value &known = scalars[value];
  if (!known)
    known = op<arith::ConstantOp>(value);
  return known;
}

Tensor Emitter::constant(const Constant &constant) {
  Value value = op<arith::ConstantOp>(constant.data);
  if (value.getType() != constant.type)
    value = createOrFold<UnpackOp>(constant.type, value, ValueRange());
  return {value, constant.isUnsigned};
}

Tensor Emitter::integers(ArrayRef<int64_t> values) {
  return op<arith::ConstantOp>(getI64TensorAttr(values));
}

Tensor Emitter::wrap(Value scalar) {
  return createOrFold<tensor::FromElementsOp>(
      RankedTensorType::get({}, scalar.getType()), scalar);
}

Value Emitter::empty(ArrayRef<int64_t> shape, Type type) {
  return op<tensor::EmptyOp>(shape, type);
}

Value Emitter::fill(ArrayRef<int64_t> shape, Value scalar) {
  return linalg::FillOp::create(*this, scalar, empty(shape, scalar.getType()))
      .getResult(0);
}

SmallVector<Value> Emitter::indices(int64_t rank) {
  return llvm::map_to_vector(
      llvm::seq(rank), [&](int64_t axis) { return op<linalg::IndexOp>(axis); });
}

Value Emitter::generic(ValueRange inputs, Value init, ArrayRef<AffineMap> maps,
                       Body body) {
  SmallVector<utils::IteratorType> iterators;
  for (unsigned loop : llvm::seq(maps.back().getNumDims()))
    iterators.push_back(maps.back().isFunctionOfDim(loop)
                            ? utils::IteratorType::parallel
                            : utils::IteratorType::reduction);
  return linalg::GenericOp::create(
             *this, init.getType(), inputs, init, maps, iterators,
             [&](OpBuilder &, Location, ValueRange elements) {
               linalg::YieldOp::create(*this, body(elements));
             })
      .getResult(0);
}

Value Emitter::map(ArrayRef<Tensor> inputs, ArrayRef<int64_t> shape, Type type,
                   Body body) {
  SmallVector<Value> operands, constants;
  SmallVector<AffineMap> maps;
  for (Tensor input : inputs) {
    SplatElementsAttr splat;
    bool isSplat = matchPattern(input, m_Constant(&splat));
    constants.push_back(isSplat ? scalar(input) : Value());
    if (isSplat)
      continue;
    // Dimensions that stretch are dropped, so that the map is a projection.
    Shape kept;
    SmallVector<AffineExpr> loops;
    for (auto [axis, size] : llvm::enumerate(input.shape())) {
      size_t loop = shape.size() - input.rank() + axis;
      if (size != shape[loop])
        continue;
      kept.push_back(size);
      loops.push_back(getAffineDimExpr(loop));
    }
    operands.push_back(reshape(input, kept));
    maps.push_back(AffineMap::get(shape.size(), 0, loops, getContext()));
  }
  maps.push_back(getMultiDimIdentityMap(shape.size()));
  return generic(operands, empty(shape, type), maps, [&](ValueRange elements) {
    auto next = elements.begin();
    return body(llvm::map_to_vector(constants, [&](Value known) -> Value {
      return known ? known : *next++;
    }));
  });
}

Tensor Emitter::map(ArrayRef<Tensor> inputs, Body body) {
  Tensor first = inputs.front();
  return first.with(map(inputs, first.shape(), first.scalarType(), body));
}

Tensor Emitter::cast(Tensor tensor, ElementType to) {
  if (tensor.scalarType() == to.type)
    return {tensor, to.isUnsigned};
  return {
      map(tensor, tensor.shape(), to.type,
          [&](ValueRange x) { return convert(x[0], tensor.element(), to); }),
      to.isUnsigned};
}

Tensor Emitter::scale(Tensor tensor, float factor) {
  return factor == 1 ? tensor : map(tensor, [&](ValueRange x) {
    return op<arith::MulFOp>(x[0], number(tensor.scalarType(), factor));
  });
}

Value Emitter::reduce(Tensor tensor, ArrayRef<int64_t> axes, Value init,
                      Body body) {
  AffineMap all = getMultiDimIdentityMap(tensor.rank());
  AffineMap kept = all.dropResults(axes);
  return generic(tensor, fill(applyPermutationMap(kept, tensor.shape()), init),
                 {all, kept}, body);
}

Tensor Emitter::reshape(Tensor tensor, ArrayRef<int64_t> shape) {
  RankedTensorType type = tensor.type().clone(shape);
  if (type == tensor.type())
    return tensor;
  if (tensor.size() == 0)
    return tensor.with(empty(shape, tensor.scalarType()));
  if (auto groups = getReassociationIndicesForReshape(tensor.type(), type))
    return tensor.with(
        type.getRank() < tensor.rank()
            ? createOrFold<tensor::CollapseShapeOp>(type, tensor, *groups)
            : createOrFold<tensor::ExpandShapeOp>(type, tensor, *groups));
  // Only the dimensions that differ are merged, so that the others stay axes.
  Shape common;
  ArrayRef<int64_t> rest = shape;
  int64_t from = 1, to = 1;
  for (int64_t size : tensor.shape()) {
    for (from *= size; to < from; rest = rest.drop_front())
      to *= rest.front();
    if (from == to && from != 1) {
      common.push_back(from);
      from = to = 1;
    }
  }
  if (common.empty() || tensor.shape().equals(common) || shape.equals(common))
    common = {tensor.size()};
  return reshape(reshape(tensor, common), shape);
}

Tensor Emitter::broadcast(Tensor tensor, ArrayRef<int64_t> shape) {
  if (ShapedType::getNumElements(shape) == tensor.size())
    return reshape(tensor, shape);
  return tensor.with(map(tensor, shape, tensor.scalarType(),
                         [](ValueRange x) { return x[0]; }));
}

Tensor Emitter::transpose(Tensor tensor, ArrayRef<int64_t> permutation) {
  if (isIdentityPermutation(permutation))
    return tensor;
  Value init =
      empty(applyPermutation(tensor.shape(), permutation), tensor.scalarType());
  return tensor.with(
      linalg::TransposeOp::create(*this, tensor, init, permutation)
          ->getResult(0));
}

Tensor Emitter::slice(Tensor tensor, int64_t axis, int64_t start,
                      int64_t size) {
  Shape starts(tensor.rank(), 0), sizes(tensor.shape());
  starts[axis] = start;
  sizes[axis] = size;
  return slice(tensor, starts, sizes, Shape(tensor.rank(), 1));
}

Tensor Emitter::slice(Tensor tensor, ArrayRef<int64_t> starts,
                      ArrayRef<int64_t> sizes, ArrayRef<int64_t> steps) {
  if (tensor.shape() == sizes)
    return tensor;
  if (llvm::is_contained(sizes, 0))
    return tensor.with(empty(sizes, tensor.scalarType()));
  MLIRContext *context = getContext();
  return tensor.with(op<tensor::ExtractSliceOp>(
      tensor, getAsIndexOpFoldResult(context, starts),
      getAsIndexOpFoldResult(context, sizes),
      getAsIndexOpFoldResult(context, steps)));
}

Tensor Emitter::pad(Tensor tensor, ArrayRef<int64_t> low,
                    ArrayRef<int64_t> high, Value value) {
  auto isZero = [](int64_t amount) { return amount == 0; };
  if (llvm::all_of(low, isZero) && llvm::all_of(high, isZero))
    return tensor;
  // Upstream lowers a pad to an insertion, which must not be of nothing.
  if (tensor.size() == 0) {
    Shape shape(tensor.shape());
    for (auto [size, before, after] : llvm::zip_equal(shape, low, high))
      size += before + after;
    return tensor.with(fill(shape, value));
  }
  return tensor.with(op<tensor::PadOp>(
      Type(), tensor, getAsIndexOpFoldResult(getContext(), low),
      getAsIndexOpFoldResult(getContext(), high), value));
}

Tensor Emitter::select(Tensor tensor, int64_t axis,
                       ArrayRef<int64_t> positions) {
  if (llvm::equal(positions, llvm::seq(tensor.size(axis))))
    return tensor;
  Shape shape(tensor.shape());
  shape[axis] = static_cast<int64_t>(positions.size());
  if (llvm::is_contained(shape, 0))
    return tensor.with(empty(shape, tensor.scalarType()));
  Value table = integers(positions);
  AffineMap all = getMultiDimIdentityMap(tensor.rank());
  return tensor.with(generic(table, empty(shape, tensor.scalarType()),
                             {all.getSubMap(axis), all}, [&](ValueRange x) {
                               SmallVector<Value> at = indices(tensor.rank());
                               at[axis] =
                                   op<arith::IndexCastOp>(getIndexType(), x[0]);
                               return op<tensor::ExtractOp>(tensor, at);
                             }));
}
