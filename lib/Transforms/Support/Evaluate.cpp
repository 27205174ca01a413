//===- Evaluate.cpp - Computing constants at compile time -----------------===//

#include "Transforms/Support/Evaluate.h"

#include "Transforms/Support/Elements.h"
#include "Utils/Evaluator.h"

using namespace mlir;
using namespace mlir::quant_ops;

using Elements = Evaluator::Elements;

/// These bound the work on what turns out not to be a constant.
static constexpr unsigned kMaxDepth = 12;
static constexpr int64_t kMaxElements = 1 << 17;

//===----------------------------------------------------------------------===//
// Scalars
//===----------------------------------------------------------------------===//

/// The value that `value` has the elements of, if it computes nothing itself.
static Value getSplatSource(Value value) {
  if (OpOperand *operand = getMatchingOperand(value)) {
    auto owner = cast<linalg::LinalgOp>(operand->getOwner());
    return owner.isDpsInput(operand) ? operand->get() : Value();
  }
  Operation *op = value.getDefiningOp();
  if (isa_and_present<tensor::CastOp, tensor::CollapseShapeOp,
                      tensor::ExpandShapeOp, tensor::ExtractOp,
                      tensor::ExtractSliceOp, tensor::SplatOp>(op))
    return op->getOperand(0);
  if (auto linalgOp = dyn_cast_if_present<linalg::LinalgOp>(op);
      isElementwise(linalgOp))
    return linalgOp.getBlock()->getTerminator()->getOperand(0);
  return {};
}

static TypedAttr getSplat(Value value, unsigned depth) {
  if (depth > kMaxDepth)
    return {};
  if (std::optional<ConstantData> data = ConstantData::get(value))
    return data->isSplat() || data->size() == 1 ? getElement(*data, 0)
                                                : TypedAttr();
  if (IntegerAttr flag; matchPattern(value, m_Constant(&flag)))
    return flag;
  if (Value source = getSplatSource(value))
    return getSplat(source, depth + 1);
  Operation *op = value.getDefiningOp();
  if (!op || !op->hasTrait<OpTrait::Elementwise>())
    return {};
  Elements operands;
  for (Value operand : op->getOperands())
    if (!operands.emplace_back(getSplat(operand, depth + 1)))
      return {};
  return foldScalar(op, operands);
}

TypedAttr quant_ops::getSplatConstant(Value value) {
  return getSplat(value, 0);
}

std::optional<double> quant_ops::getSplatFloat(Value value) {
  if (auto real = dyn_cast_if_present<FloatAttr>(getSplatConstant(value)))
    return real.getValueAsDouble();
  return std::nullopt;
}

TypedAttr quant_ops::evaluateBody(Block &body, ArrayRef<Attribute> arguments,
                                  ArrayRef<int64_t> indices) {
  DenseMap<Value, Attribute> known;
  for (auto [argument, attr] : llvm::zip(body.getArguments(), arguments))
    known[argument] = attr;
  for (Operation &op : body) {
    Elements operands;
    for (Value operand : op.getOperands()) {
      Attribute attr = known.lookup(operand);
      if (!attr && !isa<ShapedType>(operand.getType()))
        attr = getSplatConstant(operand);
      if (!operands.emplace_back(attr))
        return {};
    }
    if (isa<linalg::YieldOp>(op))
      return cast<TypedAttr>(operands[0]);
    auto index = dyn_cast<linalg::IndexOp>(op);
    TypedAttr result =
        index && !indices.empty()
            ? IntegerAttr::get(index.getType(), indices[index.getDim()])
        : index ? TypedAttr()
                : foldScalar(&op, operands);
    if (!result)
      return {};
    known[op.getResult(0)] = result;
  }
  return {};
}

//===----------------------------------------------------------------------===//
// Tensors
//===----------------------------------------------------------------------===//

std::optional<Elements> quant_ops::evaluateElements(Value value) {
  return Evaluator(kMaxElements, kMaxDepth).evaluate(value);
}

std::optional<SmallVector<double>> quant_ops::evaluateFloats(Value value) {
  std::optional<Elements> elements = evaluateElements(value);
  if (!elements || !isa<FloatType>(getElementTypeOrSelf(value)))
    return std::nullopt;
  return llvm::map_to_vector(*elements, [](Attribute element) {
    return cast<FloatAttr>(element).getValueAsDouble();
  });
}

Value quant_ops::foldToConstant(ImplicitLocOpBuilder &b, Value value) {
  if (matchPattern(value, m_Constant()))
    return value;
  std::optional<Elements> elements = evaluateElements(value);
  if (!elements)
    return value;
  auto type = dyn_cast<ShapedType>(value.getType());
  return arith::ConstantOp::create(
      b, type ? DenseElementsAttr::get(type, *elements)
              : cast<TypedAttr>(elements->front()));
}
