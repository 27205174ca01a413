//===- Scalarize.cpp - Small tensors as their elements --------------------===//

#include "Import/Common/Scalarize.h"

#include "Eval/Interpreter.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::importer;

static constexpr unsigned maxDepth = 12;

static bool isSmall(Tensor tensor) {
  return tensor.isStatic() && tensor.size() <= maxScalarized;
}

/// Calls `fn` with each position in `shape`, in row-major order.
static void forEachPosition(ArrayRef<int64_t> shape,
                            function_ref<void(SmallVector<int64_t>)> fn) {
  SmallVector<int64_t> strides = computeStrides(shape);
  for (int64_t i : llvm::seq(ShapedType::getNumElements(shape)))
    fn(delinearize(i, strides));
}

static int64_t getOffset(Tensor tensor, ArrayRef<int64_t> position) {
  return linearize(position, computeStrides(tensor.shape()));
}

namespace {
using Elements = SmallVector<Value>;

class Scalarizer {
public:
  explicit Scalarizer(LayerBuilder &b) : b(b) {}
  Elements get(Tensor tensor);

private:
  /// These return no elements if they cannot follow `op`.
  Elements follow(Operation *op);
  Elements follow(tensor::ExtractSliceOp op);
  Elements follow(tensor::ConcatOp op);
  Elements follow(linalg::LinalgOp op);
  /// Returns what the body yields at `loops`, given its arguments in `values`.
  Value runBody(linalg::LinalgOp op, ArrayRef<int64_t> loops,
                IRMapping &values);

  LayerBuilder &b;
  DenseMap<Value, Elements> known;
  unsigned depth = 0;
};
} // namespace

Elements Scalarizer::follow(tensor::ExtractSliceOp op) {
  if (op->getNumOperands() != 1 || !isSmall(op.getSource()))
    return {};
  Elements source = get(op.getSource()), elements;
  forEachPosition(op.getStaticSizes(), [&](SmallVector<int64_t> at) {
    for (auto [index, offset, stride] :
         llvm::zip_equal(at, op.getStaticOffsets(), op.getStaticStrides()))
      index = offset + index * stride;
    elements.push_back(source[getOffset(op.getSource(), at)]);
  });
  return elements;
}

Elements Scalarizer::follow(tensor::ConcatOp op) {
  if (!llvm::all_of(op.getInputs(), isSmall))
    return {};
  Tensor result = op.getResult();
  Elements elements(result.size());
  int64_t start = 0;
  for (Tensor part : op.getInputs()) {
    Elements source = get(part);
    forEachPosition(part.shape(), [&](SmallVector<int64_t> at) {
      Value element = source[getOffset(part, at)];
      at[op.getDim()] += start;
      elements[getOffset(result, at)] = element;
    });
    start += part.shape()[op.getDim()];
  }
  return elements;
}

Value Scalarizer::runBody(linalg::LinalgOp op, ArrayRef<int64_t> loops,
                          IRMapping &values) {
  for (Operation &step : op.getBlock()->without_terminator()) {
    Value result;
    if (auto index = dyn_cast<linalg::IndexOp>(step)) {
      result = Index(loops[index.getDim()]).get(b);
    } else if (auto extract = dyn_cast<tensor::ExtractOp>(step)) {
      Tensor source = extract.getTensor();
      SmallVector<int64_t> at;
      for (auto [index, size] :
           llvm::zip_equal(extract.getIndices(), source.shape())) {
        at.push_back(
            getConstantIntValue(values.lookupOrDefault(index)).value_or(-1));
        if (at.back() < 0 || at.back() >= size || !isSmall(source))
          return {};
      }
      result = get(source)[getOffset(source, at)];
    } else {
      result = b.solver.simplifyScalar(b.clone(step, values)->getResult(0));
    }
    values.map(step.getResult(0), result);
  }
  return values.lookupOrDefault(op.getBlock()->getTerminator()->getOperand(0));
}

Elements Scalarizer::follow(linalg::LinalgOp op) {
  if (!canInterpret(op) ||
      llvm::product_of(op.getStaticLoopRanges(), 1.0) > maxScalarized ||
      !llvm::all_of(op->getOperands(), [](Value operand) {
        return !isa<TensorType>(operand.getType()) || isSmall(operand);
      }))
    return {};
  OpOperand &init = *op.getDpsInitOperand(0);
  Elements elements(Tensor(init.get()).size());
  if (op.payloadUsesValueFromOperand(&init) || !writesEveryElement(init))
    elements = get(init.get());
  forEachPosition(op.getStaticLoopRanges(), [&](ArrayRef<int64_t> loops) {
    auto locate = [&](OpOperand &operand) {
      return getOffset(operand.get(),
                       op.getMatchingIndexingMap(&operand).compose(loops));
    };
    IRMapping values;
    for (OpOperand *input : op.getDpsInputOperands())
      if (op.payloadUsesValueFromOperand(input))
        values.map(op.getMatchingBlockArgument(input),
                   op.isScalar(input) ? input->get()
                                      : get(input->get())[locate(*input)]);
    Value &element = elements[locate(init)];
    if (element)
      values.map(op.getMatchingBlockArgument(&init), element);
    if (element || !op.payloadUsesValueFromOperand(&init))
      element = runBody(op, loops, values);
  });
  return llvm::is_contained(elements, Value()) ? Elements() : elements;
}

Elements Scalarizer::follow(Operation *op) {
  return TypeSwitch<Operation *, Elements>(op)
      .Case([](tensor::FromElementsOp parts) { return parts.getElements(); })
      .Case<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp>(
          [&](auto) {
            Tensor source = op->getOperand(0);
            return isSmall(source) ? get(source) : Elements();
          })
      .Case<tensor::ExtractSliceOp, tensor::ConcatOp, linalg::LinalgOp>(
          [&](auto typed) { return follow(typed); })
      .Default([](Operation *) { return Elements(); });
}

Elements Scalarizer::get(Tensor tensor) {
  if (auto entry = known.find(tensor); entry != known.end())
    return entry->second;
  Elements elements;
  if (Operation *op = tensor.getDefiningOp(); op && depth < maxDepth) {
    ++depth;
    elements = follow(op);
    --depth;
  }
  if (elements.empty())
    forEachPosition(tensor.shape(), [&](ArrayRef<int64_t> at) {
      elements.push_back(extractElement(b, tensor, toIndices(at)));
    });
  for (Value &element : elements)
    element = b.solver.simplifyScalar(element);
  return known[tensor] = elements;
}

SmallVector<Value> importer::scalarize(LayerBuilder &b, Tensor tensor) {
  assert(isSmall(tensor) && "the tensor is too large to follow");
  return Scalarizer(b).get(tensor);
}
