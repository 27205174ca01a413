//===- VectorBuilder.h - Building loops and vector code -------------------===//

#ifndef QUANT_OPS_LIB_CPU_VECTORIZATION_VECTORBUILDER_H
#define QUANT_OPS_LIB_CPU_VECTORIZATION_VECTORBUILDER_H

#include "Builder/Index.h"
#include "CPU/Target/Target.h"
#include "mlir/IR/BuiltinTypes.h"

namespace mlir::quant_ops::cpu {

inline int64_t getLanes(Value vector) {
  return cast<VectorType>(vector.getType()).getNumElements();
}

/// Whether a loop is unrolled as it is built, or else may be by a host's LLVM.
enum class Unroll : uint8_t { Fully, Allowed, Never };

/// A builder of loops and vector code for one target.
class VectorBuilder : public ImplicitLocOpBuilder {
public:
  VectorBuilder(Operation *before, const Target &target)
      : ImplicitLocOpBuilder(before->getLoc(), before), target(target) {}

  using LoopFn = function_ref<void(Index)>;
  using CarryFn = function_ref<SmallVector<Value>(Index, ValueRange)>;

  void forRange(Index begin, Index end, int64_t step, LoopFn body);
  void forEach(Index count, LoopFn body) { forRange(0, count, 1, body); }
  /// A loop that passes values from each iteration to the next.
  SmallVector<Value> forCarrying(Index count, ValueRange init, CarryFn body,
                                 Unroll unroll = Unroll::Allowed);

  /// Covers `count` elements with vectors of `lanes`, and then narrower ones.
  void forVectors(Index count, int64_t lanes,
                  function_ref<void(Index, int64_t)> body);

  /// Covers `count` elements with equal vectors of up to `maxLanes`, of which
  /// the last may overlap the one before it.
  void forOverlappingVectors(int64_t count, int64_t maxLanes,
                             function_ref<void(Index, int64_t)> body);

  /// Gives each of `workers` threads a consecutive share of `count` tasks.
  void
  forWorkers(Index count, Index workers,
             function_ref<void(Index worker, Index begin, Index end)> body);

  void ifTrue(Value condition, function_ref<void()> onTrue,
              function_ref<void()> onFalse = {});
  /// Runs `onTrue` if `0 <= index < bound`, and otherwise any `onFalse`.
  void ifBelow(Index index, Index bound, function_ref<void()> onTrue,
               function_ref<void()> onFalse = {});

  /// Returns what `onTrue` builds if `condition` holds, and else `otherwise`.
  Value selectLazily(Value condition, function_ref<Value()> onTrue,
                     Value otherwise);

  Value splat(Value scalar, int64_t lanes);
  Value getZeros(Type element, int64_t lanes);

  /// Returns the lanes of `vector` that `select` gives for each of `count`.
  Value shuffle(Value vector, int64_t count,
                function_ref<int64_t(int64_t)> select);
  Value slice(Value vector, int64_t first, int64_t count);
  /// Cuts `vector` to `count` lanes, or pads it with zeros.
  Value resize(Value vector, int64_t count);
  /// Joins vectors of one type, and zeros up to a power of two of them. LLVM
  /// takes vectors of other lengths apart, lane by lane.
  Value concat(ArrayRef<Value> vectors);
  /// Applies `fn` to each part of `vector` that has `lanes`, padding the last.
  Value mapParts(Value vector, int64_t lanes, function_ref<Value(Value)> fn);

  /// Saturates a vector of i32 to bytes of that signedness. The target must
  /// have the intrinsics that pack.
  Value narrow(Value vector, bool isUnsigned);
  /// Views the bits of a vector as elements of another type.
  Value reinterpret(Value vector, Type element);

  /// Transposes a square of vectors, whose side is a power of two.
  void transpose(MutableArrayRef<Value> rows);

  /// Returns `vector`, hiding from LLVM how it was computed.
  Value makeOpaque(Value vector);

  /// Builds `sums + lhs * rhs`, fused if the target can.
  Value multiplyAdd(Value sums, Value lhs, Value rhs);

  /// The lanes that element-wise code works on at a time. Four registers of
  /// i32 narrow to one of bytes, but a microcontroller has too few for that.
  int64_t getWideLanes() const {
    if (!target.hasVectors)
      return 1;
    return target.hasCaches ? 4 * target.lanes : target.lanes;
  }

  const Target &target;
};

/// A memref, addressed by the offset of an element from its base.
class Buffer {
public:
  Buffer() = default;
  /// `memref` may be null, and then the buffer is too.
  Buffer(VectorBuilder &b, Value memref);

  explicit operator bool() const { return bool(flat); }
  Type getElementType() const;

  /// The offset of an element. Missing indices at the end are 0.
  Index at(ArrayRef<Index> indices) const;
  /// The offset of the element that `map` selects. Linear maps only.
  Index at(AffineMap map, ArrayRef<Index> dims) const;
  /// The offset that the last `rank` of `indices` select in the first `rank`
  /// dimensions, of which those of size 1 are broadcast.
  Index atBroadcast(ArrayRef<Index> indices, size_t rank) const;
  /// How far the map's offset moves when one of its dimensions grows by 1.
  Index getStride(AffineMap map, unsigned dim) const;

  /// Whether a step along `outer` moves the map's offset as far as `size` steps
  /// along `inner`, which has that size. Two such loops can run as one.
  bool continues(AffineMap map, unsigned outer, unsigned inner,
                 Index size) const;

  /// Access `lanes` elements that are `stride` apart, as a vector.
  Value load(Index offset, int64_t lanes, Index stride = 1) const;
  void store(Value vector, Index offset, Index stride = 1) const;
  /// The same for any `count` of elements, which are a part of a vector: its
  /// first lanes, with zeros in the others, or those from `first` on.
  Value loadPart(Index offset, int64_t count, int64_t lanes,
                 Index stride = 1) const;
  void storePart(Value vector, int64_t first, int64_t count, Index offset,
                 Index stride = 1) const;
  Value loadScalar(Index offset) const;
  void storeScalar(Value scalar, Index offset) const;
  /// Loads the elements at a vector of offsets.
  Value gather(Value offsets) const;
  /// Prefetches an element into the cache of that level.
  void prefetch(Index offset, unsigned level) const;

  SmallVector<Index> sizes, strides;

private:
  bool isContiguous(int64_t lanes, Index stride) const;

  VectorBuilder *b = nullptr;
  Value flat;
  bool isDense = false;
  Index origin;
};

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_VECTORIZATION_VECTORBUILDER_H
