//===- Index.cpp - Arithmetic on sizes and indices ------------------------===//

#include "Builder/Index.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::quant_ops;

Index::Index(ImplicitLocOpBuilder &builder, OpFoldResult value)
    : value(dyn_cast<Value>(value)), builder(&builder) {
  if (auto attr = dyn_cast<Attribute>(value))
    constant = cast<IntegerAttr>(attr).getInt();
}

Index quant_ops::getSize(ImplicitLocOpBuilder &b, Value shaped, unsigned dim) {
  auto type = cast<ShapedType>(shaped.getType());
  if (!type.isDynamicDim(dim))
    return type.getDimSize(dim);
  if (isa<MemRefType>(type))
    return {b, b.createOrFold<memref::DimOp>(shaped, dim)};
  return {b, b.createOrFold<tensor::DimOp>(shaped, dim)};
}

SmallVector<Index> quant_ops::getSizes(ImplicitLocOpBuilder &b, Value shaped) {
  return llvm::map_to_vector(
      llvm::seq<unsigned>(cast<ShapedType>(shaped.getType()).getRank()),
      [&](unsigned dim) { return getSize(b, shaped, dim); });
}

SmallVector<Index> quant_ops::getIndices(ImplicitLocOpBuilder &b,
                                         ArrayRef<OpFoldResult> values) {
  return llvm::map_to_vector(
      values, [&](OpFoldResult value) { return Index(b, value); });
}

Index Index::evaluate(AffineExpr expr, ArrayRef<Index> dims,
                      ArrayRef<Index> symbols) {
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return dims[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return symbols[symbol.getPosition()];
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue();
  auto binary = cast<AffineBinaryOpExpr>(expr);
  Index lhs = evaluate(binary.getLHS(), dims, symbols);
  Index rhs = evaluate(binary.getRHS(), dims, symbols);
  bool isUnsigned = isa<AffineDimExpr>(binary.getLHS());
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return lhs + rhs;
  case AffineExprKind::Mul:
    return lhs * rhs;
  case AffineExprKind::Mod:
    return isUnsigned ? lhs % rhs : lhs - lhs.floorDiv(rhs) * rhs;
  case AffineExprKind::FloorDiv:
    return isUnsigned ? lhs / rhs : lhs.floorDiv(rhs);
  default:
    return isUnsigned ? lhs.ceilDiv(rhs) : (lhs + (rhs - 1)).floorDiv(rhs);
  }
}

Value Index::get(ImplicitLocOpBuilder &b) const {
  return value ? value : arith::ConstantIndexOp::create(b, constant);
}

OpFoldResult Index::getFoldResult(Builder &b) const {
  return value ? OpFoldResult(value) : b.getIndexAttr(constant);
}

template <typename OpTy>
Index Index::build(Index other) const {
  ImplicitLocOpBuilder &b = value ? *builder : *other.builder;
  Value lhs = get(b);
  return {b, b.createOrFold<OpTy>(lhs, other.get(b))};
}

Index Index::operator+(Index other) const {
  if (!value && !other.value)
    return constant + other.constant;
  if (is(0) || other.is(0))
    return is(0) ? other : *this;
  return build<arith::AddIOp>(other);
}

Index Index::operator-(Index other) const {
  if (!value && !other.value)
    return constant - other.constant;
  return other.is(0) ? *this : build<arith::SubIOp>(other);
}

Index Index::operator*(Index other) const {
  if (!value && !other.value)
    return constant * other.constant;
  if (is(0) || other.is(0))
    return 0;
  if (is(1) || other.is(1))
    return is(1) ? other : *this;
  return build<arith::MulIOp>(other);
}

// A static divisor is 0 only in a loop over an empty tensor, which never runs.

Index Index::operator/(Index other) const {
  if (is(0) || other.is(0))
    return 0;
  if (!value && !other.value)
    return constant / other.constant;
  return other.is(1) ? *this : build<arith::DivUIOp>(other);
}

Index Index::operator%(Index other) const {
  if (is(0) || other.is(0) || other.is(1))
    return 0;
  if (!value && !other.value)
    return constant % other.constant;
  return build<arith::RemUIOp>(other);
}

Index Index::floorDiv(Index other) const {
  if (other.is(0))
    return 0;
  if (!value && !other.value)
    return llvm::divideFloorSigned(constant, other.constant);
  return other.is(1) ? *this : build<arith::FloorDivSIOp>(other);
}

Index Index::min(Index other) const {
  if (!value && !other.value)
    return std::min(constant, other.constant);
  return build<arith::MinSIOp>(other);
}

Index Index::max(Index other) const {
  if (!value && !other.value)
    return std::max(constant, other.constant);
  return build<arith::MaxSIOp>(other);
}

SmallVector<Index> quant_ops::getIndices(ImplicitLocOpBuilder &b,
                                         ArrayRef<int64_t> statics,
                                         ValueRange dynamics) {
  return getIndices(b, getMixedValues(statics, dynamics, b));
}

SmallVector<int64_t> quant_ops::getStaticShape(ArrayRef<Index> sizes) {
  return llvm::map_to_vector(sizes, [](Index size) {
    return size.getStatic().value_or(ShapedType::kDynamic);
  });
}

SmallVector<Value> quant_ops::getValues(ImplicitLocOpBuilder &b,
                                        ArrayRef<Index> indices) {
  return llvm::map_to_vector(indices, [&](Index i) { return i.get(b); });
}

SmallVector<OpFoldResult> quant_ops::getFoldResults(Builder &b,
                                                    ArrayRef<Index> indices) {
  return llvm::map_to_vector(indices,
                             [&](Index i) { return i.getFoldResult(b); });
}

Index quant_ops::getProduct(ArrayRef<Index> sizes) {
  Index product = 1;
  for (Index size : sizes)
    product = product * size;
  return product;
}

Index quant_ops::linearize(ArrayRef<Index> indices, ArrayRef<Index> sizes) {
  Index position = 0;
  for (auto [index, size] : llvm::zip_equal(indices, sizes))
    position = position * size + index;
  return position;
}

SmallVector<Index> quant_ops::delinearize(Index position,
                                          ArrayRef<Index> sizes) {
  SmallVector<Index> indices(sizes.size());
  auto isUnit = [](Index size) { return size.is(1); };
  for (size_t dim = sizes.size(); dim--;) {
    if (llvm::all_of(sizes.take_front(dim), isUnit)) {
      indices[dim] = isUnit(sizes[dim]) ? 0 : position;
      break;
    }
    indices[dim] = position % sizes[dim];
    position = position / sizes[dim];
  }
  return indices;
}
