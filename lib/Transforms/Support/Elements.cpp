//===- Elements.cpp - What linalg computes for an element -----------------===//

#include "Transforms/Support/Elements.h"

#include "Transforms/Support/Evaluate.h"
#include "mlir/IR/Matchers.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;

bool quant_ops::isElementwise(linalg::LinalgOp op) {
  if (!op || !op.hasPureTensorSemantics() || op->getNumResults() != 1 ||
      !op.isAllParallelLoops() || op.hasIndexSemantics())
    return false;
  OpOperand *init = op.getDpsInitOperand(0);
  return !op.payloadUsesValueFromOperand(init) &&
         op.getMatchingIndexingMap(init).isPermutation() &&
         llvm::all_of(op.getIndexingMapsArray(), [](AffineMap map) {
           return map.isProjectedPermutation(/*allowZeroInResults=*/true);
         });
}

OpOperand *quant_ops::getMatchingOperand(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument)
    return nullptr;
  Operation *owner = argument.getOwner()->getParentOp();
  return isa_and_present<linalg::LinalgOp>(owner)
             ? &owner->getOpOperand(argument.getArgNumber())
             : nullptr;
}

static AffineMap getLoopsFromResult(linalg::LinalgOp op) {
  AffineMap map = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  return map.getNumDims() ? inversePermutation(map) : map;
}

AffineMap quant_ops::getMapFromResult(linalg::LinalgOp op, OpOperand *operand) {
  return op.getMatchingIndexingMap(operand).compose(getLoopsFromResult(op));
}

//===----------------------------------------------------------------------===//
// Element
//===----------------------------------------------------------------------===//

Element Element::of(Value tensor) {
  int64_t rank = cast<RankedTensorType>(tensor.getType()).getRank();
  return {tensor, AffineMap::getMultiDimIdentityMap(rank, tensor.getContext())};
}

/// The element for `value`, as used by an op whose loops `loops` maps to.
static Element getUsed(Value value, AffineMap loops) {
  OpOperand *operand = getMatchingOperand(value);
  if (!operand)
    return {value, loops};
  auto owner = cast<linalg::LinalgOp>(operand->getOwner());
  return {operand->get(), owner.getMatchingIndexingMap(operand).compose(loops)};
}

/// What the elementwise linalg op that computes `element` yields, if one does.
static std::optional<Element> getYielded(Element element) {
  auto op = element.value.getDefiningOp<linalg::LinalgOp>();
  if (!isElementwise(op))
    return std::nullopt;
  return getUsed(op.getBlock()->getTerminator()->getOperand(0),
                 getLoopsFromResult(op).compose(element.map));
}

Element Element::skipToOp() const {
  Element element = *this;
  while (std::optional<Element> yielded = getYielded(element))
    element = *yielded;
  return element;
}

Element Element::getOperand(unsigned index) const {
  Element element = skipToOp();
  Operation *op = element.value.getDefiningOp();
  auto isConstant = [&](unsigned position) {
    return matchPattern(op->getOperand(position), m_Constant());
  };
  if (op->hasTrait<OpTrait::IsCommutative>() && op->getNumOperands() == 2 &&
      isConstant(0) && !isConstant(1))
    index = 1 - index;
  return getUsed(op->getOperand(index), element.map);
}

Element Element::skipCopies() const {
  Element element = *this;
  for (auto next = getYielded(element); next && next->isTensor();
       next = getYielded(element))
    element = *next;
  return element;
}

bool Element::isInOrder() const { return isTensor() && map.isIdentity(); }

SmallVector<int64_t> Element::getVaryingAxes() const {
  SmallVector<int64_t> axes;
  if (auto type = dyn_cast<RankedTensorType>(value.getType()))
    for (auto [size, expr] : llvm::zip(type.getShape(), map.getResults()))
      if (auto dim = dyn_cast<AffineDimExpr>(expr); dim && size != 1)
        axes.push_back(dim.getPosition());
  return axes;
}

//===----------------------------------------------------------------------===//
// Maxima and minima
//===----------------------------------------------------------------------===//

static std::optional<Extremum> matchSelect(arith::SelectOp op) {
  using Predicate = arith::CmpFPredicate;
  auto compare = op.getCondition().getDefiningOp<arith::CmpFOp>();
  if (!compare)
    return std::nullopt;
  std::pair picked(op.getTrueValue(), op.getFalseValue());
  bool isSwapped = picked == std::pair(compare.getRhs(), compare.getLhs());
  if (!isSwapped && picked != std::pair(compare.getLhs(), compare.getRhs()))
    return std::nullopt;

  auto is = [&](std::initializer_list<Predicate> predicates) {
    return llvm::is_contained(predicates, compare.getPredicate());
  };
  bool greater =
      is({Predicate::OGT, Predicate::OGE, Predicate::UGT, Predicate::UGE});
  bool less =
      is({Predicate::OLT, Predicate::OLE, Predicate::ULT, Predicate::ULE});
  bool trueOnNaN =
      is({Predicate::UGT, Predicate::UGE, Predicate::ULT, Predicate::ULE});
  if (!greater && !less)
    return std::nullopt;
  return Extremum{greater != isSwapped, {1, 2}, {trueOnNaN, !trueOnNaN}};
}

std::optional<Extremum> Extremum::match(Operation *op) {
  if (auto select = dyn_cast_if_present<arith::SelectOp>(op))
    return matchSelect(select);
  bool keepsNaN = isa_and_present<arith::MaximumFOp, arith::MinimumFOp>(op);
  if (!keepsNaN && !isa_and_present<arith::MaxNumFOp, arith::MinNumFOp>(op))
    return std::nullopt;
  return Extremum{isa<arith::MaximumFOp, arith::MaxNumFOp>(op),
                  {0, 1},
                  {keepsNaN, keepsNaN}};
}

/// Puts one more bound before the chain. Fails if its input is no such thing.
static bool extend(Clamp &clamp) {
  std::optional<Extremum> step = Extremum::match(clamp.input.getOp());
  if (!step)
    return false;
  for (unsigned side : {0, 1}) {
    Element other = clamp.input.getOperand(step->operands[1 - side]);
    std::optional<double> bound = getSplatFloat(other.value);
    if (!bound || std::isnan(*bound))
      continue;
    double image = std::clamp(*bound, clamp.low, clamp.high);
    (step->isMax ? clamp.low : clamp.high) = image;
    if (!step->keepsNaN[side])
      clamp.nan = image;
    clamp.input = clamp.input.getOperand(step->operands[side]);
    return true;
  }
  return false;
}

Clamp Clamp::match(Element element) {
  Clamp clamp{element, -INFINITY, INFINITY, NAN};
  while (extend(clamp))
    continue;
  return clamp;
}

//===----------------------------------------------------------------------===//
// Building
//===----------------------------------------------------------------------===//

bool quant_ops::isFloatTensor(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && isa<FloatType>(type.getElementType());
}

Value quant_ops::createExtremum(ImplicitLocOpBuilder &b, bool isMax,
                                bool isUnsigned, Value lhs, Value rhs) {
  if (isMax)
    return isUnsigned ? arith::MaxUIOp::create(b, lhs, rhs).getResult()
                      : arith::MaxSIOp::create(b, lhs, rhs);
  return isUnsigned ? arith::MinUIOp::create(b, lhs, rhs).getResult()
                    : arith::MinSIOp::create(b, lhs, rhs);
}

Value quant_ops::createEmptyLike(ImplicitLocOpBuilder &b, Value like,
                                 Type elementType) {
  // Sizes taken from a float op would keep it alive.
  auto shape = cast<RankedTensorType>(like.getType()).getShape();
  while (auto op = like.getDefiningOp<DestinationStyleOpInterface>())
    like = op.getTiedOpOperand(cast<OpResult>(like))->get();
  if (auto empty = like.getDefiningOp<tensor::EmptyOp>())
    return tensor::EmptyOp::create(b, shape, elementType,
                                   empty.getDynamicSizes());
  SmallVector<Value> sizes;
  for (auto [dim, size] : llvm::enumerate(shape))
    if (ShapedType::isDynamic(size))
      sizes.push_back(b.createOrFold<tensor::DimOp>(like, dim));
  return tensor::EmptyOp::create(b, shape, elementType, sizes);
}

Value quant_ops::createFilledLike(ImplicitLocOpBuilder &b, Value like,
                                  Value value) {
  Value empty = createEmptyLike(b, like, value.getType());
  return linalg::FillOp::create(b, value, empty).getResult(0);
}

Value quant_ops::createGeneric(ImplicitLocOpBuilder &b, ValueRange inputs,
                               Value init, ArrayRef<AffineMap> maps,
                               ArrayRef<utils::IteratorType> iterators,
                               ElementFn fn) {
  auto body = [&](OpBuilder &nested, Location loc, ValueRange arguments) {
    ImplicitLocOpBuilder inner(loc, nested);
    linalg::YieldOp::create(inner, fn(inner, arguments));
  };
  return linalg::GenericOp::create(b, init.getType(), inputs, init, maps,
                                   iterators, body)
      .getResult(0);
}

Value quant_ops::createMap(ImplicitLocOpBuilder &b, Value input,
                           Type elementType, ElementFn fn) {
  AffineMap identity = Element::of(input).map;
  SmallVector iterators(identity.getNumDims(), utils::IteratorType::parallel);
  return createGeneric(b, input, createEmptyLike(b, input, elementType),
                       {identity, identity}, iterators, fn);
}

Value quant_ops::createCopy(ImplicitLocOpBuilder &b, Element element,
                            Value like) {
  AffineMap identity = Element::of(like).map;
  return createGeneric(
      b, element.value, createEmptyLike(b, like, element.getType()),
      {element.map, identity},
      SmallVector(identity.getNumDims(), utils::IteratorType::parallel),
      [](ImplicitLocOpBuilder &, ValueRange elements) { return elements[0]; });
}

/// Collapses all of a tensor, which must have one element if it has rank 0.
static Value flatten(ImplicitLocOpBuilder &b, Value tensor) {
  auto type = cast<RankedTensorType>(tensor.getType());
  if (type.getRank() == 1)
    return tensor;
  if (type.getRank() == 0)
    return b.createOrFold<tensor::ExpandShapeOp>(
        type.clone({1}), tensor, ArrayRef<ReassociationIndices>());
  auto all = llvm::to_vector<2>(llvm::seq(type.getRank()));
  return b.createOrFold<tensor::CollapseShapeOp>(
      tensor, ArrayRef<ReassociationIndices>(all));
}

Value quant_ops::reshapeTo(ImplicitLocOpBuilder &b, Value tensor,
                           ArrayRef<int64_t> shape) {
  RankedTensorType type = cast<RankedTensorType>(tensor.getType()).clone(shape);
  if (type == tensor.getType())
    return tensor;
  Value flat = flatten(b, tensor);
  if (shape.size() == 1)
    return flat;
  if (shape.empty())
    return b.createOrFold<tensor::CollapseShapeOp>(
        type, flat, ArrayRef<ReassociationIndices>());
  auto all = llvm::to_vector<2>(llvm::seq(type.getRank()));
  return b.createOrFold<tensor::ExpandShapeOp>(
      type, flat, ArrayRef<ReassociationIndices>(all));
}

Value quant_ops::getVectorAlong(ImplicitLocOpBuilder &b, Element element,
                                int64_t axis) {
  element = element.skipCopies();
  if (!element.isTensor() ||
      llvm::any_of(element.getVaryingAxes(),
                   [&](int64_t other) { return other != axis; }) ||
      !element.map.isFunctionOfDim(axis))
    return {};
  auto shape = cast<RankedTensorType>(element.value.getType()).getShape();
  for (auto [size, expr] : llvm::zip(shape, element.map.getResults()))
    if (size != 1 && !expr.isFunctionOfDim(axis))
      return {};
  return flatten(b, element.value);
}
