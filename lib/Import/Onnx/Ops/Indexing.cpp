//===- Indexing.cpp - Ops whose positions are data ------------------------===//

#include "Import/Onnx/Ops/Operands.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;

/// Makes the program fail unless every index is in [-size, size).
static void checkRange(Node &n, Tensor indices, Index size) {
  LayerBuilder &b = n.b;
  ElementType wide{b.getI64Type()};
  auto isInRange = [&](Value index) {
    index = b.convert(index, indices.element(), wide);
    Value shifted = b.op<arith::AddIOp>(index, b.toNumber(size, wide.type));
    return b.op<arith::CmpIOp>(CmpIPredicate::ult, shifted,
                               b.toNumber(size * 2, wide.type));
  };
  std::string rule =
      llvm::formatv("an index is outside [-{0}, {0})", n.describeSize(size));
  n.assertAll(indices, isInRange, n.describeOrigin(indices, rule));
}

/// Counts a negative index from the end.
static Value toPosition(LayerBuilder &b, Value index, Index size) {
  index = b.op<arith::IndexCastOp>(b.getIndexType(), index);
  Value isNegative =
      b.op<arith::CmpIOp>(CmpIPredicate::slt, index, Index(0).get(b));
  return b.op<arith::SelectOp>(isNegative,
                               b.op<arith::AddIOp>(index, size.get(b)), index);
}

/// Builds a tensor of `shape` from elements of `data`. `indices` span the loops
/// from `firstLoop` on, and `locate` turns their entries into a position.
static Tensor
lookUp(LayerBuilder &b, Tensor data, ArrayRef<Value> indices,
       ArrayRef<Index> shape, int64_t firstLoop,
       function_ref<SmallVector<Value>(ArrayRef<Value> loops, ValueRange)>
           locate) {
  AffineMap map = b.getMultiDimIdentityMap(shape.size())
                      .getSliceMap(firstLoop, Tensor(indices.front()).rank());
  return data.with(b.generate(shape, [&](GenericBody &body) {
    auto entries = llvm::map_to_vector(
        indices, [&](Value part) { return body.read(part, map); });
    return b.op<tensor::ExtractOp>(
        data, locate(getValues(b, body.getIndices()), entries));
  }));
}

Tensor onnx::importGather(Node &n, Tensor data, Tensor indices, int64_t axis) {
  LayerBuilder &b = n.b;
  Sizes shape = b.sizes(data), inner = b.sizes(indices);
  Index size = shape[axis];
  shape.insert(shape.erase(shape.begin() + axis), inner.begin(), inner.end());
  if (failed(n.checkShape(shape)))
    return {};
  if (APInt only;
      indices.size() == 1 && matchPattern(indices, m_ConstantInt(&only))) {
    int64_t index = only.getSExtValue();
    if (failed(n.check(CmpIPredicate::sgt, size, index < 0 ? ~index : index,
                       "index " + Twine(index) + " is out of range for size " +
                           n.describeSize(size))))
      return {};
    return b.reshape(b.slice(data, axis, index < 0 ? size + index : index, 1),
                     shape);
  }
  checkRange(n, indices, size);
  return lookUp(
      b, data, indices, shape, axis, [&](ArrayRef<Value> loops, ValueRange x) {
        SmallVector<Value> at(loops.take_front(axis));
        at.push_back(toPosition(b, x[0], size));
        llvm::append_range(at, loops.drop_front(axis + indices.rank()));
        return at;
      });
}

static LogicalResult gather(Node &n) {
  std::optional<int64_t> axis = n.getAxis(0, n.input(0).rank());
  return axis ? n.addOutput(importGather(n, n.input(0), n.input(1), *axis))
              : failure();
}

static LogicalResult gatherElements(Node &n) {
  Tensor data = n.input(0), indices = n.input(1);
  std::optional<int64_t> axis = n.getAxis(0, data.rank());
  if (!axis || failed(n.checkRank(indices, data.rank(), data.rank())))
    return failure();
  Sizes sizes = n.b.sizes(data), shape = n.b.sizes(indices);
  for (int64_t other : llvm::seq(data.rank()))
    if (other != *axis &&
        failed(n.check(CmpIPredicate::sle, shape[other], sizes[other],
                       "the indices " + n.describeShape(shape) +
                           " reach past the data " + n.describeShape(sizes))))
      return failure();
  checkRange(n, indices, sizes[*axis]);
  return n.addOutput(lookUp(n.b, data, indices, shape, 0,
                            [&](ArrayRef<Value> loops, ValueRange x) {
                              SmallVector<Value> at(loops);
                              at[*axis] = toPosition(n.b, x[0], sizes[*axis]);
                              return at;
                            }));
}

/// Splits the tuples in the last axis of `indices` into a tensor for each of
/// the data's axes from `firstAxis` on, and checks their ranges.
static std::optional<SmallVector<Value>>
splitTuples(Node &n, Tensor data, Tensor indices, int64_t firstAxis) {
  Sizes sizes = n.b.sizes(data), shape = n.b.sizes(indices);
  std::string rule = "the indices " + n.describeShape(shape) +
                     " do not suit the data " + n.describeShape(sizes);
  if (!shape.empty() && failed(n.checkStatic(shape.pop_back_val())))
    return std::nullopt;
  if (firstAxis < 0 || indices.rank() <= firstAxis ||
      indices.shape().back() < 1 ||
      firstAxis + indices.shape().back() > data.rank()) {
    n.error() << rule;
    return std::nullopt;
  }
  if (failed(n.checkEqual(ArrayRef(sizes).take_front(firstAxis),
                          ArrayRef(shape).take_front(firstAxis), rule)))
    return std::nullopt;
  SmallVector<Value> parts;
  for (int64_t i : llvm::seq(indices.shape().back())) {
    parts.push_back(
        n.b.reshape(n.b.slice(indices, indices.rank() - 1, i, 1), shape));
    checkRange(n, parts.back(), sizes[firstAxis + i]);
  }
  return parts;
}

/// The shape of the entries that tuples for the first `axes` of `data` select.
static Sizes getSelectedShape(LayerBuilder &b, Tensor data, Tensor indices,
                              size_t axes) {
  Sizes shape = b.sizes(indices), sizes = b.sizes(data);
  shape.pop_back();
  llvm::append_range(shape, llvm::drop_begin(sizes, axes));
  return shape;
}

static LogicalResult gatherND(Node &n) {
  Tensor data = n.input(0), indices = n.input(1);
  int64_t batch = n.getInt("batch_dims", 0);
  std::optional<SmallVector<Value>> parts =
      splitTuples(n, data, indices, batch);
  if (!parts)
    return failure();
  Sizes sizes = n.b.sizes(data);
  Sizes shape = getSelectedShape(n.b, data, indices, batch + parts->size());
  if (failed(n.checkShape(shape)))
    return failure();
  return n.addOutput(lookUp(
      n.b, data, *parts, shape, 0, [&](ArrayRef<Value> loops, ValueRange x) {
        SmallVector<Value> at(loops.take_front(batch));
        for (Value index : x)
          at.push_back(toPosition(n.b, index, sizes[at.size()]));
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
  Sizes sizes = b.sizes(data);
  Sizes shape = getSelectedShape(b, data, indices, parts->size());
  if (failed(n.checkSizes(updates, "the updates", shape)))
    return failure();
  Value zero = Index(0).get(b), one = Index(1).get(b);
  SmallVector<Value> ends = getValues(b, shape);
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
                         sizes[at.size()]));
        llvm::append_range(at, loops.drop_front(indices.rank() - 1));
        return scf::ValueVector{b.op<tensor::InsertOp>(
            b.op<tensor::ExtractOp>(updates, loops), result[0], at)};
      });
  b.solver.declare(nest.results.front(), sizes);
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
