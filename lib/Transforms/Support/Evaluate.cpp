//===- Evaluate.cpp - Computing constants at compile time -----------------===//

#include "Transforms/Support/Evaluate.h"

#include "Dialect/Constants.h"
#include "Transforms/Support/Elements.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;

using Elements = SmallVector<Attribute>;

/// These bound the work on what turns out not to be a constant.
static constexpr unsigned kMaxDepth = 12;
static constexpr int64_t kMaxElements = 1 << 17;

static double toDouble(Attribute attr) {
  return cast<FloatAttr>(attr).getValueAsDouble();
}

static TypedAttr getElement(const ConstantData &data, int64_t index) {
  Type type = data.getElementType();
  if (auto real = dyn_cast<FloatType>(type))
    return FloatAttr::get(real,
                          APFloat(real.getFloatSemantics(),
                                  APInt(real.getWidth(), data.getBits(index))));
  return IntegerAttr::get(type,
                          data.getInteger(index, type.isUnsignedInteger()));
}

//===----------------------------------------------------------------------===//
// Scalars
//===----------------------------------------------------------------------===//

/// What upstream's folders leave alone, mostly because the result is NaN.
static TypedAttr foldMath(Operation *op, ArrayRef<Attribute> operands) {
  auto x = [&](unsigned i) { return toDouble(operands[i]); };
  auto result =
      TypeSwitch<Operation *, std::optional<double>>(op)
          .Case([&](math::SqrtOp) { return std::sqrt(x(0)); })
          .Case([&](math::RsqrtOp) { return 1 / std::sqrt(x(0)); })
          .Case([&](math::CbrtOp) { return std::cbrt(x(0)); })
          .Case([&](math::LogOp) { return std::log(x(0)); })
          .Case([&](math::Log2Op) { return std::log2(x(0)); })
          .Case([&](math::Log10Op) { return std::log10(x(0)); })
          .Case([&](math::Log1pOp) { return std::log1p(x(0)); })
          .Case([&](math::ErfcOp) { return std::erfc(x(0)); })
          .Case([&](math::FmaOp) { return std::fma(x(0), x(1), x(2)); })
          .Case([&](math::ClampFOp) {
            return std::min(std::max(x(0), x(1)), x(2));
          })
          .Case([&](math::FPowIOp) {
            return std::pow(x(0), cast<IntegerAttr>(operands[1]).getInt());
          })
          .Default(std::nullopt);
  return result ? FloatAttr::get(op->getResult(0).getType(), *result)
                : TypedAttr();
}

/// Folds the scalar form of `op`. It works on a copy, since folders may change
/// an op in place.
static TypedAttr foldScalar(Operation *op, ArrayRef<Attribute> operands) {
  if (op->getNumResults() != 1 || op->getNumRegions())
    return {};
  Block scratch;
  Operation *copy = op->clone();
  scratch.push_back(copy);
  copy->getResult(0).setType(getElementTypeOrSelf(op->getResult(0)));
  for (OpOperand &operand : copy->getOpOperands())
    operand.set(
        scratch.addArgument(getElementTypeOrSelf(operand.get()), op->getLoc()));
  SmallVector<OpFoldResult> results;
  if (failed(copy->fold(operands, results)) || results.empty())
    return foldMath(copy, operands);
  auto result = dyn_cast<Attribute>(results[0]);
  if (auto argument =
          dyn_cast_if_present<BlockArgument>(dyn_cast<Value>(results[0])))
    result = operands[argument.getArgNumber()];
  return isa_and_present<IntegerAttr, FloatAttr>(result)
             ? cast<TypedAttr>(result)
             : TypedAttr();
}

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

static std::optional<Elements> evaluateTensor(Value value, unsigned depth);

static ArrayRef<int64_t> getShape(Value value) {
  auto type = dyn_cast<ShapedType>(value.getType());
  return type ? type.getShape() : ArrayRef<int64_t>();
}

static int64_t getPosition(ArrayRef<int64_t> index, ArrayRef<int64_t> shape) {
  int64_t position = 0;
  for (auto [i, size] : llvm::zip(index, shape))
    position = position * size + i;
  return position;
}

/// The row-major positions, in a tensor of `shape`, of the elements of a slice.
static SmallVector<int64_t> getPositions(ArrayRef<int64_t> shape,
                                         ArrayRef<int64_t> offsets,
                                         ArrayRef<int64_t> sizes,
                                         ArrayRef<int64_t> strides = {}) {
  SmallVector<int64_t> positions, steps = computeSuffixProduct(sizes);
  for (int64_t i : llvm::seq(llvm::product_of(sizes))) {
    SmallVector<int64_t> index = delinearize(i, steps);
    for (auto [dim, at] : llvm::enumerate(index))
      at = offsets[dim] + at * (strides.empty() ? 1 : strides[dim]);
    positions.push_back(getPosition(index, shape));
  }
  return positions;
}

static std::optional<Elements> evaluateLinalg(linalg::LinalgOp op,
                                              unsigned depth) {
  SmallVector<int64_t> ranges = op.getStaticLoopRanges();
  if (op->getNumResults() != 1 || op.hasDynamicShape() ||
      llvm::product_of(ranges) > 4 * kMaxElements)
    return std::nullopt;
  SmallVector<Elements> operands;
  for (OpOperand &operand : op->getOpOperands()) {
    std::optional<Elements> elements =
        op.payloadUsesValueFromOperand(&operand)
            ? evaluateTensor(operand.get(), depth)
            : Elements(llvm::product_of(getShape(operand.get())));
    if (!elements)
      return std::nullopt;
    operands.push_back(std::move(*elements));
  }
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  SmallVector<int64_t> steps = computeSuffixProduct(ranges);
  for (int64_t i : llvm::seq(llvm::product_of(ranges))) {
    SmallVector<int64_t> loops = delinearize(i, steps);
    Elements arguments;
    int64_t position = 0;
    for (auto [operand, map, elements] :
         llvm::zip(op->getOperands(), maps, operands)) {
      auto index = llvm::map_to_vector(map.getResults(), [&](AffineExpr expr) {
        return evaluate(expr, loops);
      });
      position = getPosition(index, getShape(operand));
      arguments.push_back(elements[position]);
    }
    TypedAttr result = evaluateBody(*op.getBlock(), arguments, loops);
    if (!result)
      return std::nullopt;
    operands.back()[position] = result;
  }
  return operands.back();
}

static std::optional<Elements> evaluateSlice(tensor::ExtractSliceOp op,
                                             unsigned depth) {
  std::optional<Elements> source = evaluateTensor(op.getSource(), depth);
  if (!source || op->getNumOperands() != 1)
    return std::nullopt;
  return llvm::map_to_vector(
      getPositions(getShape(op.getSource()), op.getStaticOffsets(),
                   op.getStaticSizes(), op.getStaticStrides()),
      [&](int64_t position) { return (*source)[position]; });
}

/// Copies the elements of `part` to `offsets` in `whole`, which has `shape`.
static bool place(Value part, ArrayRef<int64_t> offsets, Elements &whole,
                  ArrayRef<int64_t> shape, unsigned depth) {
  std::optional<Elements> elements = evaluateTensor(part, depth);
  if (!elements)
    return false;
  for (auto [element, position] :
       llvm::zip(*elements, getPositions(shape, offsets, getShape(part))))
    whole[position] = element;
  return true;
}

static std::optional<Elements> evaluateConcat(tensor::ConcatOp op,
                                              unsigned depth) {
  Elements result(op.getType().getNumElements());
  SmallVector<int64_t> offsets(op.getRank());
  for (Value input : op.getInputs()) {
    if (!place(input, offsets, result, getShape(op), depth))
      return std::nullopt;
    offsets[op.getDim()] += getShape(input)[op.getDim()];
  }
  return result;
}

static std::optional<Elements> evaluatePad(tensor::PadOp op, unsigned depth) {
  Value padding = op.getConstantPaddingValue();
  Attribute attr = padding ? getSplatConstant(padding) : Attribute();
  Elements result(op.getType().getNumElements(), attr);
  if (!attr || op->getNumOperands() != 1 ||
      llvm::any_of(
          llvm::concat<const int64_t>(op.getStaticLow(), op.getStaticHigh()),
          [](int64_t amount) { return amount < 0; }) ||
      !place(op.getSource(), op.getStaticLow(), result, getShape(op), depth))
    return std::nullopt;
  return result;
}

static std::optional<Elements> evaluateTensor(Value value, unsigned depth) {
  ArrayRef<int64_t> shape = getShape(value);
  if (++depth > kMaxDepth || ShapedType::isDynamicShape(shape) ||
      llvm::product_of(shape) > kMaxElements)
    return std::nullopt;
  int64_t count = llvm::product_of(shape);
  if (TypedAttr splat = getSplatConstant(value))
    return Elements(count, splat);
  if (std::optional<ConstantData> data = ConstantData::get(value))
    return llvm::map_to_vector(llvm::seq(count), [&](int64_t i) -> Attribute {
      return getElement(*data, i);
    });
  if (!value.getDefiningOp())
    return std::nullopt;
  return TypeSwitch<Operation *, std::optional<Elements>>(value.getDefiningOp())
      .Case<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(
          [&](auto op) { return evaluateTensor(op.getSrc(), depth); })
      .Case([&](tensor::ExtractSliceOp op) { return evaluateSlice(op, depth); })
      .Case([&](tensor::ConcatOp op) { return evaluateConcat(op, depth); })
      .Case([&](tensor::PadOp op) { return evaluatePad(op, depth); })
      .Case([&](linalg::LinalgOp op) { return evaluateLinalg(op, depth); })
      .Default(std::nullopt);
}

std::optional<Elements> quant_ops::evaluateElements(Value value) {
  return evaluateTensor(value, 0);
}

std::optional<SmallVector<double>> quant_ops::evaluateFloats(Value value) {
  std::optional<Elements> elements = evaluateElements(value);
  if (!elements || !isa<FloatType>(getElementTypeOrSelf(value)))
    return std::nullopt;
  return llvm::map_to_vector(*elements, toDouble);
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
