//===- Evaluator.cpp - Shapes that the graph computes ---------------------===//

#include "Import/Onnx/Evaluator.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using quant_ops::onnx::Evaluator;
using Elements = Evaluator::Elements;
using Index = SmallVector<int64_t>;

static ArrayRef<int64_t> getShape(Value value) {
  auto type = dyn_cast<ShapedType>(value.getType());
  return type ? type.getShape() : ArrayRef<int64_t>();
}

static int64_t getPosition(Value tensor, ArrayRef<int64_t> index) {
  return linearize(index, computeSuffixProduct(getShape(tensor)));
}

static void forEachIndex(ArrayRef<int64_t> shape,
                         function_ref<void(Index)> visit) {
  Index strides = computeSuffixProduct(shape);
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
    return TypeSwitch<Operation *, Elements>(op)
        .Case<linalg::LinalgOp, tensor::ExtractSliceOp, tensor::ConcatOp>(
            [&](auto known) { return evaluate(known); })
        .Case<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(
            [&](auto reshape) { return get(reshape.getSrc()); })
        .Case([&](tensor::EmptyOp empty) {
          return Elements(empty.getType().getNumElements(),
                          UnitAttr::get(op->getContext()));
        })
        .Default([&](Operation *) {
          return isa<ShapedType>(op->getResult(0).getType())
                     ? Elements{Attribute()}
                     : Elements{evaluateScalar(op, {})};
        });
  }

private:
  Attribute getScalar(Value value) {
    auto local = locals.find(value);
    return local != locals.end() ? local->second : get(value).front();
  }

  Attribute evaluate(tensor::ExtractOp op) {
    Index index;
    for (auto [value, size] :
         llvm::zip_equal(op.getIndices(), getShape(op.getTensor()))) {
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
    auto operands = llvm::map_to_vector(
        op->getOperands(), [&](Value value) { return getScalar(value); });
    if (!llvm::all_of(operands, llvm::IsaAndPresentPred<TypedAttr>))
      return {};
    // A folder may rewrite its op for these very operands.
    OwningOpRef<Operation *> copy = op->clone();
    SmallVector<OpFoldResult> results;
    if (failed(copy.get()->fold(operands, results)) || results.empty())
      return {};
    if (auto value = dyn_cast<Value>(results.front()))
      return getScalar(value);
    return dyn_cast<TypedAttr>(cast<Attribute>(results.front()));
  }

  Elements evaluate(linalg::LinalgOp op) {
    Index ranges = op.getStaticLoopRanges();
    if (ShapedType::getNumElements(ranges) > Evaluator::maxElements)
      return {Attribute()};
    Elements result = get(op.getDpsInits().front());
    Block &body = *op.getBlock();
    forEachIndex(ranges, [&](const Index &loops) {
      int64_t position = 0;
      for (OpOperand *operand : op.getOpOperandsMatchingBBargs()) {
        position = getPosition(
            operand->get(), op.getMatchingIndexingMap(operand).compose(loops));
        locals[op.getMatchingBlockArgument(operand)] =
            (op.isDpsInit(operand) ? result : get(operand->get()))[position];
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
    forEachIndex(op.getStaticSizes(), [&](Index index) {
      for (auto [entry, start, step] :
           llvm::zip_equal(index, op.getStaticOffsets(), op.getStaticStrides()))
        entry = start + entry * step;
      result.push_back(get(op.getSource())[getPosition(op.getSource(), index)]);
    });
    return result;
  }

  Elements evaluate(tensor::ConcatOp op) {
    Elements result;
    forEachIndex(getShape(op), [&](Index index) {
      auto input = op.getInputs().begin();
      for (int64_t &entry = index[op.getDim()];
           entry >= getShape(*input)[op.getDim()]; ++input)
        entry -= getShape(*input)[op.getDim()];
      result.push_back(get(*input)[getPosition(*input, index)]);
    });
    return result;
  }

  function_ref<const Elements &(Value)> get;
  DenseMap<Value, Attribute> locals;
};
} // namespace

static bool canEvaluate(Value value) {
  Operation *op = value.getDefiningOp();
  return op && op->getNumResults() == 1 &&
         op->getName().getDialectNamespace() != "quant_ops" &&
         ShapedType::getNumElements(getShape(value)) <= Evaluator::maxElements;
}

std::optional<Elements> Evaluator::evaluate(Value value) {
  // A chain of ops may be longer than the stack allows a recursion to be.
  SmallVector<Value> stack{value};
  while (!stack.empty()) {
    Value next = stack.back();
    if (known.contains(next) || !canEvaluate(next)) {
      known.try_emplace(stack.pop_back_val());
      continue;
    }
    Operation *op = next.getDefiningOp();
    SetVector<Value> needed(op->operand_begin(), op->operand_end());
    getUsedValuesDefinedAbove(op->getRegions(), needed);
    llvm::copy_if(needed, std::back_inserter(stack),
                  [&](Value other) { return !known.contains(other); });
    if (stack.back() != next)
      continue;

    Elements elements{Attribute()};
    if (DenseElementsAttr dense; matchPattern(next, m_Constant(&dense)))
      elements = llvm::to_vector<1>(dense.getValues<Attribute>());
    else if (llvm::all_of(needed,
                          [&](Value v) { return known[v].has_value(); }))
      elements = Interpreter([&](Value v) -> const Elements & {
                   return *known[v]; // NOLINT(*-unchecked-optional-access)
                 }).run(op);
    if (llvm::is_contained(elements, Attribute()))
      known[next] = std::nullopt;
    else
      known[next] = std::move(elements);
  }
  std::optional<Elements> result = known[value];
  // The elements of a `tensor.empty` only keep a place.
  if (result && llvm::any_of(*result, llvm::IsaPred<UnitAttr>))
    return std::nullopt;
  return result;
}
