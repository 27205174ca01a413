//===- Emitter.cpp - Loops, and vectors in memory -------------------------===//

#include "CPU/Codegen/Emitter.h"

#include "Dialect/Scalars.h"
#include "Utils/Generics.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

void Emitter::forRange(Index begin, Index end, int64_t step, LoopFn body) {
  std::optional<int64_t> first = begin.getStatic(), last = end.getStatic();
  if (first && last && *last - *first <= step) {
    if (*last > *first)
      body(begin);
    return;
  }
  SmallVector<Value> bounds = getValues(*this, {begin, end, step});
  auto loop = scf::ForOp::create(*this, bounds[0], bounds[1], bounds[2]);
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  body({*this, loop.getInductionVar()});
}

SmallVector<Value> Emitter::forCarrying(Index count, ValueRange init,
                                        CarryFn body) {
  if (count.is(0))
    return init;
  if (count.is(1))
    return body(0, init);
  SmallVector<Value> bounds = getValues(*this, {0, count, 1});
  auto loop = scf::ForOp::create(*this, bounds[0], bounds[1], bounds[2], init);
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  SmallVector<Value> next =
      body({*this, loop.getInductionVar()}, loop.getRegionIterArgs());
  if (!init.empty())
    scf::YieldOp::create(*this, next);
  return loop.getResults();
}

void Emitter::forChunks(Index count, int64_t lanes,
                        function_ref<void(Index, int64_t)> body) {
  Index done = count / lanes * lanes;
  forRange(0, done, lanes, [&](Index offset) { body(offset, lanes); });
  std::optional<int64_t> known = count.getStatic();
  if (!known)
    return forRange(done, count, 1, [&](Index offset) { body(offset, 1); });
  for (int64_t left = *known % lanes; left > 0;) {
    auto width = static_cast<int64_t>(llvm::bit_floor<uint64_t>(left));
    body(*known - left, width);
    left -= width;
  }
}

void Emitter::forShares(Index count, int64_t workers,
                        function_ref<void(Index, Index, Index)> body) {
  if (workers == 1 || count.is(1))
    return body(0, 0, count);
  SmallVector<Value> bounds = getValues(*this, {0, workers, 1});
  auto loop = scf::ParallelOp::create(*this, bounds[0], bounds[1], bounds[2]);
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  Index worker(*this, loop.getInductionVars()[0]);
  Index begin = count * worker / workers;
  body(worker, begin, count * (worker + 1) / workers);
}

void Emitter::ifBelow(Index index, Index bound, function_ref<void()> onTrue,
                      function_ref<void()> onFalse) {
  std::optional<int64_t> known = index.getStatic(), limit = bound.getStatic();
  if (known && limit) {
    if (*known >= 0 && *known < *limit)
      onTrue();
    else if (onFalse)
      onFalse();
    return;
  }
  SmallVector<Value> values = getValues(*this, {index, bound});
  Value isBelow = arith::CmpIOp::create(*this, arith::CmpIPredicate::ult,
                                        values[0], values[1]);
  auto branch = scf::IfOp::create(*this, isBelow, bool(onFalse));
  InsertionGuard guard(*this);
  setInsertionPointToStart(branch.thenBlock());
  onTrue();
  if (onFalse) {
    setInsertionPointToStart(branch.elseBlock());
    onFalse();
  }
}

//===----------------------------------------------------------------------===//
// Vectors
//===----------------------------------------------------------------------===//

Value Emitter::splat(Value scalar, int64_t lanes) {
  return createOrFold<vector::BroadcastOp>(
      VectorType::get(lanes, scalar.getType()), scalar);
}

Value Emitter::getZeros(Type element, int64_t lanes) {
  return createZero(*this, VectorType::get(lanes, element));
}

Value Emitter::resize(Value vector, Type element, bool isUnsigned) {
  auto from = cast<VectorType>(vector.getType());
  VectorType to = from.clone(element);
  if (from == to)
    return vector;
  if (from.getElementTypeBitWidth() > to.getElementTypeBitWidth())
    return arith::TruncIOp::create(*this, to, vector);
  return isUnsigned ? Value(arith::ExtUIOp::create(*this, to, vector))
                    : arith::ExtSIOp::create(*this, to, vector);
}

Value Emitter::reinterpret(Value vector, Type element) {
  auto from = cast<VectorType>(vector.getType());

  int64_t lanes = from.getNumElements() * from.getElementTypeBitWidth() /
                  element.getIntOrFloatBitWidth();
  return createOrFold<vector::BitCastOp>(VectorType::get(lanes, element),
                                         vector);
}

void Emitter::transpose(MutableArrayRef<Value> rows) {
  // Each round interleaves the first half of the rows with the second.
  auto side = static_cast<int64_t>(rows.size());
  for (int64_t round = 1; round < side; round *= 2) {
    SmallVector<Value> old(rows);
    for (int64_t i = 0; i < side; ++i) {
      auto mask = llvm::map_to_vector(llvm::seq(side), [&](int64_t lane) {
        return i % 2 * side / 2 + lane / 2 + lane % 2 * side;
      });
      rows[i] = vector::ShuffleOp::create(*this, old[i / 2],
                                          old[(i + side) / 2], mask);
    }
  }
}

Value Emitter::multiplyAdd(Value sums, Value lhs, Value rhs) {
  if (target.hasFusedMultiplyAdd)
    return math::FmaOp::create(*this, lhs, rhs, sums);
  return arith::AddFOp::create(*this, sums,
                               arith::MulFOp::create(*this, lhs, rhs));
}

//===----------------------------------------------------------------------===//
// Buffer
//===----------------------------------------------------------------------===//

Buffer::Buffer(Emitter &e, Value memref) : e(&e) {
  if (!memref)
    return;
  auto type = cast<MemRefType>(memref.getType());
  auto [staticStrides, staticOrigin] = type.getStridesAndOffset();
  sizes = getSizes(e, memref);
  memref::ExtractStridedMetadataOp metadata;
  if (ShapedType::isDynamic(staticOrigin) ||
      ShapedType::isDynamicShape(staticStrides))
    metadata = memref::ExtractStridedMetadataOp::create(e, memref);
  origin = ShapedType::isDynamic(staticOrigin) ? Index(e, metadata.getOffset())
                                               : staticOrigin;
  Index extent = origin + 1;
  for (auto [dim, stride] : llvm::enumerate(staticStrides)) {
    strides.push_back(ShapedType::isDynamic(stride)
                          ? Index(e, metadata.getStrides()[dim])
                          : stride);
    extent = extent + (sizes[dim] - 1) * strides.back();
  }
  extent = extent.max(0);
  auto flatType =
      MemRefType::get(getStaticShape(extent), type.getElementType(),
                      MemRefLayoutAttrInterface(), type.getMemorySpace());
  flat = memref::ReinterpretCastOp::create(
      e, flatType, memref, e.getIndexAttr(0), getFoldResults(e, extent),
      getFoldResults(e, Index(1)));
}

Type Buffer::getElementType() const {
  return cast<MemRefType>(flat.getType()).getElementType();
}

Index Buffer::at(ArrayRef<Index> indices) const {
  Index offset = origin;
  for (auto [index, stride] : llvm::zip(indices, strides))
    offset = offset + index * stride;
  return offset;
}

Index Buffer::at(AffineMap map, ArrayRef<Index> dims) const {
  return at(llvm::map_to_vector(map.getResults(), [&](AffineExpr expr) {
    return Index::evaluate(expr, dims);
  }));
}

Index Buffer::getStride(AffineMap map, unsigned dim) const {
  SmallVector<Index> zero(map.getNumDims()), unit = zero;
  unit[dim] = 1;
  Index stride = 0;
  for (auto [expr, step] : llvm::zip(map.getResults(), strides))
    stride = stride +
             (Index::evaluate(expr, unit) - Index::evaluate(expr, zero)) * step;
  return stride;
}

/// An element narrower than a byte has a byte in memory, but not in a vector.
bool Buffer::isContiguous(int64_t lanes, Index stride) const {
  Type element = getElementType();
  return (lanes == 1 || stride.is(1)) &&
         (element.isIndex() ||
          (element.getIntOrFloatBitWidth() >= 8 &&
           llvm::isPowerOf2_32(element.getIntOrFloatBitWidth())));
}

Value Buffer::load(Index offset, int64_t lanes, Index stride) const {
  auto type = VectorType::get(lanes, getElementType());
  if (isContiguous(lanes, stride))
    return vector::LoadOp::create(*e, type, flat, offset.get(*e));
  auto elements = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
    return loadScalar(offset + stride * lane);
  });
  return vector::FromElementsOp::create(*e, type, elements);
}

void Buffer::store(Value vector, Index offset, Index stride) const {
  int64_t lanes = cast<VectorType>(vector.getType()).getNumElements();
  if (isContiguous(lanes, stride)) {
    vector::StoreOp::create(*e, vector, flat, offset.get(*e));
    return;
  }
  for (int64_t lane = 0; lane < lanes; ++lane)
    storeScalar(vector::ExtractOp::create(*e, vector, lane),
                offset + stride * lane);
}

Value Buffer::loadScalar(Index offset) const {
  return memref::LoadOp::create(*e, flat, offset.get(*e));
}

void Buffer::storeScalar(Value scalar, Index offset) const {
  memref::StoreOp::create(*e, scalar, flat, offset.get(*e));
}

Value Buffer::gather(Value offsets) const {
  auto type = cast<VectorType>(offsets.getType());
  Value all = createInteger(*e, type.clone(e->getI1Type()), 1);
  Value unused = e->getZeros(getElementType(), type.getNumElements());
  return vector::GatherOp::create(*e, cast<VectorType>(unused.getType()), flat,
                                  getValues(*e, Index(0)), offsets, all,
                                  unused);
}

void Buffer::prefetch(Index offset, unsigned level) const {
  memref::PrefetchOp::create(*e, flat, offset.get(*e), /*isWrite=*/false,
                             /*localityHint=*/4 - level, /*isDataCache=*/true);
}
