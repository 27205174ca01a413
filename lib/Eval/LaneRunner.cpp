//===- LaneRunner.cpp - Running scalar ops in a loop nest -----------------===//

#include "Eval/Interpreter.h"

#include "Builder/Generics.h"
#include "Dialect/Constants.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <numeric>

using namespace mlir;
using namespace mlir::quant_ops;

/// Each op runs on this many iterations at a time, which spreads the cost of
/// dispatching it.
static constexpr int64_t kLanes = 128;

bool quant_ops::isScalarOp(Operation &op) {
  auto isNumber = [](Type type) { return type.isIntOrIndexOrFloat(); };
  return op.getNumResults() == 1 && !op.getNumRegions() &&
         isNumber(op.getResult(0).getType()) &&
         (isa<tensor::ExtractOp>(op) ||
          llvm::all_of(op.getOperandTypes(), isNumber));
}

bool quant_ops::runsOnLanes(linalg::LinalgOp op) {
  return llvm::all_of(op.getIndexingMapsArray(), isLinear) &&
         llvm::all_of(op.getBlock()->without_terminator(),
                      [](Operation &inner) {
                        return isa<arith::ConstantOp, linalg::IndexOp,
                                   tensor::ExtractOp>(inner) ||
                               getLaneFn(&inner);
                      });
}

namespace {
/// Walks a loop nest. One loop advances `kLanes` iterations at a time, and each
/// scalar value has a lane for each of them.
class LaneRunner {
public:
  LaneRunner(ArrayRef<int64_t> loopSizes, const HostValues &values)
      : values(values), sizes(loopSizes), position(sizes.size() + 1) {
    sizes.push_back(1);
  }

  /// Makes `scalar` the element of `tensor` that `map` selects.
  void addInput(Value scalar, const HostTensor &tensor, AffineMap map);
  /// Stores `yielded` to `result` at `map`, in each iteration.
  std::optional<HostTensor> run(llvm::iterator_range<Block::iterator> ops,
                                Value yielded, const HostTensor &result,
                                AffineMap map);

private:
  struct Access {
    HostTensor tensor;
    AffineMap map;
    int64_t *lanes;
    /// If the map is linear, these give the offset without evaluating it.
    bool isLinear = false;
    int64_t origin = 0;
    SmallVector<int64_t> strides = {};
  };
  using Step = std::function<bool(int64_t count)>;

  Access makeAccess(const HostTensor &tensor, AffineMap map, int64_t *lanes);
  int64_t getOffset(const Access &access) const;
  int64_t *addLanes(Value value);
  int64_t *getLanes(Value value);
  Step compile(Operation *op);
  Step compileExtract(tensor::ExtractOp extract);
  void chooseLaneLoop(const Access &output);
  bool advance();

  const HostValues &values;
  DenseMap<Value, std::vector<int64_t>> registers;
  SmallVector<Access> inputs;
  /// These end in an extra loop of size 1, for when no other can take lanes.
  SmallVector<int64_t> sizes, position;
  unsigned laneLoop = 0;
};
} // namespace

int64_t LaneRunner::getOffset(const Access &access) const {
  if (access.isLinear)
    return std::inner_product(position.begin(), position.end(),
                              access.strides.begin(), access.origin);
  int64_t offset = 0;
  for (auto [expr, size] :
       llvm::zip(access.map.getResults(), access.tensor.shape))
    offset = offset * size + evaluate(expr, position);
  return offset;
}

LaneRunner::Access LaneRunner::makeAccess(const HostTensor &tensor,
                                          AffineMap map, int64_t *lanes) {
  Access access{tensor, map, lanes};
  access.origin = getOffset(access);
  for (int64_t &index : position) {
    index = 1;
    access.strides.push_back(getOffset(access) - access.origin);
    index = 0;
  }
  access.isLinear = isLinear(map);
  return access;
}

int64_t *LaneRunner::addLanes(Value value) {
  return registers.try_emplace(value, kLanes).first->second.data();
}

void LaneRunner::addInput(Value scalar, const HostTensor &tensor,
                          AffineMap map) {
  if (tensor.isSplat())
    tensor.load(0, 0, addLanes(scalar), kLanes);
  else
    inputs.push_back(makeAccess(tensor, map, addLanes(scalar)));
}

/// A value that has no lanes yet comes from outside the loops.
int64_t *LaneRunner::getLanes(Value value) {
  if (!registers.contains(value)) {
    const HostTensor &tensor = values.at(value);
    addInput(value, tensor,
             AffineMap::getMinorIdentityMap(
                 sizes.size() - 1, tensor.shape.size(), value.getContext()));
  }
  return registers[value].data();
}

LaneRunner::Step LaneRunner::compileExtract(tensor::ExtractOp extract) {
  auto indices = llvm::map_to_vector(extract.getIndices(),
                                     [&](Value i) { return getLanes(i); });
  return [indices, tensor = values.at(extract.getTensor()),
          results = addLanes(extract)](int64_t count) {
    for (int64_t lane = 0; lane < count; ++lane) {
      int64_t offset = 0;
      for (size_t dim = 0; dim < indices.size(); ++dim) {
        if (indices[dim][lane] < 0 || indices[dim][lane] >= tensor.shape[dim])
          return false;
        offset = offset * tensor.shape[dim] + indices[dim][lane];
      }
      tensor.load(offset, 0, results + lane, 1);
    }
    return true;
  };
}

LaneRunner::Step LaneRunner::compile(Operation *op) {
  if (auto extract = dyn_cast<tensor::ExtractOp>(op))
    return compileExtract(extract);
  auto operands = llvm::map_to_vector(op->getOperands(),
                                      [&](Value v) { return getLanes(v); });
  int64_t *results = addLanes(op->getResult(0));
  if (auto index = dyn_cast<linalg::IndexOp>(op))
    return [this, results, loop = index.getDim()](int64_t count) {
      for (int64_t lane = 0; lane < count; ++lane)
        results[lane] = position[loop] + (loop == laneLoop ? lane : 0);
      return true;
    };
  if (std::optional<HostTensor> constant =
          HostTensor::ofConstant(op->getResult(0))) {
    constant->load(0, 0, results, kLanes);
    return [](int64_t) { return true; };
  }
  if (LaneFn fn = getLaneFn(op))
    return [=](int64_t count) { return fn(operands.data(), results, count); };
  return [=](int64_t count) {
    for (int64_t lane = 0; lane < count; ++lane) {
      SmallVector<Attribute> numbers;
      for (auto [type, lanes] : llvm::zip(op->getOperandTypes(), operands))
        numbers.push_back(fromLane(getElementTypeOrSelf(type), lanes[lane]));
      TypedAttr result = foldScalar(op, numbers);
      if (!result)
        return false;
      results[lane] = toLane(result);
    }
    return true;
  };
}

/// Prefers a long loop, and of those one with short strides. The loop must be
/// an index of the output, so that each element is still updated in order.
void LaneRunner::chooseLaneLoop(const Access &output) {
  auto getMerit = [&](unsigned loop) -> std::pair<int64_t, int64_t> {
    int64_t distance = 0;
    for (const Access &access :
         llvm::concat<const Access>(inputs, ArrayRef(output))) {
      if (!access.isLinear && access.map.isFunctionOfDim(loop))
        return {0, 0};
      distance += std::abs(access.strides[loop]);
    }
    return {std::min<int64_t>(sizes[loop], 16), -distance};
  };
  laneLoop = sizes.size() - 1;
  for (AffineExpr index : output.map.getResults())
    if (auto loop = dyn_cast<AffineDimExpr>(index))
      if (getMerit(loop.getPosition()) > getMerit(laneLoop))
        laneLoop = loop.getPosition();
}

/// Moves to the next iterations, or returns false after the last.
bool LaneRunner::advance() {
  for (size_t loop = sizes.size(); loop--; position[loop] = 0)
    if ((position[loop] += loop == laneLoop ? kLanes : 1) < sizes[loop])
      return true;
  return false;
}

std::optional<HostTensor>
LaneRunner::run(llvm::iterator_range<Block::iterator> ops, Value yielded,
                const HostTensor &result, AffineMap map) {
  SmallVector<Step> steps;
  for (Operation &op : ops)
    if (!op.use_empty() || op.getResult(0) == yielded)
      steps.push_back(compile(&op));
  Access output = makeAccess(result, map, getLanes(yielded));
  chooseLaneLoop(output);
  for (bool more = !llvm::is_contained(sizes, 0); more; more = advance()) {
    int64_t count = std::min(kLanes, sizes[laneLoop] - position[laneLoop]);
    for (const Access &input : inputs)
      input.tensor.load(getOffset(input), input.strides[laneLoop], input.lanes,
                        count);
    if (!llvm::all_of(steps, [&](const Step &step) { return step(count); }))
      return std::nullopt;
    result.store(getOffset(output), output.strides[laneLoop], output.lanes,
                 count);
  }
  return result;
}

std::optional<HostTensor> quant_ops::runLinalgOp(linalg::LinalgOp op,
                                                 const HostValues &values) {
  OpOperand *init = op.getDpsInitOperand(0);
  HostTensor result =
      values.lookup_or(init->get(), HostTensor(init->get().getType())).clone();
  LaneRunner runner(op.getStaticLoopRanges(), values);
  for (OpOperand &operand : op->getOpOperands())
    if (op.payloadUsesValueFromOperand(&operand))
      runner.addInput(op.getMatchingBlockArgument(&operand),
                      &operand == init ? result : values.at(operand.get()),
                      op.getMatchingIndexingMap(&operand));
  return runner.run(op.getBlock()->without_terminator(),
                    op.getBlock()->getTerminator()->getOperand(0), result,
                    op.getMatchingIndexingMap(init));
}

std::optional<HostTensor>
quant_ops::runElementwise(llvm::iterator_range<Block::iterator> ops,
                          Value result, Type type, const HostValues &values) {
  HostTensor tensor = HostTensor(type).clone();
  return LaneRunner(tensor.shape, values)
      .run(ops, result, tensor,
           AffineMap::getMultiDimIdentityMap(tensor.shape.size(),
                                             type.getContext()));
}
