//===- Interpreter.cpp - Running generics at compile time -----------------===//

#include "CPU/Tensor/Interpreter.h"

#include "CPU/Tensor/ScalarOps.h"
#include "Dialect/Constants.h"
#include "Utils/Generics.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <numeric>

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// Each op runs on this many iterations at a time, which spreads the cost of
/// dispatching it.
static constexpr int64_t kLanes = 128;

int64_t cpu::getElementBytes(Type type) {
  return (getScalarWidth(getElementTypeOrSelf(type)) + 7) / 8;
}

int64_t cpu::getTotalBytes(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  return (shaped ? shaped.getNumElements() : 1) * getElementBytes(type);
}

/// Calls `fn` with a value of the integer type that is `bytes` wide.
template <typename Fn>
static void withIntegerOfSize(int64_t bytes, Fn fn) {
  if (bytes == 1)
    return fn(int8_t());
  if (bytes == 2)
    return fn(int16_t());
  return bytes == 4 ? fn(int32_t()) : fn(int64_t());
}

static void loadLanes(const HostTensor &tensor, int64_t offset, int64_t stride,
                      int64_t *lanes, int64_t count) {
  unsigned width = getScalarWidth(tensor.elementType);
  if (tensor.isSplat()) {
    std::fill_n(lanes, count, llvm::SignExtend64(tensor.splatBits, width));
    return;
  }
  withIntegerOfSize((width + 7) / 8, [&](auto element) {
    const char *from = tensor.data + offset * sizeof(element);
    for (int64_t i = 0; i < count; ++i, from += stride * sizeof(element)) {
      std::memcpy(&element, from, sizeof(element));
      lanes[i] = llvm::SignExtend64(element, width);
    }
  });
}

static void storeLanes(const HostTensor &tensor, int64_t offset, int64_t stride,
                       const int64_t *lanes, int64_t count) {
  unsigned width = getScalarWidth(tensor.elementType);
  uint64_t mask = llvm::maskTrailingOnes<uint64_t>(width);
  withIntegerOfSize((width + 7) / 8, [&](auto element) {
    char *to = tensor.storage.get() + offset * sizeof(element);
    for (int64_t i = 0; i < count; ++i, to += stride * sizeof(element)) {
      element = static_cast<decltype(element)>(lanes[i] & mask);
      std::memcpy(to, &element, sizeof(element));
    }
  });
}

HostTensor HostTensor::getSplat(Type type, uint64_t bits) {
  auto shaped = dyn_cast<ShapedType>(type);
  return {shaped ? shaped.getShape() : ArrayRef<int64_t>(),
          getElementTypeOrSelf(type), nullptr, bits, nullptr};
}

HostTensor HostTensor::allocate(Type type) {
  HostTensor tensor = getSplat(type, 0);
  tensor.storage.reset(new char[getTotalBytes(type)]());
  tensor.data = tensor.storage.get();
  return tensor;
}

uint64_t HostTensor::getBits(int64_t index) const {
  int64_t bits = 0;
  loadLanes(*this, index, 0, &bits, 1);
  return bits;
}

HostTensor HostTensor::copy() const {
  auto type = RankedTensorType::get(shape, elementType);
  HostTensor result = allocate(type);
  int64_t bytes = getElementBytes(type);
  if (!isSplat())
    std::memcpy(result.storage.get(), data, getTotalBytes(type));
  else if (splatBits)
    for (int64_t i = 0, count = type.getNumElements(); i < count; ++i)
      std::memcpy(result.storage.get() + i * bytes, &splatBits, bytes);
  return result;
}

bool cpu::canInterpret(linalg::GenericOp op) {
  return op.getNumResults() == 1 &&
         llvm::all_of(op.getIndexingMapsArray(), isLinear) &&
         llvm::all_of(op.getBody()->without_terminator(), [](Operation &inner) {
           if (auto constant = dyn_cast<arith::ConstantOp>(inner))
             return isa<IntegerAttr, FloatAttr>(constant.getValue()) &&
                    getScalarWidth(constant.getType()) <= 64;
           return isa<linalg::IndexOp, tensor::ExtractOp>(inner) ||
                  getLaneFn(&inner);
         });
}

namespace {
class Interpreter {
public:
  Interpreter(linalg::GenericOp op, function_ref<HostTensor(Value)> lookup);
  std::optional<HostTensor> run();

private:
  /// An operand, whose offset is linear in the loops.
  struct Access {
    HostTensor tensor;
    int64_t origin;
    SmallVector<int64_t> strides;
    /// Null if the body does not read it.
    int64_t *lanes;
  };
  using Step = std::function<bool(int64_t count)>;

  int64_t *getLanes(Value value);
  Step compile(Operation *inner);
  Step compileExtract(tensor::ExtractOp extract);
  void chooseLaneLoop();
  bool runLanes(int64_t count);

  linalg::GenericOp op;
  function_ref<HostTensor(Value)> lookup;
  DenseMap<Value, std::vector<int64_t>> registers;
  SmallVector<Access> accesses;
  SmallVector<Step> steps;
  int64_t *yielded;
  /// With one more loop, of size 1, so that there is always a parallel one.
  SmallVector<int64_t> sizes, position;
  unsigned laneLoop;
};
} // namespace

Interpreter::Interpreter(linalg::GenericOp op,
                         function_ref<HostTensor(Value)> lookup)
    : op(op), lookup(lookup), sizes(op.getStaticLoopRanges()) {
  sizes.push_back(1);
  position.resize(sizes.size());
  for (OpOperand &operand : op->getOpOperands()) {
    Value argument = op.getMatchingBlockArgument(&operand);
    HostTensor tensor = lookup(operand.get());
    SmallVector<int64_t> layout = computeStrides(tensor.shape);
    AffineMap map = op.getMatchingIndexingMap(&operand);
    auto getOffset = [&] {
      int64_t offset = 0;
      for (auto [expr, stride] : llvm::zip(map.getResults(), layout))
        offset += evaluate(expr, position) * stride;
      return offset;
    };
    Access access{op.isDpsInit(&operand) ? tensor.copy() : tensor,
                  getOffset(),
                  {},
                  argument.use_empty() ? nullptr : getLanes(argument)};
    for (int64_t &index : position) {
      index = 1;
      access.strides.push_back(getOffset() - access.origin);
      index = 0;
    }
    accesses.push_back(std::move(access));
  }
  for (Operation &inner : op.getBody()->without_terminator())
    steps.push_back(compile(&inner));
  yielded = getLanes(op.getBody()->getTerminator()->getOperand(0));
  chooseLaneLoop();
}

/// Prefers a long loop, and of those one with short strides.
void Interpreter::chooseLaneLoop() {
  auto getMerit = [&](unsigned loop) {
    int64_t distance = 0;
    for (const Access &access : accesses)
      distance += std::abs(access.strides[loop]);
    return std::pair(std::min<int64_t>(sizes[loop], 16), -distance);
  };
  laneLoop = sizes.size() - 1;
  AffineMap resultMap = op.getIndexingMapsArray().back();
  for (unsigned loop = 0; loop < op.getNumLoops(); ++loop)
    if (resultMap.isFunctionOfDim(loop) && getMerit(loop) > getMerit(laneLoop))
      laneLoop = loop;
}

int64_t *Interpreter::getLanes(Value value) {
  auto [entry, isNew] = registers.try_emplace(value, kLanes);
  int64_t *lanes = entry->second.data();
  if (isNew && value.getParentBlock() != op.getBody())
    loadLanes(lookup(value), 0, 0, lanes, kLanes);
  return lanes;
}

Interpreter::Step Interpreter::compileExtract(tensor::ExtractOp extract) {
  auto indices = llvm::map_to_vector(extract.getIndices(),
                                     [&](Value i) { return getLanes(i); });
  return [indices, tensor = lookup(extract.getTensor()),
          results = getLanes(extract)](int64_t count) {
    for (int64_t lane = 0; lane < count; ++lane) {
      int64_t offset = 0;
      for (size_t dim = 0; dim < indices.size(); ++dim) {
        if (indices[dim][lane] < 0 || indices[dim][lane] >= tensor.shape[dim])
          return false;
        offset = offset * tensor.shape[dim] + indices[dim][lane];
      }
      loadLanes(tensor, offset, 0, results + lane, 1);
    }
    return true;
  };
}

Interpreter::Step Interpreter::compile(Operation *inner) {
  int64_t *results = getLanes(inner->getResult(0));
  if (auto extract = dyn_cast<tensor::ExtractOp>(inner))
    return compileExtract(extract);
  if (auto index = dyn_cast<linalg::IndexOp>(inner))
    return [this, results, loop = index.getDim()](int64_t count) {
      for (int64_t lane = 0; lane < count; ++lane)
        results[lane] = position[loop] + (loop == laneLoop ? lane : 0);
      return true;
    };
  if (auto constant = dyn_cast<arith::ConstantOp>(inner)) {
    auto real = dyn_cast<FloatAttr>(constant.getValue());
    APInt bits = real ? real.getValue().bitcastToAPInt()
                      : cast<IntegerAttr>(constant.getValue()).getValue();
    std::fill_n(results, kLanes, bits.getSExtValue());
    return [](int64_t) { return true; };
  }
  auto operands = llvm::map_to_vector(inner->getOperands(),
                                      [&](Value v) { return getLanes(v); });
  return [operands, results, fn = getLaneFn(inner)](int64_t count) {
    return fn(operands.data(), results, count);
  };
}

bool Interpreter::runLanes(int64_t count) {
  int64_t offset = 0;
  for (const Access &access : accesses) {
    offset = std::inner_product(position.begin(), position.end(),
                                access.strides.begin(), access.origin);
    if (access.lanes)
      loadLanes(access.tensor, offset, access.strides[laneLoop], access.lanes,
                count);
  }
  if (!llvm::all_of(steps, [&](const Step &step) { return step(count); }))
    return false;
  storeLanes(accesses.back().tensor, offset, accesses.back().strides[laneLoop],
             yielded, count);
  return true;
}

std::optional<HostTensor> Interpreter::run() {
  for (bool isDone = llvm::is_contained(sizes, 0); !isDone;) {
    if (!runLanes(std::min(kLanes, sizes[laneLoop] - position[laneLoop])))
      return std::nullopt;
    isDone = true;
    for (size_t loop = sizes.size(); isDone && loop--;) {
      position[loop] += loop == laneLoop ? kLanes : 1;
      isDone = position[loop] >= sizes[loop];
      if (isDone)
        position[loop] = 0;
    }
  }
  return accesses.back().tensor;
}

std::optional<HostTensor>
cpu::interpret(linalg::GenericOp op, function_ref<HostTensor(Value)> lookup) {
  return Interpreter(op, lookup).run();
}
