//===- Vectorize.h - From scalar bodies to vector code --------------------===//

#ifndef QUANT_OPS_LIB_CPU_VECTORIZATION_VECTORIZE_H
#define QUANT_OPS_LIB_CPU_VECTORIZATION_VECTORIZE_H

#include "CPU/Vectorization/VectorBuilder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::quant_ops::cpu {

/// Matches `OpTy(rest, constant)`, and sets `value` to `rest`.
template <typename OpTy>
bool peel(Value &value, int64_t constant) {
  auto op = value.getDefiningOp<OpTy>();
  if (!op || getConstantIntValue(op.getRhs()) != constant)
    return false;
  value = op.getLhs();
  return true;
}

/// Copies scalar ops so that they work on several lanes at once. A value stays
/// a scalar while it is the same in all lanes, or an index that grows evenly
/// across them, so that a load at such an index is one plain load. With four
/// lanes along the loop `i`:
///
///   %j = arith.addi %i, %c1   stays a scalar that grows by 1 in each lane
///   %x = memref.load %a[%j]   becomes a vector.load of 4 elements
///   %y = arith.mulf %x, %s    becomes a product of vectors, with %s broadcast
class BodyVectorizer {
public:
  BodyVectorizer(VectorBuilder &b, int64_t count) : b(b), count(count) {}

  /// Whether the ops of `body` can work on more than one lane.
  static bool canVectorize(Block &body);
  /// Whether `op` reads a table of 256 bytes at the place that a byte gives.
  static bool isLookup(Operation &op);
  /// Whether `op` makes a byte that stays one, and loses no value. The target's
  /// instructions that pack then make it, and stand in for a clamp before it.
  static bool isPacked(arith::TruncIOp op, const Target &target);

  /// Gives `scalar` a value: a vector, or a scalar for all lanes.
  void bind(Value scalar, Value value) { values.map(scalar, value); }
  /// Gives `scalar` the value `first + lane * step`.
  void bindIndex(Value scalar, Index first, int64_t step);
  /// Gives `scalar` the elements of `buffer` that are `stride` apart.
  void bindLoad(Value scalar, const Buffer &buffer, Index offset, Index stride);

  /// Copies the ops of `body` but its terminator and those that are bound.
  void run(Block &body);

  Value getVector(Value scalar);
  /// Returns a vector, or with one lane a scalar.
  Value get(Value scalar);
  /// Stores `scalar`'s value at elements that are `stride` apart.
  void store(Value scalar, const Buffer &buffer, Index offset, Index stride);

private:
  bool isUniform(Value scalar) const;
  std::optional<int64_t> getStep(Value scalar) const;
  std::optional<int64_t> getStepOfResult(Operation &op) const;
  void widenLoad(Value result, Value memref, ValueRange indices);
  Value narrow(arith::TruncIOp op);
  /// These return null unless the target has an instruction for `op`.
  Value widenFixedPoint(Operation &op);
  Value widenMultiplyHigh(arith::TruncIOp op);
  Value widenRoundingShift(arith::ShRSIOp op);
  void widen(Operation &op);

  VectorBuilder &b;
  int64_t count;
  IRMapping values;
  /// The indices that grow across the lanes, by how much.
  DenseMap<Value, int64_t> steps;
};

/// Applies `fn`, which builds scalar code, to each lane of `vector`.
Value mapLanes(VectorBuilder &b, Value vector, function_ref<Value(Value)> fn);

bool canVectorize(linalg::LinalgOp op);
/// Builds loops over vectors for an op on buffers, and leaves the op itself.
void vectorize(VectorBuilder &b, linalg::LinalgOp op, int64_t threads);

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_VECTORIZATION_VECTORIZE_H
