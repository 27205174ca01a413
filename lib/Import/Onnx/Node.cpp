//===- Node.cpp - A node as its importer sees it --------------------------===//

#include "Import/Onnx/Node.h"

#include "Analysis/Limits.h"
#include "Analysis/Names.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Traits.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;

const OpImporter *onnx::findImporter(StringRef opType) {
  static const auto ops = [] {
    llvm::StringMap<const OpImporter *> table;
    for (ArrayRef<OpImporter> family :
         {getActivationOps(), getBlockQuantizedOps(), getElementwiseOps(),
          getIndexingOps(), getMovementOps(), getQuantizedOps(),
          getPoolingOps(), getProductOps(), getQuantizationOps(),
          getReductionOps(), getResizeOps(), getShapeOps()})
      for (const OpImporter &op : family)
        table[op.opType] = &op;
    return table;
  }();
  return ops.lookup(opType);
}

std::string onnx::describe(ArrayRef<int64_t> values) {
  return llvm::formatv("[{0}]", llvm::iterator_range(values));
}

InFlightDiagnostic Node::error() {
  return emitError(b.getLoc()) << description.opType << ": ";
}

void Node::assertAll(Tensor tensor, function_ref<Value(Value)> test,
                     const Twine &message) {
  Type i32 = b.getI32Type();
  auto update = [&](Value x, Value all) {
    return b.op<arith::AndIOp>(all, b.op<arith::ExtUIOp>(i32, test(x)));
  };
  Value fine = reduceDims(b, tensor, llvm::to_vector(llvm::seq(tensor.rank())),
                          createInteger(b, i32, 1), update);
  cf::AssertOp::create(
      b, b.op<arith::TruncIOp>(b.getI1Type(), b.scalar(fold(fine))),
      (description.name + ": " + message).str());
}

static std::string describeElement(Tensor tensor) {
  bool isUnsigned = tensor.isUnsigned && !tensor.scalarType().isInteger(1);
  return llvm::formatv("{0}{1}", isUnsigned ? "u" : "", tensor.scalarType());
}

LogicalResult Node::checkInput(size_t number, char kind, Tensor &first) {
  Tensor tensor = inputs[number];
  Type type = tensor.scalarType();
  bool isFloat = tensor.isFloat() && type.getIntOrFloatBitWidth() >= 16;
  StringRef wanted;
  if ((kind == 'F' || kind == 'S') && !isFloat)
    wanted = "a float of 16 bits or more";
  else if (kind == 'N' && !isFloat && (tensor.isFloat() || type.isInteger(1)))
    wanted = "an integer, or a float of 16 bits or more";
  else if (kind == 'B' && !type.isInteger(1))
    wanted = "bool";
  else if (kind == 'I' && !type.isInteger(32) && !type.isInteger(64))
    wanted = "int32 or int64";
  if (!wanted.empty())
    return error() << "input " << number << " must be " << wanted << ", not "
                   << describeElement(tensor);
  if (!StringRef("TNF").contains(kind))
    return success();
  if (!first)
    first = tensor;
  if (first.element() != tensor.element())
    return error() << "input " << number << " must be "
                   << describeElement(first) << " like the others, not "
                   << describeElement(tensor);
  return success();
}

LogicalResult Node::importWith(const OpImporter &op) {
  auto [required, optional] = op.inputs.rtrim('*').split('|');
  std::string kinds = (required + optional).str();
  bool isVariadic = op.inputs.ends_with("*");
  if (inputs.size() > kinds.size() && !isVariadic)
    return error() << "takes at most " << kinds.size() << " inputs, not "
                   << inputs.size();
  Tensor first;
  for (size_t i : llvm::seq(std::max(inputs.size(), required.size()))) {
    if (!input(i) && (i < required.size() || (isVariadic && optional.empty())))
      return error() << "input " << i << " is missing";
    if (input(i) &&
        failed(checkInput(i, kinds[std::min(i, kinds.size() - 1)], first)))
      return failure();
  }
  return op.convert(*this);
}

LogicalResult Node::checkAttributes() {
  for (StringRef name : description.attributes.keys())
    if (!used.contains(name))
      return error() << "attribute '" << escapeControls(name)
                     << "' is not supported, or is of the wrong kind";
  return success();
}

LogicalResult Node::require(StringRef name) {
  if (description.attributes.contains(name))
    return success();
  return error() << "attribute '" << name << "' is missing";
}

std::optional<StringRef> Node::getChoice(StringRef name,
                                         ArrayRef<StringRef> choices) {
  std::string value = get<std::string>(name).value_or(choices.front().str());
  if (const auto *choice = llvm::find(choices, value); choice != choices.end())
    return *choice;
  error() << name << " '" << escapeControls(value)
          << "' is not supported; these are: " << llvm::join(choices, ", ");
  return std::nullopt;
}

std::optional<ElementType> Node::getElementType(StringRef name,
                                                ElementType fallback) {
  int64_t code = getInt(name, 0);
  if (code == 0 && fallback.type)
    return fallback;
  llvm::Expected<ElementType> type = readElementType(b.getContext(), code);
  if (type)
    return *type;
  error() << name << ": " << toString(type.takeError());
  return std::nullopt;
}

Tensor Node::fold(Tensor tensor, int64_t maxElements) {
  if (tensor.size() > maxElements || matchPattern(tensor, m_Constant()))
    return tensor;
  std::optional<HostTensor> elements = constants.evaluate(tensor);
  if (!elements)
    return tensor;
  return tensor.with(
      b.constant(tensor.shape(), tensor.scalarType(), elements->getElements()));
}

std::optional<HostTensor> Node::evaluate(size_t number) {
  std::optional<HostTensor> elements = shapes.evaluate(input(number));
  if (!elements)
    error() << "input " << number << " decides a shape, so it must follow from "
            << "constants and from the shapes of the model's inputs";
  return elements;
}

std::optional<Shape> Node::getInts(size_t number, ArrayRef<int64_t> fallback) {
  if (!input(number))
    return Shape(fallback);
  std::optional<HostTensor> elements = evaluate(number);
  return elements ? std::optional(elements->getLanes()) : std::nullopt;
}

std::optional<Shape> Node::getInts(size_t number, StringRef attribute) {
  return getInts(number, get<Shape>(attribute).value_or(Shape()));
}

std::optional<SmallVector<double>> Node::getFloats(size_t number) {
  if (!input(number))
    return SmallVector<double>();
  std::optional<HostTensor> elements = evaluate(number);
  return elements ? std::optional(elements->getFloats()) : std::nullopt;
}

std::optional<Shape> Node::normalizeAxes(ArrayRef<int64_t> axes, int64_t rank) {
  Shape result;
  for (int64_t axis : axes) {
    if (axis < -rank || axis >= rank) {
      error() << "axis " << axis << " is out of range for rank " << rank;
      return std::nullopt;
    }
    if (llvm::is_contained(result, (axis + rank) % rank)) {
      error() << "axis " << axis << " is given twice";
      return std::nullopt;
    }
    result.push_back((axis + rank) % rank);
  }
  return result;
}

std::optional<int64_t> Node::getAxis(int64_t fallback, int64_t rank) {
  std::optional<Shape> axes = normalizeAxes(getInt("axis", fallback), rank);
  return axes ? std::optional(axes->front()) : std::nullopt;
}

std::optional<Shape> Node::broadcast(ArrayRef<Tensor> tensors) {
  auto shapes =
      llvm::map_to_vector(tensors, [](Tensor t) { return t.shape(); });
  Shape shape;
  for (ArrayRef<int64_t> next : shapes)
    if (!OpTrait::util::getBroadcastedShape(Shape(shape), next, shape)) {
      error() << "the shapes "
              << llvm::join(llvm::map_range(shapes, describe), " and ")
              << " do not broadcast";
      return std::nullopt;
    }
  return succeeded(checkShape(shape)) ? std::optional(shape) : std::nullopt;
}

LogicalResult Node::checkShape(ArrayRef<int64_t> shape) {
  if (llvm::any_of(shape, [](int64_t size) { return size < 0; }))
    return error() << "the shape " << describe(shape) << " has a negative size";
  if (llvm::Error fault = limits::checkShape(shape))
    return error() << toString(std::move(fault)) << " in " << describe(shape);
  return success();
}

LogicalResult Node::checkTable(int64_t size) {
  constexpr int64_t maxSize = 1 << 22;
  if (size <= maxSize)
    return success();
  return error() << "a table of " << size << " positions is over the limit of "
                 << maxSize;
}

LogicalResult Node::checkRank(Tensor tensor, int64_t least, int64_t most) {
  if (tensor.rank() >= least && tensor.rank() <= most)
    return success();
  bool isLow = tensor.rank() < least;
  return error() << "an input of shape " << describe(tensor.shape())
                 << " must have a rank of at " << (isLow ? "least " : "most ")
                 << (isLow ? least : most);
}

LogicalResult Node::checkFits(Tensor tensor, ArrayRef<int64_t> shape) {
  Shape both;
  if (OpTrait::util::getBroadcastedShape(tensor.shape(), shape, both) &&
      shape.equals(both))
    return success();
  return error() << "an input of shape " << describe(tensor.shape())
                 << " does not broadcast to " << describe(shape);
}
