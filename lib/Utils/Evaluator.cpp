//===- Evaluator.cpp - Interpreting IR on small tensors -------------------===//

#include "Utils/Evaluator.h"

#include "Dialect/Shapes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;
using Elements = Evaluator::Elements;
using Indices = SmallVector<int64_t>;

TypedAttr quant_ops::getElement(const ConstantData &data, int64_t index) {
  Type type = data.getElementType();
  if (auto real = dyn_cast<FloatType>(type))
    return FloatAttr::get(real,
                          APFloat(real.getFloatSemantics(),
                                  APInt(real.getWidth(), data.getBits(index))));
  return IntegerAttr::get(type,
                          data.getInteger(index, type.isUnsignedInteger()));
}

/// What upstream's folders leave alone, mostly because the result is NaN.
static TypedAttr foldMath(Operation *op, ArrayRef<Attribute> operands) {
  auto x = [&](unsigned i) {
    return cast<FloatAttr>(operands[i]).getValueAsDouble();
  };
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

TypedAttr quant_ops::foldScalar(Operation *op, ArrayRef<Attribute> operands) {
  if (op->getNumResults() != 1 || op->getNumRegions())
    return {};
  // A folder may change its op in place.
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

static int64_t getPosition(Value tensor, ArrayRef<int64_t> index) {
  return linearize(index, computeSuffixProduct(getShapeOf(tensor)));
}

static void forEachIndex(ArrayRef<int64_t> shape,
                         function_ref<void(Indices)> visit) {
  Indices strides = computeSuffixProduct(shape);
  for (int64_t position : llvm::seq(ShapedType::getNumElements(shape)))
    visit(delinearize(position, strides));
}

namespace {
/// Evaluates one op, all of whose dependencies are known. An element that
/// cannot be computed is null.
class Interpreter {
public:
  explicit Interpreter(function_ref<const Elements &(Value)> get) : get(get) {}

  Elements run(Operation *op) {
    int64_t count = ShapedType::getNumElements(getShapeOf(op->getResult(0)));
    return TypeSwitch<Operation *, Elements>(op)
        .Case<linalg::LinalgOp, tensor::ExtractSliceOp, tensor::ConcatOp,
              tensor::PadOp>([&](auto known) { return evaluate(known); })
        .Case<tensor::CastOp, tensor::ExpandShapeOp, tensor::CollapseShapeOp>(
            [&](Operation *view) { return get(view->getOperand(0)); })
        .Case([&](tensor::SplatOp splat) {
          return Elements(count, getScalar(splat.getInput()));
        })
        .Case([&](tensor::EmptyOp) {
          return Elements(count, UnitAttr::get(op->getContext()));
        })
        .Default([&](Operation *) -> Elements {
          if (!isa<ShapedType>(op->getResult(0).getType()))
            return {evaluateScalar(op, {})};
          if (!op->hasTrait<OpTrait::Elementwise>())
            return {Attribute()};
          return llvm::map_to_vector(llvm::seq(count), [&](int64_t i) {
            return fold(op, [&](Value operand) {
              return get(operand)[getShapeOf(operand).empty() ? 0 : i];
            });
          });
        });
  }

private:
  Attribute getScalar(Value value) {
    auto local = locals.find(value);
    return local != locals.end() ? local->second : get(value).front();
  }

  Attribute evaluate(tensor::ExtractOp op) {
    Indices index;
    for (auto [value, size] :
         llvm::zip_equal(op.getIndices(), getShapeOf(op.getTensor()))) {
      auto entry = dyn_cast_if_present<IntegerAttr>(getScalar(value));
      if (!entry || entry.getValue().uge(size))
        return {};
      index.push_back(entry.getInt());
    }
    return get(op.getTensor())[getPosition(op.getTensor(), index)];
  }

  Attribute evaluateScalar(Operation *op, ArrayRef<int64_t> loops) {
    if (auto index = dyn_cast<linalg::IndexOp>(op))
      return IntegerAttr::get(index.getType(), loops[index.getDim()]);
    if (auto extract = dyn_cast<tensor::ExtractOp>(op))
      return evaluate(extract);
    return fold(op, [&](Value operand) -> Attribute {
      return isa<ShapedType>(operand.getType()) ? nullptr : getScalar(operand);
    });
  }

  static Attribute fold(Operation *op, function_ref<Attribute(Value)> read) {
    auto operands = llvm::map_to_vector(op->getOperands(), read);
    if (!llvm::all_of(operands, llvm::IsaAndPresentPred<TypedAttr>))
      return {};
    return foldScalar(op, operands);
  }

  Elements evaluate(linalg::LinalgOp op) {
    Elements result(ShapedType::getNumElements(getShapeOf(op->getResult(0))),
                    UnitAttr::get(op.getContext()));
    if (op.payloadUsesValueFromOperand(op.getDpsInitOperand(0)))
      result = get(op.getDpsInits().front());
    Block &body = *op.getBlock();
    SmallVector<AffineMap> maps = op.getIndexingMapsArray();
    forEachIndex(op.getStaticLoopRanges(), [&](const Indices &loops) {
      int64_t position = 0;
      for (auto [operand, map] : llvm::zip(op->getOpOperands(), maps)) {
        position = getPosition(
            operand.get(),
            llvm::map_to_vector(map.getResults(), [&](AffineExpr expr) {
              return quant_ops::evaluate(expr, loops);
            }));
        if (op.payloadUsesValueFromOperand(&operand))
          locals[op.getMatchingBlockArgument(&operand)] =
              (op.isDpsInit(&operand) ? result : get(operand.get()))[position];
      }
      for (Operation &scalar : body.without_terminator()) {
        Attribute value = evaluateScalar(&scalar, loops);
        locals[scalar.getResult(0)] = value;
      }
      result[position] = getScalar(body.getTerminator()->getOperand(0));
    });
    return result;
  }

  Elements evaluate(tensor::ExtractSliceOp op) {
    Elements result;
    forEachIndex(op.getStaticSizes(), [&](Indices index) {
      for (auto [entry, start, step] :
           llvm::zip_equal(index, op.getStaticOffsets(), op.getStaticStrides()))
        entry = start + entry * step;
      result.push_back(get(op.getSource())[getPosition(op.getSource(), index)]);
    });
    return result;
  }

  Elements evaluate(tensor::ConcatOp op) {
    Elements result;
    forEachIndex(getShapeOf(op), [&](Indices index) {
      auto input = op.getInputs().begin();
      for (int64_t &entry = index[op.getDim()];
           entry >= getShapeOf(*input)[op.getDim()]; ++input)
        entry -= getShapeOf(*input)[op.getDim()];
      result.push_back(get(*input)[getPosition(*input, index)]);
    });
    return result;
  }

  Elements evaluate(tensor::PadOp op) {
    Value padding = op.getConstantPaddingValue();
    Attribute outside;
    if (padding && !matchPattern(padding, m_Constant(&outside)))
      outside = getScalar(padding);
    Elements result;
    forEachIndex(getShapeOf(op), [&](Indices index) {
      bool isInside = true;
      for (auto [entry, low, size] : llvm::zip_equal(
               index, op.getStaticLow(), getShapeOf(op.getSource()))) {
        entry -= low;
        isInside &= entry >= 0 && entry < size;
      }
      result.push_back(
          isInside ? get(op.getSource())[getPosition(op.getSource(), index)]
                   : outside);
    });
    return result;
  }

  function_ref<const Elements &(Value)> get;
  DenseMap<Value, Attribute> locals;
};
} // namespace

bool Evaluator::canEvaluate(Value value) const {
  auto isSmall = [](ArrayRef<int64_t> shape, int64_t limit) {
    return ShapedType::isStaticShape(shape) &&
           ShapedType::getNumElements(shape) <= limit;
  };
  Operation *op = value.getDefiningOp();
  Type type = value.getType();
  if (!op || op->getNumResults() != 1 ||
      !(type.isIntOrIndexOrFloat() || isa<RankedTensorType>(type)) ||
      !isSmall(getShapeOf(value), maxElements))
    return false;
  if (isa<tensor::ExtractSliceOp, tensor::PadOp>(op))
    return op->getNumOperands() == 1;
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  return !structured ||
         (!structured.hasDynamicShape() &&
          isSmall(structured.getStaticLoopRanges(), 4 * maxElements) &&
          llvm::all_of(structured.getBlock()->without_terminator(),
                       [](Operation &inner) {
                         return inner.getNumResults() == 1 &&
                                !inner.getNumRegions();
                       }));
}

/// The values whose elements `op` reads.
static SetVector<Value> getDependencies(Operation *op) {
  SetVector<Value> needed;
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  for (OpOperand &operand : op->getOpOperands())
    if (!structured || structured.payloadUsesValueFromOperand(&operand))
      needed.insert(operand.get());
  getUsedValuesDefinedAbove(op->getRegions(), needed);
  return needed;
}

static std::optional<Elements> getConstant(Value value) {
  if (DenseElementsAttr dense; matchPattern(value, m_Constant(&dense)))
    return llvm::to_vector(dense.getValues<Attribute>());
  std::optional<ConstantData> data = ConstantData::get(value);
  if (!data)
    return std::nullopt;
  return llvm::map_to_vector(
      llvm::seq(data->size()),
      [&](int64_t i) -> Attribute { return getElement(*data, i); });
}

std::optional<Elements> Evaluator::evaluate(Value value) {
  // A chain of ops may be longer than the stack allows a recursion to be. The
  // values on it count as unknown, which ends a cycle.
  SmallVector<Value> chain;
  auto enter = [&](Value next) {
    if (known.try_emplace(next).second && canEvaluate(next) &&
        !(known[next] = getConstant(next)) && chain.size() < maxDepth)
      chain.push_back(next);
  };
  enter(value);
  while (!chain.empty()) {
    Operation *op = chain.back().getDefiningOp();
    SetVector<Value> needed = getDependencies(op);
    const Value *missing = llvm::find_if(needed, [&](Value other) {
      auto entry = known.find(other);
      return entry == known.end() || !entry->second;
    });
    if (missing != needed.end() && !known.contains(*missing)) {
      enter(*missing);
      continue;
    }
    chain.pop_back();
    if (missing != needed.end())
      continue;
    Elements elements = Interpreter([&](Value v) -> const Elements & {
                          return *known[v];
                        }).run(op);
    if (!llvm::is_contained(elements, Attribute()))
      known[op->getResult(0)] = std::move(elements);
  }
  std::optional<Elements> result = known[value];
  // The elements of a `tensor.empty` only keep a place.
  if (result && llvm::any_of(*result, llvm::IsaPred<UnitAttr>))
    return std::nullopt;
  return result;
}
