//===- Sources.cpp - What the operands of attention are made from ---------===//

#include "CPU/Transforms/Attention/Sources.h"

#include "CPU/IR/Kernel.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <cfloat>

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

Element cpu::getElementAt(Value tensor, ArrayRef<AffineExpr> indices,
                          unsigned numLoops) {
  ArrayRef<int64_t> shape = getShapeOf(tensor);
  SmallVector<AffineExpr> own(indices.take_back(shape.size()));
  for (auto [index, size] : llvm::zip_equal(own, shape))
    if (size == 1)
      index = getAffineConstantExpr(0, tensor.getContext());
  return {tensor, simplifyAffineMap(
                      AffineMap::get(numLoops, 0, own, tensor.getContext()))};
}

/// Gives equal elements equal maps.
static Element normalize(Element element) {
  return element.isTensor()
             ? getElementAt(element.value, element.map.getResults(),
                            element.map.getNumDims())
             : element;
}

//===----------------------------------------------------------------------===//
// Copies and reshapes
//===----------------------------------------------------------------------===//

using Indices = SmallVector<AffineExpr>;

static std::optional<Indices> mergeIndices(tensor::ExpandShapeOp op,
                                           AffineMap map) {
  Indices indices;
  for (const ReassociationIndices &group : op.getReassociationIndices()) {
    AffineExpr index = getAffineConstantExpr(0, op.getContext());
    for (int64_t dim : group) {
      if (index != 0 && op.getType().isDynamicDim(dim))
        return std::nullopt;
      index = (index == 0 ? index : index * op.getType().getDimSize(dim)) +
              map.getResult(dim);
    }
    indices.push_back(index);
  }
  return indices;
}

static std::optional<Indices> splitIndices(tensor::CollapseShapeOp op,
                                           AffineMap map) {
  ArrayRef<int64_t> shape = op.getSrcType().getShape();
  Indices indices(shape.size(), getAffineConstantExpr(0, op.getContext()));
  for (auto [number, all] : llvm::enumerate(op.getReassociationIndices())) {
    auto group = llvm::filter_to_vector(
        all, [&](int64_t dim) { return shape[dim] != 1; });
    AffineExpr index = map.getResult(number);
    for (int64_t dim : llvm::reverse(group)) {
      if (dim == group.front()) {
        indices[dim] = index;
      } else if (shape[dim] < 1) {
        return std::nullopt;
      } else {
        indices[dim] = index % shape[dim];
        index = index.floorDiv(shape[dim]);
      }
    }
  }
  return indices;
}

std::optional<Element> cpu::skipReshape(Element element) {
  Operation *op = element.value.getDefiningOp();
  if (!isReshape(op))
    return std::nullopt;
  AffineMap map = normalize(element).map;
  std::optional<Indices> indices;
  if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op))
    indices = mergeIndices(expand, map);
  else if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(op))
    indices = splitIndices(collapse, map);
  else if (isa<tensor::CastOp>(op))
    indices.emplace(map.getResults());
  if (!indices)
    return std::nullopt;
  Element source = getElementAt(op->getOperand(0), *indices, map.getNumDims());
  return AttentionOp::isReadable(source.map) ? std::optional(source)
                                             : std::nullopt;
}

/// The same element before all transposes, broadcasts and reshapes.
static Element skipMoves(Element element) {
  element = element.skipCopies();
  while (std::optional<Element> source = skipReshape(element))
    element = source->skipCopies();
  return normalize(element);
}

static bool areEqual(Element lhs, Element rhs) {
  lhs = skipMoves(lhs);
  rhs = skipMoves(rhs);
  return lhs.value == rhs.value && lhs.map == rhs.map;
}

/// The other factor, if `element` is a tensor times a constant.
static std::optional<Element> skipScale(Element element, double &scale) {
  if (!isa_and_present<arith::MulFOp>(element.getOp()))
    return std::nullopt;
  for (unsigned side : {0, 1}) {
    Element other = element.getOperand(side);
    std::optional<double> factor =
        getSplatFloat(element.getOperand(1 - side).value);
    if (factor && other.isTensor()) {
      scale *= *factor;
      return other;
    }
  }
  return std::nullopt;
}

Element cpu::findSource(Element element, double *scale) {
  unsigned channel = element.map.getNumDims() - 1;
  Element best = element;
  double product = scale ? *scale : 1;
  while (true) {
    if (std::optional<Element> source = skipReshape(element)) {
      element = *source;
      continue;
    }
    std::optional<Element> source = element.skipCopies();
    if (source->value == element.value)
      source = scale ? skipScale(element, product) : std::nullopt;
    if (!source || !AttentionOp::isReadable(source->map))
      return best;
    element = normalize(*source);
    // Vectors are loaded along the channels.
    if (element.map.getNumResults() == 0 ||
        !element.map.getResults().back().isFunctionOfDim(channel))
      continue;
    best = element;
    if (scale)
      *scale = product;
  }
}

//===----------------------------------------------------------------------===//
// Softmax
//===----------------------------------------------------------------------===//

static AffineExpr getKeyLoop(Element element) {
  return getAffineDimExpr(element.map.getNumDims() - 2,
                          element.map.getContext());
}

/// Whether the keys are dimension `dim` of `element`, and no part of another.
static bool hasKeysAlong(Element element, unsigned dim) {
  return element.map.getResult(dim) == getKeyLoop(element) &&
         !element.map.dropResult(dim).isFunctionOfDim(element.map.getNumDims() -
                                                      2);
}

/// Whether `total` is the sum of `term` over all keys, or else their maximum.
static bool reducesKeys(Element total, Element term, bool isSum) {
  total = skipMoves(total);
  auto op = total.value.getDefiningOp<linalg::LinalgOp>();
  if (!op || op.getNumDpsInputs() != 1 || op.getNumReductionLoops() != 1 ||
      total.value != op->getResult(0))
    return false;
  OpOperand *input = op.getDpsInputOperand(0), *init = op.getDpsInitOperand(0);
  Block *body = op.getBlock();
  Operation *combiner = body->getTerminator()->getOperand(0).getDefiningOp();
  std::optional<double> start = getSplatFloat(init->get());
  if (!combiner || !start ||
      !llvm::is_contained(combiner->getOperands(), body->getArgument(0)) ||
      !llvm::is_contained(combiner->getOperands(), body->getArgument(1)))
    return false;
  std::optional<Extremum> extremum = Extremum::match(combiner);
  if (isSum ? !isa<arith::AddFOp>(combiner) || *start != 0
            : !extremum || !extremum->isMax || !(*start <= -FLT_MAX))
    return false;

  SmallVector<unsigned> reduced;
  op.getReductionDims(reduced);
  AffineMap kept = op.getMatchingIndexingMap(init);
  AffineMap read = op.getMatchingIndexingMap(input);
  if (!read.isPermutation() ||
      kept.dropZeroResults() !=
          AffineMap::getMultiDimIdentityMap(op.getNumLoops(), op.getContext())
              .dropResult(reduced[0]))
    return false;
  Indices loops(op.getNumLoops(), getKeyLoop(total));
  for (auto [loop, index] :
       llvm::zip_equal(kept.getResults(), total.map.getResults()))
    if (auto dim = dyn_cast<AffineDimExpr>(loop))
      loops[dim.getPosition()] = index;
  Element all = {input->get(), AffineMap::get(total.map.getNumDims(), 0, loops,
                                              op.getContext())};
  if (!hasKeysAlong(all, reduced[0]))
    return false;
  all.map = read.compose(all.map);
  return areEqual(all, term);
}

/// The operands of `element`, if an `OpTy` computes it.
template <typename OpTy>
static SmallVector<Element, 3> getOperandsOf(Element element) {
  element = skipMoves(element);
  if (!isa_and_present<OpTy>(element.getOp()))
    return {};
  return llvm::map_to_vector<3>(
      llvm::seq(element.getOp()->getNumOperands()),
      [&](unsigned i) { return element.getOperand(i); });
}

/// The input of `exp(x - max(x)) / sum(exp(x - max(x)))`.
static std::optional<Element> matchSpelledSoftmax(Element weights) {
  auto quotient = getOperandsOf<arith::DivFOp>(weights);
  if (quotient.empty() || !reducesKeys(quotient[1], quotient[0], true))
    return std::nullopt;
  auto power = getOperandsOf<math::ExpOp>(quotient[0]);
  auto difference =
      power.empty() ? power : getOperandsOf<arith::SubFOp>(power[0]);
  if (difference.empty() || !reducesKeys(difference[1], difference[0], false))
    return std::nullopt;
  return difference[0];
}

/// Whether `condition` tests `value` for NaN.
static bool testsForNaN(Element condition, Element value) {
  auto operands = getOperandsOf<math::IsNaNOp>(condition);
  auto compare =
      dyn_cast_if_present<arith::CmpFOp>(skipMoves(condition).getOp());
  if (compare && (compare.getPredicate() == arith::CmpFPredicate::UNO ||
                  compare.getPredicate() == arith::CmpFPredicate::UNE))
    operands = getOperandsOf<arith::CmpFOp>(condition);
  return !operands.empty() && llvm::all_of(operands, [&](Element operand) {
    return areEqual(operand, value);
  });
}

std::optional<Softmax> Softmax::match(Element weights) {
  auto select = getOperandsOf<arith::SelectOp>(weights);
  bool zeroesNaN = !select.empty() && getSplatFloat(select[1].value) == 0 &&
                   testsForNaN(select[0], select[2]);
  weights = skipMoves(zeroesNaN ? select[2] : weights);
  auto op = weights.value.getDefiningOp<linalg::SoftmaxOp>();
  if (op && hasKeysAlong(weights, op.getDimension()))
    return Softmax{{op.getInput(), weights.map}, zeroesNaN};
  if (std::optional<Element> scores = matchSpelledSoftmax(weights))
    return Softmax{*scores, zeroesNaN};
  return std::nullopt;
}
