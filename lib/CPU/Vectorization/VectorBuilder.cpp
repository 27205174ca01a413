//===- VectorBuilder.cpp - Building loops and vector code -----------------===//

#include "CPU/Vectorization/VectorBuilder.h"

#include "Builder/Generics.h"
#include "CPU/Target/Intrinsics.h"
#include "Numerics/Scalars.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

void VectorBuilder::forRange(Index begin, Index end, int64_t step,
                             LoopFn body) {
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

SmallVector<Value> VectorBuilder::forCarrying(Index count, ValueRange init,
                                              CarryFn body, Unroll unroll) {
  if (count.is(0) || count.is(1) || unroll == Unroll::Fully) {
    SmallVector<Value> carried = init;
    for (int64_t i : llvm::seq(*count.getStatic()))
      carried = body(i, carried);
    return carried;
  }
  SmallVector<Value> bounds = getValues(*this, {0, count, 1});
  auto loop = scf::ForOp::create(*this, bounds[0], bounds[1], bounds[2], init);
  if (unroll == Unroll::Never) {
    auto never = LLVM::LoopUnrollAttr::get(
        getContext(), /*disable=*/getBoolAttr(true), {}, {}, {}, {}, {}, {});
    loop->setAttr("llvm.loop_annotation",
                  LLVM::LoopAnnotationAttr::get(getContext(), {}, {}, {}, never,
                                                {}, {}, {}, {}, {}, {}, {}, {},
                                                {}, {}, {}));
  }
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  SmallVector<Value> next =
      body({*this, loop.getInductionVar()}, loop.getRegionIterArgs());
  if (!init.empty())
    scf::YieldOp::create(*this, next);
  return loop.getResults();
}

void VectorBuilder::forVectors(Index count, int64_t lanes,
                               function_ref<void(Index, int64_t)> body) {
  Index done = count / lanes * lanes;
  forRange(0, done, lanes, [&](Index offset) { body(offset, lanes); });
  std::optional<int64_t> known = count.getStatic();
  if (!known) {
    for (int64_t width : {target.lanes, int64_t(1)}) {
      if (width >= lanes)
        continue;
      Index begin = std::exchange(done, count / width * width);
      forRange(begin, done, width, [&](Index offset) { body(offset, width); });
    }
    return;
  }
  for (int64_t left = *known % lanes; left > 0;) {
    auto width = static_cast<int64_t>(llvm::bit_floor<uint64_t>(left));
    body(*known - left, width);
    left -= width;
  }
}

void VectorBuilder::forOverlappingVectors(
    int64_t count, int64_t maxLanes, function_ref<void(Index, int64_t)> body) {
  auto lanes = static_cast<int64_t>(
      llvm::bit_floor<uint64_t>(std::min(count, maxLanes)));
  constexpr int64_t kUnrolled = 4;
  int64_t looped = count > 2 * kUnrolled * lanes
                       ? count / (kUnrolled * lanes) * (kUnrolled * lanes)
                       : 0;
  forRange(0, looped, kUnrolled * lanes, [&](Index offset) {
    for (int64_t i = 0; i < kUnrolled; ++i)
      body(offset + i * lanes, lanes);
  });
  for (int64_t offset = looped; offset < count; offset += lanes)
    body(std::min(offset, count - lanes), lanes);
}

void VectorBuilder::forWorkers(Index count, Index workers,
                               function_ref<void(Index, Index, Index)> body) {
  if (workers.is(1) || count.is(1))
    return body(0, 0, count);
  SmallVector<Value> bounds = getValues(*this, {0, workers, 1});
  auto loop = scf::ParallelOp::create(*this, bounds[0], bounds[1], bounds[2]);
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  Index worker(*this, loop.getInductionVars()[0]);
  Index begin = count * worker / workers;
  body(worker, begin, count * (worker + 1) / workers);
}

void VectorBuilder::ifBelow(Index index, Index bound,
                            function_ref<void()> onTrue,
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
  ifTrue(arith::CmpIOp::create(*this, arith::CmpIPredicate::ult, values[0],
                               values[1]),
         onTrue, onFalse);
}

void VectorBuilder::ifTrue(Value condition, function_ref<void()> onTrue,
                           function_ref<void()> onFalse) {
  auto branch = scf::IfOp::create(*this, condition, bool(onFalse));
  InsertionGuard guard(*this);
  setInsertionPointToStart(branch.thenBlock());
  onTrue();
  if (onFalse) {
    setInsertionPointToStart(branch.elseBlock());
    onFalse();
  }
}

Value VectorBuilder::selectLazily(Value condition, function_ref<Value()> onTrue,
                                  Value otherwise) {
  auto branch = scf::IfOp::create(*this, otherwise.getType(), condition,
                                  /*withElseRegion=*/true);
  InsertionGuard guard(*this);
  setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(*this, onTrue());
  setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(*this, otherwise);
  return branch.getResult(0);
}

//===----------------------------------------------------------------------===//
// Vectors
//===----------------------------------------------------------------------===//

Value VectorBuilder::splat(Value scalar, int64_t lanes) {
  return createOrFold<vector::BroadcastOp>(
      VectorType::get(lanes, scalar.getType()), scalar);
}

Value VectorBuilder::getZeros(Type element, int64_t lanes) {
  return createZero(*this, VectorType::get(lanes, element));
}

Value VectorBuilder::shuffle(Value vector, int64_t count,
                             function_ref<int64_t(int64_t)> select) {
  return createOrFold<vector::ShuffleOp>(
      vector, vector, llvm::map_to_vector(llvm::seq(count), select));
}

Value VectorBuilder::slice(Value vector, int64_t first, int64_t count) {
  return shuffle(vector, count, [&](int64_t lane) { return first + lane; });
}

Value VectorBuilder::resize(Value vector, int64_t count) {
  int64_t lanes = getLanes(vector);
  if (count <= lanes)
    return slice(vector, 0, count);
  auto mask = llvm::map_to_vector(
      llvm::seq(count), [&](int64_t lane) { return std::min(lane, lanes); });
  return vector::ShuffleOp::create(*this, vector,
                                   createZero(*this, vector.getType()), mask);
}

Value VectorBuilder::concat(ArrayRef<Value> vectors) {
  if (vectors.size() == 1)
    return vectors[0];
  size_t half = llvm::PowerOf2Ceil(vectors.size()) / 2;
  Value low = concat(vectors.take_front(half));
  Value high = concat(vectors.drop_front(half));
  auto mask = llvm::to_vector(llvm::seq(2 * getLanes(low)));
  return vector::ShuffleOp::create(*this, low, resize(high, getLanes(low)),
                                   mask);
}

Value VectorBuilder::mapParts(Value vector, int64_t lanes,
                              function_ref<Value(Value)> fn) {
  int64_t count = getLanes(vector);
  SmallVector<Value> parts;
  for (int64_t first = 0; first < count; first += lanes)
    parts.push_back(fn(
        resize(slice(vector, first, std::min(lanes, count - first)), lanes)));
  return resize(concat(parts), count);
}

Value VectorBuilder::reinterpret(Value vector, Type element) {
  auto from = cast<VectorType>(vector.getType());
  int64_t lanes = from.getNumElements() * from.getElementTypeBitWidth() /
                  element.getIntOrFloatBitWidth();
  return createOrFold<vector::BitCastOp>(VectorType::get(lanes, element),
                                         vector);
}

void VectorBuilder::transpose(MutableArrayRef<Value> rows) {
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

Value VectorBuilder::makeOpaque(Value vector) {
  Value floats = reinterpret(vector, getF32Type());
  return reinterpret(
      callIntrinsic(*this, "llvm.arithmetic.fence", floats.getType(), floats),
      getElementTypeOrSelf(vector));
}

Value VectorBuilder::narrow(Value vector, bool isUnsigned) {
  int64_t lanes = target.lanes, count = getLanes(vector);
  return mapParts(vector, 4 * lanes, [&](Value part) {
    // Registers that are only padding repeat others, which costs nothing.
    auto packHalves = [&](int64_t first) {
      int64_t second = first + lanes < count ? first + lanes : first;
      return callIntrinsic(
          *this, target.packToI16, VectorType::get(2 * lanes, getI16Type()),
          {slice(part, first, lanes), slice(part, second, lanes)});
    };
    Value low = packHalves(0);
    Value high = count > 2 * lanes ? packHalves(2 * lanes) : low;
    Value words = reinterpret(
        callIntrinsic(*this, isUnsigned ? target.packToU8 : target.packToI8,
                      VectorType::get(4 * lanes, getI8Type()), {low, high}),
        getI32Type());
    // Each 16 bytes now hold a word from each of the four registers.
    auto select = [&](int64_t word) {
      return word % (lanes / 4) * 4 + word / (lanes / 4);
    };
    return reinterpret(shuffle(words, lanes, select), getI8Type());
  });
}

Value VectorBuilder::multiplyAdd(Value sums, Value lhs, Value rhs) {
  return target.findInstruction(getF32Type())
      ->accumulate(*this, sums, lhs, rhs);
}

//===----------------------------------------------------------------------===//
// Buffer
//===----------------------------------------------------------------------===//

Buffer::Buffer(VectorBuilder &b, Value memref) : b(&b) {
  if (!memref)
    return;
  auto type = cast<MemRefType>(memref.getType());
  auto [staticStrides, staticOrigin] = type.getStridesAndOffset();
  sizes = getSizes(b, memref);
  isDense = type.getLayout().isIdentity();
  memref::ExtractStridedMetadataOp metadata;
  if (ShapedType::isDynamic(staticOrigin) ||
      ShapedType::isDynamicShape(staticStrides))
    metadata = memref::ExtractStridedMetadataOp::create(b, memref);
  origin = ShapedType::isDynamic(staticOrigin) ? Index(b, metadata.getOffset())
                                               : staticOrigin;
  Index extent = origin + 1;
  for (auto [dim, stride] : llvm::enumerate(staticStrides)) {
    strides.push_back(ShapedType::isDynamic(stride)
                          ? Index(b, metadata.getStrides()[dim])
                          : stride);
    extent = extent + (sizes[dim] - 1) * strides.back();
  }
  extent = extent.max(0);
  auto flatType =
      MemRefType::get(getStaticShape(extent), type.getElementType(),
                      MemRefLayoutAttrInterface(), type.getMemorySpace());
  flat = memref::ReinterpretCastOp::create(
      b, flatType, memref, b.getIndexAttr(0), getFoldResults(b, extent),
      getFoldResults(b, Index(1)));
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

Index Buffer::atBroadcast(ArrayRef<Index> indices, size_t rank) const {
  SmallVector<Index> own(indices.take_back(rank));
  for (auto [index, size] : llvm::zip(own, sizes))
    if (size.is(1))
      index = 0;
  return at(own);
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

bool Buffer::continues(AffineMap map, unsigned outer, unsigned inner,
                       Index size) const {
  if (!map.isFunctionOfDim(outer) && !map.isFunctionOfDim(inner))
    return true;
  std::optional<int64_t> near = getStride(map, inner).getStatic();
  if (near && size.getStatic())
    return getStride(map, outer).is(*near * *size.getStatic());
  // Without numbers to compare, the dimensions must be neighbours.
  if (!isDense || !map.isProjectedPermutation(/*allowZeroInResults=*/true))
    return false;
  auto first = map.getResultPosition(b->getAffineDimExpr(outer));
  auto last = map.getResultPosition(b->getAffineDimExpr(inner));
  return first && last && *first < *last &&
         llvm::all_of(
             llvm::seq(*first + 1, *last),
             [&](unsigned dim) { return sizes[dim].is(1); });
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
    return vector::LoadOp::create(*b, type, flat, offset.get(*b));
  // Elements that are close together are loaded with those between them.
  constexpr int64_t kMaxShuffledStride = 4;
  if (int64_t step = stride.getStatic().value_or(0);
      step > 1 && step <= kMaxShuffledStride && lanes >= b->target.lanes &&
      b->target.hasCaches && isContiguous(lanes, 1)) {
    // The last load stops at the last element, so it starts early.
    int64_t last = (lanes - 1) * (step - 1);
    auto parts = llvm::map_to_vector(llvm::seq(step), [&](int64_t i) {
      return load(offset + std::min(i * lanes, last), lanes);
    });
    return b->shuffle(b->concat(parts), lanes, [&](int64_t lane) {
      return lane * step + (lane * step < (step - 1) * lanes ? 0 : step - 1);
    });
  }
  auto elements = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
    return loadScalar(offset + stride * lane);
  });
  return vector::FromElementsOp::create(*b, type, elements);
}

void Buffer::store(Value vector, Index offset, Index stride) const {
  int64_t lanes = cast<VectorType>(vector.getType()).getNumElements();
  if (isContiguous(lanes, stride)) {
    vector::StoreOp::create(*b, vector, flat, offset.get(*b));
    return;
  }
  for (int64_t lane = 0; lane < lanes; ++lane)
    storeScalar(vector::ExtractOp::create(*b, vector, lane),
                offset + stride * lane);
}

Value Buffer::loadPart(Index offset, int64_t count, int64_t lanes,
                       Index stride) const {
  auto head = static_cast<int64_t>(llvm::bit_floor<uint64_t>(count));
  Value part = load(offset, head, stride);
  if (head < count)
    part = b->concat(
        {part, loadPart(offset + stride * head, count - head, head, stride)});
  return b->resize(part, lanes);
}

void Buffer::storePart(Value vector, int64_t first, int64_t count, Index offset,
                       Index stride) const {
  for (int64_t done = 0; done < count;) {
    auto lanes = static_cast<int64_t>(llvm::bit_floor<uint64_t>(count - done));
    store(b->slice(vector, first + done, lanes), offset + stride * done,
          stride);
    done += lanes;
  }
}

Value Buffer::loadScalar(Index offset) const {
  return memref::LoadOp::create(*b, flat, offset.get(*b));
}

void Buffer::storeScalar(Value scalar, Index offset) const {
  memref::StoreOp::create(*b, scalar, flat, offset.get(*b));
}

Value Buffer::gather(Value offsets) const {
  auto type = cast<VectorType>(offsets.getType());
  Value all = createInteger(*b, type.clone(b->getI1Type()), 1);
  Value unused = b->getZeros(getElementType(), type.getNumElements());
  return vector::GatherOp::create(*b, cast<VectorType>(unused.getType()), flat,
                                  getValues(*b, Index(0)), offsets, all,
                                  unused);
}

void Buffer::prefetch(Index offset, unsigned level) const {
  memref::PrefetchOp::create(*b, flat, offset.get(*b), /*isWrite=*/false,
                             /*localityHint=*/4 - level, /*isDataCache=*/true);
}
