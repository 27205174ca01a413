//===- LayerBuilder.cpp - Building on the tensors of a model --------------===//

#include "Import/Common/LayerBuilder.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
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
  return scalar(splat.getSplatValue<TypedAttr>());
}

Value LayerBuilder::scalar(TypedAttr constant) {
  Value &known = scalars[constant];
  if (!known)
    known = op<arith::ConstantOp>(constant);
  return known;
}

Tensor LayerBuilder::constant(const TensorLiteral &literal) {
  Value value = op<arith::ConstantOp>(literal.data);
  if (value.getType() != literal.type)
    value = createOrFold<UnpackOp>(literal.type, value, ValueRange());
  return {value, literal.isUnsigned};
}

Tensor LayerBuilder::integers(ArrayRef<int64_t> shape, Type type,
                              ArrayRef<int64_t> values) {
  return constant(
      shape, type, llvm::map_to_vector(values, [&](int64_t value) -> Attribute {
        if (isa<FloatType>(type))
          return getFloatAttr(type, static_cast<double>(value));
        return getIntegerAttr(
            type, APInt(64, value).sextOrTrunc(type.getIntOrFloatBitWidth()));
      }));
}

Tensor LayerBuilder::wrap(Value scalar) {
  return createOrFold<tensor::FromElementsOp>(
      RankedTensorType::get({}, scalar.getType()), scalar);
}

Tensor LayerBuilder::fromSizes(ArrayRef<int64_t> shape,
                               ArrayRef<Value> elements) {
  Value tensor = createOrFold<tensor::FromElementsOp>(
      RankedTensorType::get(shape, elements.front().getType()), elements);
  if (!matchPattern(tensor, m_Constant()))
    ofSizes.insert(tensor);
  return tensor;
}

Tensor LayerBuilder::refine(Tensor tensor) {
  if (!tensor || tensor.isStatic())
    return tensor;
  Shape shape = getStaticShape(sizes(tensor));
  for (auto [size, declared] : llvm::zip_equal(shape, tensor.shape()))
    size = ShapedType::isStatic(declared) ? declared : size;
  return tensor.with(castTensor(*this, tensor, tensor.type().clone(shape)));
}

Value LayerBuilder::compare(arith::CmpIPredicate predicate, Index lhs,
                            Index rhs) {
  Value left = lhs.get(*this);
  return createOrFold<arith::CmpIOp>(predicate, left, rhs.get(*this));
}

Index LayerBuilder::select(Value condition, Index ifTrue, Index ifFalse) {
  if (matchPattern(condition, m_Constant()))
    return matchPattern(condition, m_One()) ? ifTrue : ifFalse;
  Value first = ifTrue.get(*this);
  return {*this, op<arith::SelectOp>(condition, first, ifFalse.get(*this))};
}

Value LayerBuilder::toNumber(Index index, Type type) {
  if (std::optional<int64_t> constant = index.getStatic())
    return createNumber(*this, type, static_cast<double>(*constant));
  return convert(op<arith::IndexCastOp>(getI64Type(), index.get(*this)),
                 {getI64Type()}, {type});
}

Value LayerBuilder::map(ArrayRef<Tensor> inputs, ArrayRef<Index> shape,
                        ScalarFn fn) {
  auto operands = llvm::map_to_vector(inputs, [&](Tensor input) -> Value {
    SplatElementsAttr splat;
    if (matchPattern(input, m_Constant(&splat)))
      return scalar(input);
    return refine(input);
  });
  return mapBroadcast(*this, operands, solver.simplify(shape), fn);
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

Tensor LayerBuilder::pad(Tensor tensor, ArrayRef<Index> low,
                         ArrayRef<Index> high, Value fill) {
  Sizes before = solver.simplify(low), after = solver.simplify(high);
  return tensor.with(padTensor(*this, refine(tensor), before, after, fill));
}

Tensor LayerBuilder::broadcast(Tensor tensor, ArrayRef<Index> shape) {
  if (solver.isEqual(getProduct(shape), getProduct(sizes(tensor))))
    return reshape(tensor, shape);
  return tensor.with(map(tensor, shape, [](ValueRange x) { return x[0]; }));
}

Tensor LayerBuilder::concat(ArrayRef<Tensor> parts, int64_t axis) {
  Tensor first = parts.front();
  Sizes joined = sizes(first);
  joined[axis] = 0;
  SmallVector<Value> filled;
  for (Tensor part : parts) {
    part = refine(part);
    joined[axis] = joined[axis] + size(part, axis);
    if (!llvm::is_contained(part.shape(), 0))
      filled.push_back(part);
  }
  if (filled.empty())
    return first.with(
        createEmpty(*this, solver.simplify(joined), first.scalarType()));
  return first.with(filled.size() == 1 ? filled.front()
                                       : op<tensor::ConcatOp>(axis, filled));
}

Tensor LayerBuilder::slice(Tensor tensor, int64_t axis, Index start,
                           Index size) {
  tensor = refine(tensor);
  Sizes offsets(tensor.rank()), strides(tensor.rank(), 1);
  Sizes shape = sizes(tensor);
  if (solver.isEqual(size, shape[axis]))
    return tensor;
  offsets[axis] = solver.simplify(start);
  shape[axis] = solver.simplify(size);
  return tensor.with(sliceTensor(*this, tensor, offsets, shape, strides));
}

Tensor LayerBuilder::insert(Tensor part, Tensor whole,
                            ArrayRef<Index> offsets) {
  part = refine(part);
  SmallVector<OpFoldResult> shape = getFoldResults(*this, sizes(part));
  SmallVector<OpFoldResult> strides(part.rank(), getIndexAttr(1));
  return whole.with(op<tensor::InsertSliceOp>(
      part, whole, getFoldResults(*this, offsets), shape, strides));
}

Tensor LayerBuilder::take(Tensor tensor, int64_t axis,
                          ArrayRef<int64_t> positions) {
  Sizes shape = sizes(tensor);
  if (std::optional<int64_t> size = shape[axis].getStatic();
      size && llvm::equal(positions, llvm::seq(*size)))
    return tensor;
  shape[axis] = llvm::size(positions);
  if (getProduct(shape).is(0))
    return tensor.with(createEmpty(*this, shape, tensor.scalarType()));
  Value table = op<arith::ConstantOp>(getI64TensorAttr(positions));
  return tensor.with(generate(shape, [&](GenericBody &body) {
    Sizes at = body.getIndices();
    at[axis] = toIndex(body.read(table, getAffineDimExpr(axis)));
    return extractElement(*this, tensor, at);
  }));
}

Tensor LayerBuilder::take(Tensor tensor, int64_t axis, Index count,
                          function_ref<Index(Index)> locate) {
  Sizes shape = sizes(tensor);
  shape[axis] = count;
  return tensor.with(generate(shape, [&](GenericBody &body) {
    Sizes at = body.getIndices();
    at[axis] = locate(at[axis]);
    return extractElement(*this, tensor, at);
  }));
}

SmallVector<Tensor> LayerBuilder::repeat(Index count, ArrayRef<Tensor> initial,
                                         LoopFn fn) {
  count = solver.simplify(count);
  if (count.is(1))
    return fn(0, initial);
  SmallVector<Value> bounds = getValues(*this, {0, count, 1});
  // With a function for the body, the op does not add a terminator of its own.
  auto loop =
      scf::ForOp::create(*this, bounds[0], bounds[1], bounds[2],
                         llvm::to_vector_of<Value>(initial),
                         [](OpBuilder &, Location, Value, ValueRange) {});
  auto shapeLikeInitial = [&](ValueRange values) {
    SmallVector<Tensor> tensors;
    for (auto [value, like] : llvm::zip_equal(values, initial)) {
      solver.declare(value, sizes(like));
      tensors.push_back(like.with(value));
    }
    return tensors;
  };
  {
    Nested nested(*this, loop.getBody());
    SmallVector<Tensor> updated =
        fn({*this, loop.getInductionVar()},
           shapeLikeInitial(loop.getRegionIterArgs()));
    SmallVector<Value> yielded;
    for (auto [value, like] : llvm::zip_equal(updated, initial))
      yielded.push_back(castTensor(*this, value, like.type()));
    scf::YieldOp::create(*this, yielded);
  }
  return shapeLikeInitial(loop.getResults());
}
