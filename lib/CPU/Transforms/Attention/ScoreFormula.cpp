//===- ScoreFormula.cpp - From the products of attention to its scores ----===//

#include "CPU/Transforms/Attention/ScoreFormula.h"

#include "Builder/Index.h"
#include "CPU/IR/Kernel.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// No more ops than this are searched for the product, or stand between it and
/// the consumer.
static constexpr size_t kMaxTensorOps = 64;
/// A mask is computed along with the scores until this many of its ops are, and
/// the rest of it is read from tensors.
static constexpr size_t kMaxMaskOps = 32;

bool cpu::isPlainMatmul(Operation *op) {
  auto isF32 = [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return tensor && tensor.getElementType().isF32() &&
           !llvm::is_contained(tensor.getShape(), 0);
  };
  return isa_and_present<MatmulOp>(op) && op->getNumOperands() == 2 &&
         llvm::all_of(op->getOperandTypes(), isF32) &&
         llvm::all_of(op->getResultTypes(), isF32);
}

static bool isArithmetic(Operation *op) {
  auto holdsScalars = [](Type type) {
    return !isa<UnrankedTensorType>(type) &&
           (isa<TensorType>(type) ? getElementTypeOrSelf(type) : type)
               .isIntOrIndexOrFloat();
  };
  return OpTrait::hasElementwiseMappableTraits(op) && isMemoryEffectFree(op) &&
         op->getNumResults() == 1 &&
         llvm::all_of(op->getOperandTypes(), holdsScalars) &&
         llvm::all_of(op->getResultTypes(), holdsScalars);
}

/// Whether one element of the result of `op` can be computed in the lanes of a
/// vector, from one element of each input.
static bool hasFormula(Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured)
    return isArithmetic(op);
  if (!structured.hasPureTensorSemantics() || op->getNumResults() != 1 ||
      !structured.isAllParallelLoops())
    return false;
  OpOperand *init = structured.getDpsInitOperand(0);
  Block *body = structured.getBlock();
  auto isScalar = [](Type type) { return type.isIntOrIndexOrFloat(); };
  return !structured.payloadUsesValueFromOperand(init) &&
         structured.getMatchingIndexingMap(init).isPermutation() &&
         llvm::all_of(body->getArgumentTypes(), isScalar) &&
         llvm::all_of(body->without_terminator(), [&](Operation &inner) {
           return llvm::all_of(inner.getResultTypes(), isScalar) &&
                  (isa<arith::ConstantOp, linalg::IndexOp, tensor::ExtractOp>(
                       inner) ||
                   isArithmetic(&inner));
         });
}

/// Returns the nearest result of such an op that `scores` is computed from, or
/// null.
static Value findStart(Value scores, function_ref<bool(Operation *)> isStart) {
  SetVector<Value> queue;
  queue.insert(scores);
  for (size_t i = 0; i < std::min(queue.size(), kMaxTensorOps); ++i) {
    Operation *op = queue[i].getDefiningOp();
    if (op && isStart(op))
      return queue[i];
    if (!op || !(isReshape(op) || hasFormula(op)))
      continue;
    auto structured = dyn_cast<linalg::LinalgOp>(op);
    for (OpOperand &operand : op->getOpOperands())
      if (isTensor(operand.get()) &&
          !(structured && structured.isDpsInit(&operand)))
        queue.insert(operand.get());
  }
  return {};
}

MatmulOp cpu::followScores(MatmulOp product, SetVector<Value> &scores) {
  MatmulOp consumer;
  scores.insert(product->getResult(0));
  for (size_t i = 0; i < scores.size(); ++i) {
    for (OpOperand &use : scores[i].getUses()) {
      Operation *user = use.getOwner();
      if (isa<tensor::DimOp>(user))
        continue;
      if (isa<MatmulOp>(user) && use.getOperandNumber() == 0 && !consumer) {
        consumer = cast<MatmulOp>(user);
        continue;
      }
      if (scores.size() > kMaxTensorOps ||
          !(isa<linalg::LinalgOp, linalg::SoftmaxOp, DequantizeOp, IntReprOp,
                MakePerTensorOp, QuantizeOp, RequantizeOp>(user) ||
            isReshape(user) || isArithmetic(user)))
        return {};
      scores.insert_range(user->getResults());
    }
  }
  return consumer;
}

unsigned cpu::getRhsDim(MatmulOp op, bool isSummed) {
  return getShapeOf(op.getRhs()).size() -
         (op.getTransposeB() == isSummed ? 1 : 2);
}

bool cpu::hasShortHeads(MatmulOp first, MatmulOp second) {
  // With more, a tile would not stay in the first-level cache.
  constexpr int64_t kMaxChannels = 512;
  int64_t depth = getShapeOf(first.getRhs())[getRhsDim(first, true)];
  int64_t columns = getShapeOf(second->getResult(0)).back();
  return std::min(depth, columns) > 0 &&
         std::max(depth, columns) <= kMaxChannels;
}

namespace {
class FormulaBuilder {
public:
  FormulaBuilder(ScoreFormula &formula, const SetVector<Value> &scores,
                 Location loc, unsigned numLoops)
      : formula(formula), scores(scores), b(loc, loc.getContext()) {
    Block *body = (formula.body = std::make_unique<Block>()).get();
    b.setInsertionPointToStart(body);
    body->addArgument(b.getF32Type(), loc);
    while (indices.size() + 1 < numLoops)
      indices.emplace_back(b, body->addArgument(b.getIndexType(), loc));
  }

  LogicalResult finish(Element element) {
    YieldOp::create(b, get(element));
    return success(isComplete && formula.start.map);
  }

private:
  Value get(Element element);
  Value build(Element element);
  Value inlineBody(linalg::LinalgOp op, AffineMap loops);
  Value read(Element element);

  ScoreFormula &formula;
  const SetVector<Value> &scores;
  ImplicitLocOpBuilder b;
  SmallVector<Index> indices;
  DenseMap<std::pair<Value, AffineMap>, Value> known;
  size_t maskOps = 0;
  /// Whether no tensor of scores is left to be read.
  bool isComplete = true;
};
} // namespace

Value FormulaBuilder::get(Element element) {
  if (!element.isTensor())
    return element.value;
  element = getElementAt(element.value, element.map.getResults(),
                         element.map.getNumDims());
  std::pair key(element.value, element.map);
  if (!known.contains(key)) {
    Value scalar = build(element);
    known[key] = scalar;
  }
  return known[key];
}

Value FormulaBuilder::read(Element element) {
  isComplete &= !scores.contains(element.value);
  formula.extras.push_back(element);
  return formula.body->addArgument(element.getType(), b.getLoc());
}

Value FormulaBuilder::inlineBody(linalg::LinalgOp op, AffineMap loops) {
  IRMapping mapping;
  for (OpOperand *input : op.getDpsInputOperands())
    if (op.payloadUsesValueFromOperand(input))
      mapping.map(
          op.getMatchingBlockArgument(input),
          get({input->get(), op.getMatchingIndexingMap(input).compose(loops)}));
  for (Operation &inner : op.getBlock()->without_terminator()) {
    if (auto index = dyn_cast<linalg::IndexOp>(inner))
      mapping.map(
          index.getResult(),
          Index::evaluate(loops.getResult(index.getDim()), indices).get(b));
    else
      b.clone(inner, mapping);
  }
  return mapping.lookupOrDefault(op.getBlock()->getTerminator()->getOperand(0));
}

Value FormulaBuilder::build(Element element) {
  Operation *op = element.value.getDefiningOp();
  if (element.value == formula.start.value && !formula.start.map) {
    formula.start.map = element.map;
    return formula.body->getArgument(0);
  }
  if (TypedAttr constant = getSplatConstant(element.value))
    return arith::ConstantOp::create(b, constant);
  if (!op || (!scores.contains(element.value) && ++maskOps > kMaxMaskOps))
    return read(element);
  if (std::optional<Element> source = skipReshape(element))
    return get(*source);
  if (!hasFormula(op))
    return read(element);

  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured) {
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      return get({operand, element.map});
    });
    return clone(b, op, element.getType(), operands)->getResult(0);
  }
  SmallVector<AffineMap> maps = structured.getIndexingMapsArray();
  AffineMap loops = maps.pop_back_val();
  loops = loops.isEmpty() ? element.map
                          : inversePermutation(loops).compose(element.map);
  if (!llvm::all_of(maps, [&](AffineMap map) {
        return AttentionOp::isReadable(map.compose(loops));
      }))
    return read(element);
  return inlineBody(structured, loops);
}

std::optional<ScoreFormula>
ScoreFormula::match(Element element, function_ref<bool(Operation *)> isStart,
                    const SetVector<Value> &scores) {
  ScoreFormula formula;
  if (!element.isTensor() ||
      !(formula.start.value = findStart(element.value, isStart)) ||
      !formula.start.getType().isF32() ||
      failed(FormulaBuilder(formula, scores, element.value.getLoc(),
                            element.map.getNumDims())
                 .finish(element)))
    return std::nullopt;
  return formula;
}
