//===- Indexing.cpp - Ops whose positions are data ------------------------===//

#include "Import/Onnx/Node.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;

using arith::CmpIPredicate;

/// Makes the program fail unless every index is in [-size, size).
static void checkRange(Node &n, Tensor indices, int64_t size) {
  LayerBuilder &b = n.b;
  ElementType wide{b.getI64Type()};
  auto isInRange = [&](Value index) {
    index = b.convert(index, indices.element(), wide);
    Value shifted =
        b.op<arith::AddIOp>(index, createInteger(b, wide.type, size));
    return b.op<arith::CmpIOp>(CmpIPredicate::ult, shifted,
                               createInteger(b, wide.type, 2 * size));
  };
  n.assertAll(indices, isInRange,
              llvm::formatv("an index is outside [-{0}, {0})", size));
}

/// Counts a negative index from the end.
static Value toPosition(LayerBuilder &b, Value index, int64_t size) {
  index = b.op<arith::IndexCastOp>(b.getIndexType(), index);
  Value isNegative =
      b.op<arith::CmpIOp>(CmpIPredicate::slt, index, Index(0).get(b));
  return b.op<arith::SelectOp>(
      isNegative, b.op<arith::AddIOp>(index, Index(size).get(b)), index);
}

/// Builds a tensor of `shape` from elements of `data`. `indices` span the loops
/// from `firstLoop` on, and `locate` turns their entries into a position.
static Tensor
lookUp(LayerBuilder &b, Tensor data, ArrayRef<Value> indices,
       ArrayRef<int64_t> shape, int64_t firstLoop,
       function_ref<SmallVector<Value>(ArrayRef<Value> loops, ValueRange)>
           locate) {
  AffineMap map = b.getMultiDimIdentityMap(shape.size())
                      .getSliceMap(firstLoop, Tensor(indices.front()).rank());
  return data.with(
      buildElementwise(b, toIndices(shape), [&](GenericBody &body) {
        auto entries = llvm::map_to_vector(
            indices, [&](Value part) { return body.read(part, map); });
        return b.op<tensor::ExtractOp>(
            data, locate(getValues(b, body.getIndices()), entries));
      }));
}

static LogicalResult gather(Node &n) {
  LayerBuilder &b = n.b;
  Tensor data = n.input(0), indices = n.input(1);
  std::optional<int64_t> axis = n.getAxis(0, data.rank());
  if (!axis)
    return failure();
  int64_t size = data.size(*axis);
  Shape shape(data.shape());
  shape.insert(shape.erase(shape.begin() + *axis), indices.shape().begin(),
               indices.shape().end());
  if (failed(n.checkShape(shape)))
    return failure();
  if (APInt only;
      indices.size() == 1 && matchPattern(indices, m_ConstantInt(&only))) {
    int64_t index = only.getSExtValue();
    if (index < -size || index >= size)
      return n.error() << "index " << index << " is out of range for size "
                       << size;
    return n.addOutput(
        b.reshape(b.slice(data, *axis, (index + size) % size, 1), shape));
  }
  checkRange(n, indices, size);
  return n.addOutput(lookUp(
      b, data, indices, shape, *axis, [&](ArrayRef<Value> loops, ValueRange x) {
        SmallVector<Value> at(loops.take_front(*axis));
        at.push_back(toPosition(b, x[0], size));
        llvm::append_range(at, loops.drop_front(*axis + indices.rank()));
        return at;
      }));
}

static LogicalResult gatherElements(Node &n) {
  Tensor data = n.input(0), indices = n.input(1);
  std::optional<int64_t> axis = n.getAxis(0, data.rank());
  if (!axis || failed(n.checkRank(indices, data.rank(), data.rank())))
    return failure();
  for (int64_t other : llvm::seq(data.rank()))
    if (other != *axis && indices.size(other) > data.size(other))
      return n.error() << "the indices " << describe(indices.shape())
                       << " reach past the data " << describe(data.shape());
  checkRange(n, indices, data.size(*axis));
  return n.addOutput(lookUp(n.b, data, indices, indices.shape(), 0,
                            [&](ArrayRef<Value> loops, ValueRange x) {
                              SmallVector<Value> at(loops);
                              at[*axis] =
                                  toPosition(n.b, x[0], data.size(*axis));
                              return at;
                            }));
}

/// Splits the tuples in the last axis of `indices` into a tensor for each of
/// the data's axes from `firstAxis` on, and checks their ranges.
static std::optional<SmallVector<Value>>
splitTuples(Node &n, Tensor data, Tensor indices, int64_t firstAxis) {
  if (firstAxis < 0 || indices.rank() <= firstAxis ||
      indices.shape().back() < 1 ||
      firstAxis + indices.shape().back() > data.rank() ||
      data.shape().take_front(firstAxis) !=
          indices.shape().take_front(firstAxis)) {
    n.error() << "the indices " << describe(indices.shape())
              << " do not suit the data " << describe(data.shape());
    return std::nullopt;
  }
  SmallVector<Value> parts;
  for (int64_t i : llvm::seq(indices.shape().back())) {
    parts.push_back(n.b.reshape(n.b.slice(indices, indices.rank() - 1, i, 1),
                                indices.shape().drop_back()));
    checkRange(n, parts.back(), data.size(firstAxis + i));
  }
  return parts;
}

static LogicalResult gatherND(Node &n) {
  Tensor data = n.input(0), indices = n.input(1);
  int64_t batch = n.getInt("batch_dims", 0);
  std::optional<SmallVector<Value>> parts =
      splitTuples(n, data, indices, batch);
  if (!parts)
    return failure();
  Shape shape(indices.shape().drop_back());
  llvm::append_range(shape, data.shape().drop_front(batch + parts->size()));
  if (failed(n.checkShape(shape)))
    return failure();
  return n.addOutput(lookUp(
      n.b, data, *parts, shape, 0, [&](ArrayRef<Value> loops, ValueRange x) {
        SmallVector<Value> at(loops.take_front(batch));
        for (Value index : x)
          at.push_back(toPosition(n.b, index, data.shape()[at.size()]));
        llvm::append_range(at, loops.drop_front(indices.rank() - 1));
        return at;
      }));
}

static LogicalResult scatterND(Node &n) {
  LayerBuilder &b = n.b;
  Tensor data = n.input(0), indices = n.input(1), updates = n.input(2);
  std::optional<SmallVector<Value>> parts = splitTuples(n, data, indices, 0);
  if (!parts || !n.getChoice("reduction", {"none"}))
    return failure();
  Shape shape(indices.shape().drop_back());
  llvm::append_range(shape, data.shape().drop_front(parts->size()));
  if (updates.shape() != ArrayRef(shape))
    return n.error() << "the updates must have shape " << describe(shape)
                     << ", not " << describe(updates.shape());
  Value zero = Index(0).get(b), one = Index(1).get(b);
  SmallVector<Value> ends = getValues(b, toIndices(shape));
  scf::LoopNest nest = scf::buildLoopNest(
      b, b.getLoc(), SmallVector<Value>(shape.size(), zero), ends,
      SmallVector<Value>(shape.size(), one), data,
      [&](OpBuilder &, Location, ValueRange loops, ValueRange result) {
        SmallVector<Value> at;
        for (Value part : *parts)
          at.push_back(
              toPosition(b,
                         b.op<tensor::ExtractOp>(
                             part, loops.take_front(indices.rank() - 1)),
                         data.shape()[at.size()]));
        llvm::append_range(at, loops.drop_front(indices.rank() - 1));
        return scf::ValueVector{b.op<tensor::InsertOp>(
            b.op<tensor::ExtractOp>(updates, loops), result[0], at)};
      });
  return n.addOutput(data.with(nest.results.front()));
}

ArrayRef<OpImporter> onnx::getIndexingOps() {
  static const OpImporter ops[] = {
      {"Gather", "AI", gather},
      {"GatherElements", "AI", gatherElements},
      {"GatherND", "AI", gatherND},
      {"ScatterND", "TIT", scatterND},
  };
  return ops;
}
