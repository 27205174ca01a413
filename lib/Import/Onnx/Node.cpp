//===- Node.cpp - A node as its importer sees it --------------------------===//

#include "Import/Onnx/Node.h"

#include "Analysis/Names.h"
#include "Import/Common/Scalarize.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;

const OpImporter *onnx::findImporter(StringRef opType) {
  static const auto ops = [] {
    llvm::StringMap<const OpImporter *> table;
    for (ArrayRef<OpImporter> family :
         {getActivationOps(),    getAttentionOps(),    getBlockQuantizedOps(),
          getEinsumOps(),        getElementwiseOps(),  getFourierOps(),
          getGroupQueryOps(),    getIndexingOps(),     getMovementOps(),
          getNormalizationOps(), getQuantizedOps(),    getPoolingOps(),
          getProductOps(),       getQuantizationOps(), getRecurrentOps(),
          getReductionOps(),     getResizeOps(),       getRotaryOps(),
          getSelectionOps(),     getShapeOps()})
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

static std::string describeElement(Tensor tensor) {
  bool isUnsigned = tensor.isUnsigned && !tensor.scalarType().isInteger(1);
  return llvm::formatv("{0}{1}", isUnsigned ? "u" : "", tensor.scalarType());
}

LogicalResult Node::checkInput(size_t number, char kind, Tensor &first) {
  Tensor tensor = inputs[number];
  if (llvm::isLower(kind) && failed(checkStatic(b.sizes(tensor))))
    return failure();
  kind = llvm::toUpper(kind);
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
  std::string kinds;
  SmallVector<bool> isRequired;
  for (auto [i, letter] : llvm::enumerate(op.inputs)) {
    if (!llvm::isAlpha(letter))
      continue;
    StringRef before = op.inputs.take_front(i);
    kinds += letter;
    isRequired.push_back(!before.contains('|') && !before.ends_with("?"));
  }
  bool isVariadic = op.inputs.ends_with("*");
  if (inputs.size() > kinds.size() && !isVariadic)
    return error() << "takes at most " << kinds.size() << " inputs, not "
                   << inputs.size();
  Tensor first;
  for (size_t i : llvm::seq(std::max(inputs.size(), kinds.size()))) {
    size_t letter = std::min(i, kinds.size() - 1);
    if (!input(i) && isRequired[letter])
      return error() << "input " << i << " is missing";
    if (input(i) && failed(checkInput(i, kinds[letter], first)))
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
  if (!tensor.isStatic() || tensor.size() > maxElements ||
      matchPattern(tensor, m_Constant()))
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
            << "constants and from the static sizes of the model's inputs";
  return elements;
}

std::optional<Sizes> Node::getSizes(size_t number) {
  Tensor tensor = input(number);
  if (!tensor)
    return Sizes();
  if (failed(checkStatic(b.sizes(tensor))))
    return std::nullopt;
  if (tensor.size() > importer::maxScalarized || isKnown(number)) {
    std::optional<Shape> values = getInts(number);
    return values ? std::optional(toIndices(*values)) : std::nullopt;
  }
  return llvm::map_to_vector(importer::scalarize(b, tensor), [&](Value size) {
    return b.solver.toIndex(size);
  });
}

std::optional<Sizes> Node::getSizes(size_t number, StringRef attribute) {
  Shape given = get<Shape>(attribute).value_or(Shape());
  return input(number) ? getSizes(number) : toIndices(given);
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
