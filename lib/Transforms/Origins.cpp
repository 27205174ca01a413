//===- Origins.cpp - Which floats come from quantized data ----------------===//

#include "Transforms/Origins.h"

#include "Analysis/Elements.h"
#include "Analysis/Parameters.h"
#include "Dialect/Constants.h"
#include "Dialect/Shapes.h"
#include "quant-ops/Transforms/StorageOpInterface.h"

using namespace mlir;
using namespace mlir::quant_ops;

static Value getKey(Value value) {
  Operation *op = value.getDefiningOp();
  return op ? op->getResult(0) : value;
}

bool Origins::isDequantized(Value value) {
  if (!isFloat(value))
    return false;
  resolve(getKey(value));
  return known.lookup(getKey(value)).isDequantized;
}

bool Origins::mayBeNaN(Value value) {
  resolve(getKey(value));
  return std::isnan(getBound(value));
}

void Origins::forget(Operation *op) {
  if (op->getNumResults())
    known.erase(op->getResult(0));
  for (Region &region : op->getRegions())
    for (Block &block : region)
      for (Value argument : block.getArguments())
        known.erase(argument);
}

/// The greater magnitude, or NaN if either is.
static double widen(double bound, double x) {
  return std::isnan(x) ? x : std::max(bound, std::abs(x));
}

double Origins::getBound(Value value) const {
  if (Facts facts = known.lookup(value); facts.isDequantized && isFloat(value))
    return facts.bound;
  double bound = 0;
  if (getQuantizedType(value)) {
    auto parameters = getConstantParameters(value);
    if (!parameters)
      return NAN;
    for (Parameter p : *parameters)
      bound = widen(bound, std::isfinite(p.scale) ? p.scale : NAN);
    return bound * getMaxDistance(value);
  }
  if (std::optional<double> splat = getSplatFloat(value))
    return std::abs(*splat);
  std::optional<ConstantData> data = ConstantData::get(value);
  if (!data || !isFloatTensor(value))
    return NAN;
  for (int64_t i : llvm::seq(data->size()))
    bound = widen(bound, data->getFloat(i));
  return bound;
}

double Origins::computeBound(Operation *op) const {
  SmallVector<StorageInput> inputs;
  if (auto storageOp = dyn_cast<StorageOpInterface>(op))
    inputs = storageOp.getStorageInputs();
  double bound = inputs.empty() ? NAN : 0;
  for (const StorageInput &input : inputs)
    bound = widen(bound, getBound(input.value));
  if (!inputs.empty() || !getElementTypeOrSelf(op->getResult(0)).isF32())
    return bound;
  if (auto dequantize = dyn_cast<DequantizeOp>(op))
    return getBound(dequantize.getInput());

  // Sums and products make a NaN only of an infinity.
  auto finite = [](double x) { return x < 1e38 ? x : NAN; };
  if (auto product = dyn_cast<ProductOpInterface>(op)) {
    constexpr double kMostTerms = 0x1p32;
    return finite(kMostTerms * getBound(product.getLhs()) *
                      getBound(product.getRhs()) +
                  (product.getBias() ? getBound(product.getBias()) : 0));
  }
  Element result = Element::of(op->getResult(0));
  Operation *step = result.getOp();
  if (!isa_and_present<arith::AddFOp, arith::SubFOp, arith::MulFOp>(step))
    return NAN;
  double lhs = getBound(result.getOperand(0).value);
  double rhs = getBound(result.getOperand(1).value);
  if (isa<arith::MulFOp>(step))
    return finite(lhs * rhs);
  return lhs < 1e38 || rhs < 1e38 ? lhs + rhs : NAN;
}

/// Appends the floats that `value` may be computed from. Returns whether it is
/// also computed from a quantized tensor directly.
static bool findSources(Value value, SmallVectorImpl<Value> &sources) {
  bool readsQuantized = false;
  auto add = [&](Operation *reader) {
    for (Value operand : reader->getOperands()) {
      readsQuantized |= getQuantizedType(operand) &&
                        isa<DequantizeOp, ProductOpInterface>(reader);
      if (isFloat(operand))
        sources.push_back(getKey(operand));
    }
  };
  Block *block = value.getParentBlock();
  if (Operation *op = value.getDefiningOp()) {
    op->walk(add);
    // What is defined within the op has been read there.
    if (op->getNumRegions())
      llvm::erase_if(sources, [&](Value source) {
        return op->isAncestor(source.getParentBlock()->getParentOp());
      });
  } else if (!block->isEntryBlock()) {
    for (Block *predecessor : block->getPredecessors())
      add(predecessor->getTerminator());
  } else {
    // A region may get its arguments from those before it, as in `scf.while`.
    Operation *parent = block->getParentOp();
    add(parent);
    for (Region &region :
         parent->getRegions().take_front(block->getParent()->getRegionNumber()))
      region.walk(add);
  }
  return readsQuantized;
}

/// Chains of ops may be longer than the call stack allows, so this keeps a
/// stack of its own. A value that is met again through a cycle counts as plain
/// float.
void Origins::resolve(Value value) {
  SmallVector<std::pair<Value, bool>> stack = {{value, false}};
  while (!stack.empty()) {
    auto [next, hasSources] = stack.pop_back_val();
    if (!hasSources && !known.try_emplace(next).second)
      continue;
    SmallVector<Value> sources;
    bool readsQuantized = findSources(next, sources);
    if (!hasSources) {
      stack.emplace_back(next, true);
      for (Value source : sources)
        stack.emplace_back(source, false);
      continue;
    }
    if (!readsQuantized && llvm::none_of(sources, [&](Value source) {
          return known.lookup(source).isDequantized;
        }))
      continue;
    Operation *op = next.getDefiningOp();
    bool isBounded = op && op->getNumResults() == 1 && isFloatTensor(next);
    double bound = isBounded ? computeBound(op) : NAN;
    known[next] = {/*isDequantized=*/true, bound};
  }
}
