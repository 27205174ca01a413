//===- Node.cpp - One operator, while it is imported ----------------------===//

#include "Import/TFLite/Node.h"

#include "Analysis/Names.h"
#include "Analysis/Parameters.h"
#include "Eval/Interpreter.h"
#include "mlir/Dialect/Traits.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::tflite;
using schema::ElementType;

/// The limit on a window and on padding, which keeps their products in range.
static constexpr int64_t maxExtent = 1 << 15;

static std::string quote(const Variable &variable) {
  return "'" + escapeControls(variable.name) + "'";
}

LogicalResult tflite::materialize(LayerBuilder &b, Variable &variable) {
  if (variable.value)
    return success();
  if (!variable.element.type)
    return emitError(b.getLoc())
           << quote(variable) << " is " << variable.getTypeName()
           << ", which is not supported";
  auto type = RankedTensorType::get(variable.shape, variable.element.type);
  if (variable.bytes.empty() && type.getNumElements() != 0)
    return emitError(b.getLoc()) << quote(variable)
                                 << " must be an input, a constant or the "
                                    "output of an earlier operator";
  variable.value =
      b.constant({DenseElementsAttr::getFromRawBuffer(type, variable.bytes),
                  type, variable.element.isUnsigned});
  return success();
}

CodeRange tflite::getRange(importer::ElementType element) {
  unsigned width = element.type.getIntOrFloatBitWidth();
  if (element.isUnsigned)
    return {0, llvm::maxUIntN(width)};
  return {llvm::minIntN(width), llvm::maxIntN(width)};
}

const void *Node::getEmptyTable() {
  static const flatbuffers::DetachedBuffer buffer = [] {
    flatbuffers::FlatBufferBuilder builder;
    builder.Finish(schema::CreateOpaque(builder));
    return builder.Release();
  }();
  return flatbuffers::GetRoot<schema::Opaque>(buffer.data());
}

//===----------------------------------------------------------------------===//
// Reading operands
//===----------------------------------------------------------------------===//

LogicalResult Node::checkRank(const Variable &variable, size_t rank) const {
  if (variable.shape.size() == rank)
    return success();
  return error() << "the shape of " << quote(variable) << " (["
                 << variable.shape << "]) must have rank " << rank;
}

FailureOr<Shape> Node::getIntegers(size_t number) const {
  const Variable &variable = *op.inputs[number];
  std::optional<SmallVector<Attribute>> elements;
  if (variable.is(ElementType::INT32) || variable.is(ElementType::INT64))
    elements = evaluateElements(variable.value);
  if (!elements)
    return error() << quote(variable)
                   << " must be a small constant of INT32 or INT64";
  // Nothing larger makes sense, and sums of these do not overflow.
  return llvm::map_to_vector(*elements, [](Attribute element) {
    return std::clamp<int64_t>(cast<IntegerAttr>(element).getInt(), INT32_MIN,
                               INT32_MAX);
  });
}

FailureOr<Shape> Node::getIntegers(size_t number, size_t count) const {
  FailureOr<Shape> values = getIntegers(number);
  if (succeeded(values) && values->size() != count)
    return error() << quote(*op.inputs[number]) << " ([" << *values
                   << "]) must have " << count << " elements";
  return values;
}

LogicalResult Node::getPadding(size_t number, size_t rank, Shape &low,
                               Shape &high) const {
  FailureOr<Shape> ends = getIntegers(number, 2 * rank);
  if (failed(ends))
    return failure();
  for (auto [i, end] : llvm::enumerate(*ends)) {
    if (end < 0 || end > maxExtent)
      return error() << quote(*op.inputs[number]) << " ([" << *ends
                     << "]) must be from 0 to " << maxExtent;
    (i % 2 ? high : low).push_back(end);
  }
  return success();
}

FailureOr<int64_t> Node::getAxis(int64_t axis, int64_t rank) const {
  if (axis < -rank || axis >= rank)
    return error() << "the axis (" << axis << ") must be from " << -rank
                   << " to " << rank - 1;
  return axis < 0 ? axis + rank : axis;
}

FailureOr<Parameter> Node::getParameter(const Variable &variable) const {
  if (variable.is(ElementType::FLOAT32) || variable.is(ElementType::INT64))
    return error() << quote(variable) << " must be quantized, but is "
                   << variable.getTypeName();
  SmallVector<float> scales = variable.getScales();
  SmallVector<int64_t> zeroPoints = variable.getZeroPoints();
  if (scales.size() != 1 || zeroPoints.size() != 1)
    return error() << quote(variable)
                   << " must have one scale and one zero point, but has "
                   << scales.size() << " and " << zeroPoints.size();
  auto [least, greatest] = getRange(variable.element);
  if (!std::isnormal(scales[0]) || scales[0] < 0 || zeroPoints[0] < least ||
      zeroPoints[0] > greatest)
    return error() << quote(variable) << " must have a positive scale ("
                   << scales[0] << "), and a zero point (" << zeroPoints[0]
                   << ") among its codes";
  return Parameter{scales[0], zeroPoints[0]};
}

FailureOr<Codes> Node::getCodes(size_t number) {
  const Variable &variable = *op.inputs[number];
  if (!(variable.is(ElementType::INT8) || variable.is(ElementType::INT16)) ||
      !output().is(variable.type))
    return error() << quote(variable) << " (" << variable.getTypeName()
                   << ") and the output (" << output().getTypeName()
                   << ") must both be INT8, or both INT16";
  FailureOr<Parameter> own = getParameter(variable);
  FailureOr<Parameter> wanted = failed(own) ? own : getParameter(output());
  if (failed(wanted))
    return failure();
  if (variable.is(ElementType::INT16) && (own->zeroPoint || wanted->zeroPoint))
    return error() << "the zero points of INT16 (" << own->zeroPoint << " and "
                   << wanted->zeroPoint << ") must be 0";
  target = *wanted;
  range = getRange(variable.element);
  return Codes{variable.value, *own};
}

LogicalResult Node::activate(schema::Activation activation) {
  auto quantize = [&](float real) {
    return clampToRange(std::round(real / target.scale));
  };
  switch (activation) {
  case schema::Activation::NONE:
    return success();
  case schema::Activation::RELU:
    range.first = quantize(0);
    return success();
  case schema::Activation::RELU_N1_TO_1:
    range = {quantize(-1), quantize(1)};
    return success();
  case schema::Activation::RELU6:
    range = {quantize(0), quantize(6)};
    return success();
  }
  return error() << "the fused activation (" << int(activation)
                 << ") must be none, RELU, RELU_N1_TO_1 or RELU6";
}

FailureOr<SlidingWindow> Node::getWindow(schema::Padding padding,
                                         ArrayRef<int64_t> sizes,
                                         ArrayRef<int64_t> kernel,
                                         ArrayRef<int64_t> strides,
                                         ArrayRef<int64_t> dilations) const {
  for (auto [name, values] : {std::pair("window", kernel),
                              {"strides", strides},
                              {"dilations", dilations}})
    if (*llvm::min_element(values) < 1 ||
        *llvm::max_element(values) > maxExtent)
      return error() << "the " << name << " ([" << values
                     << "]) must be from 1 to " << maxExtent;
  if (padding != schema::Padding::SAME && padding != schema::Padding::VALID)
    return error() << "the padding (" << int(padding)
                   << ") must be SAME or VALID";
  SlidingWindow window(2, /*transposed=*/false);
  window.kernel.assign(kernel);
  window.strides.assign(strides);
  window.dilations.assign(dilations);
  for (auto [axis, size] : llvm::enumerate(sizes)) {
    if (padding == schema::Padding::SAME)
      window.padSame(axis, size, /*moreAtEnd=*/true);
    int64_t count = window.getOutputSize(axis, size, kernel[axis]);
    if (count < 1)
      return error() << "the window ([" << kernel << "]) with its dilations (["
                     << dilations << "]) must fit the image ([" << sizes
                     << "])";
    window.outputSizes.push_back(count);
  }
  return window;
}

//===----------------------------------------------------------------------===//
// Building the output
//===----------------------------------------------------------------------===//

static QuantizedTensorType makeType(ArrayRef<int64_t> shape,
                                    importer::ElementType element,
                                    Parameter parameter) {
  MLIRContext *context = element.type.getContext();
  Type storage = element.isUnsigned
                     ? IntegerType::get(context, 8, IntegerType::Unsigned)
                     : element.type;
  return QuantizedTensorType::get(shape, storage, PerTensorAttr::get(context),
                                  !element.type.isInteger(8) &&
                                      !parameter.zeroPoint);
}

static QuantizedParts makeParts(LayerBuilder &b, Value storage,
                                QuantizedTensorType type, Parameter parameter) {
  Value scale = b.scalar(b.getF32FloatAttr(parameter.scale));
  if (type.isSymmetric())
    return {storage, scale, {}};
  return {storage, scale,
          b.scalar(b.getIntegerAttr(b.getI32Type(), parameter.zeroPoint))};
}

Value Node::attach(Tensor codes, Parameter parameter) {
  QuantizedTensorType type =
      makeType(codes.shape(), codes.element(), parameter);
  return attachParameters(b, type, makeParts(b, codes, type, parameter));
}

Tensor Node::requantize(Value source, ArrayRef<Multiplier> multipliers,
                        Rounding rounding) {
  SmallVector<int32_t> factors, shifts;
  for (Multiplier multiplier : multipliers) {
    factors.push_back(static_cast<int32_t>(multiplier.multiplier));
    shifts.push_back(static_cast<int32_t>(multiplier.shift));
  }
  QuantizedTensorType type =
      makeType(getShapeOf(source), output().element, target);
  QuantizedParts parts = makeParts(b, source, type, target);
  auto result = RequantizeOp::create(
      b, type, source, parts.scale, parts.zeroPoint, /*qmin=*/nullptr,
      /*qmax=*/nullptr, b.getAttr<RoundingAttr>(rounding),
      b.getDenseI32ArrayAttr(factors), b.getDenseI32ArrayAttr(shifts));
  setCodeRange(result, range);
  return importer::getCodes(b, result);
}

Value Node::toCode(Word steps) const {
  return (steps + target.zeroPoint)
      .clamp(range.first, range.second)
      .to(output().element.type);
}

int64_t Node::clampToRange(double steps) const {
  return static_cast<int64_t>(std::clamp<double>(
      steps + double(target.zeroPoint), range.first, range.second));
}

Tensor Node::map(ArrayRef<Tensor> inputs,
                 function_ref<Value(ArrayRef<Word>)> fn) {
  Shape shape;
  for (Tensor input : inputs) {
    if (OpTrait::util::getBroadcastedShape(Shape(shape), input.shape(), shape))
      continue;
    error() << "the shapes [" << inputs[0].shape() << "] and [" << input.shape()
            << "] must broadcast";
    return {};
  }
  return b.map(inputs, toIndices(shape), [&](ValueRange elements) {
    return fn(llvm::map_to_vector(elements, [&](Value element) {
      Word word(b, element);
      return element.getType().isInteger(64) ? word : word.to(b.getI32Type());
    }));
  });
}

Tensor Node::padWithZero(Tensor tensor, ArrayRef<int64_t> low,
                         ArrayRef<int64_t> high) {
  Value fill = createZero(b, tensor.scalarType());
  if (!tensor.isFloat() && !output().getZeroPoints().empty()) {
    FailureOr<Parameter> parameter = getParameter(output());
    if (failed(parameter))
      return {};
    fill = createInteger(b, tensor.scalarType(), parameter->zeroPoint);
  }
  return b.pad(tensor, toIndices(low), toIndices(high), fill);
}

Tensor Node::reshapeToOutput(Tensor tensor) {
  Shape shape = output().shape;
  if (!output().openAxes.empty())
    shape[output().openAxes[0]] = tensor.size() / llvm::product_of(shape);
  if (tensor.size() == llvm::product_of(shape))
    return b.reshape(tensor, toIndices(shape));
  error() << "the output ([" << output().shape
          << "]) must have as many elements as [" << tensor.shape() << "]";
  return {};
}
