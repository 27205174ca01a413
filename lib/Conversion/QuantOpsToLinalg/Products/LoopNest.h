//===- LoopNest.h - Several generics over one set of loops ----------------===//
//
// A product takes more than one generic: the sums of its products, of its
// weights and of its inputs, and the code that combines them. All of them range
// over some of the product's loops. So each tensor is described once, by the
// loops that index it, and each generic works out its indexing maps from that:
//
//   unsigned m = nest.addLoop(rows), k = nest.addLoop(depth);
//   View x = nest.getView(input, {m, k});
//   View totals = nest.sum({m, k}, {m}, f32,
//                          [&](NestBody &body) { return body.read(x); });
//
// After `nest.narrow(k, 64, 32)`, the same call sums a slice of `input`.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_PRODUCTS_LOOPNEST_H
#define QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_PRODUCTS_LOOPNEST_H

#include "Builder/Generics.h"

namespace mlir::quant_ops {

/// A list of loops, by their numbers in a nest.
using Loops = SmallVector<unsigned>;

inline Loops join(ArrayRef<unsigned> first, ArrayRef<unsigned> second) {
  return llvm::to_vector_of<unsigned>(
      llvm::concat<const unsigned>(first, second));
}
/// The members of `loops` that are in `others`, or that are not.
Loops intersect(ArrayRef<unsigned> loops, ArrayRef<unsigned> others);
Loops subtract(ArrayRef<unsigned> loops, ArrayRef<unsigned> others);

/// A tensor as the loops of a nest read it. It may also be a scalar, or null.
struct View {
  explicit operator bool() const { return bool(tensor); }
  /// The loops that the indices depend on, in the order in which they appear.
  Loops getLoops() const;

  Value tensor;
  /// An expression of the loops for each dimension.
  SmallVector<AffineExpr> indices = {};
  /// Whether the elements are read by `tensor.extract`.
  bool isGathered = false;
  /// Whether the tensor covers just the part that a narrowed nest visits.
  bool isSliced = false;
};

class NestBody;

/// Numbered loops with their sizes. A nest builds generics over any of them.
class LoopNest {
public:
  explicit LoopNest(ImplicitLocOpBuilder &b) : b(b) {}

  unsigned addLoop(Index size);
  Index getSize(unsigned loop) const { return ranges[loop].size; }
  SmallVector<Index> getSizes(ArrayRef<unsigned> loops) const;
  /// Returns `value` as a constant or a symbol.
  AffineExpr getExpr(Index value);
  /// Records that only iterations with `0 <= index < size` read real elements.
  void addBound(AffineExpr index, Index size) {
    bounds.push_back({index, size});
  }
  bool hasBounds() const { return !bounds.empty(); }

  /// Makes `loop` count runs of `size` iterations, and returns a new loop
  /// within a run. The `views` are reshaped to match, and padded with zeros.
  unsigned split(unsigned loop, int64_t size, ArrayRef<View *> views);
  /// Visits only `size` iterations of `loop`.
  void narrow(unsigned loop, Index offset, Index size);
  /// Visits only one iteration of `loop`, which then is in no generic.
  void fix(unsigned loop, Index index);
  /// The members of `loops` that are not fixed.
  Loops getFree(ArrayRef<unsigned> loops) const;

  /// Returns `tensor`, which has a dimension for each of `loops`, as a view.
  View getView(Value tensor, ArrayRef<unsigned> loops) const;
  /// The part of `view` that this nest visits.
  View slice(const View &view) const;
  /// Transposes `view`, whose indices are loops, to have them in this `order`.
  /// A constant is transposed now, unless that would unpack or decode it.
  View transpose(const View &view, ArrayRef<unsigned> order) const;

  /// Builds a tensor with a dimension for each of `loops`.
  View compute(ArrayRef<unsigned> loops,
               function_ref<Value(NestBody &)> fn) const;
  /// Builds a generic over `loops` that sums what `fn` gives, of `type`, into a
  /// tensor with a dimension for each of `kept`.
  View sum(ArrayRef<unsigned> loops, ArrayRef<unsigned> kept, Type type,
           function_ref<Value(NestBody &)> fn) const;
  /// As `sum`, but adds to `totals` in place of zeros.
  View accumulate(ArrayRef<unsigned> loops, View totals,
                  function_ref<Value(NestBody &)> fn) const;

  ImplicitLocOpBuilder &b;

private:
  friend class NestBody;
  bool isNarrowed() const;

  struct Range {
    Index size, offset = 0;
    bool isNarrowed = false, isFixed = false;
  };
  SmallVector<Range, 8> ranges;
  SmallVector<Index> symbols;
  SmallVector<std::pair<AffineExpr, Index>> bounds;
};

/// The body of a generic over some of the loops of a nest.
class NestBody {
public:
  Value read(const View &view);
  Index evaluate(AffineExpr expr);
  /// Returns `value`, or zero where the iteration breaks a bound of the nest.
  /// Only the bounds on one of `bounded` count.
  Value zeroOutOfBounds(Value value, ArrayRef<unsigned> bounded);

private:
  friend class LoopNest;
  NestBody(const LoopNest &nest, ArrayRef<unsigned> loops);
  AffineMap getMap(ArrayRef<AffineExpr> indices) const;
  /// Runs `fn` with the builder before the generic.
  View buildOutside(function_ref<View()> fn);
  /// Gives each loop that no operand has as a dimension one that does.
  void coverLoops();

  const LoopNest &nest;
  Loops loops, covered;
  GenericBody *body = nullptr;
  OpBuilder::InsertPoint outside;
  OpBuilder::Listener *listener;
};

/// Adds two integers or two floats.
Value createSum(ImplicitLocOpBuilder &b, Value lhs, Value rhs);

/// Passes `init` through `step` for each index below `count`. That takes an
/// `scf.for` with `unroll` steps in its body, unless there are few.
Value buildLoop(ImplicitLocOpBuilder &b, Index count, int64_t unroll,
                Value init, function_ref<Value(Index, Value)> step);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_PRODUCTS_LOOPNEST_H
