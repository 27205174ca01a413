//===- Products.cpp - Convolutions and fully connected layers -------------===//

#include "Import/TFLite/Node.h"

#include "Dialect/Constants.h"
#include "Eval/Folding.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::tflite;
using schema::ElementType;
using schema::OpCode;
using schema::Options;

namespace {
/// What the products have in common: a weight, a bias, and the way from their
/// sums to the output.
class Product {
public:
  explicit Product(Node &n) : n(n), b(n.b) {}

  /// The weight has `rank` dimensions, with the output's channels at `axis`.
  LogicalResult read(size_t inputNumber, size_t biasNumber, size_t rank,
                     int64_t axis);
  /// Transposes the weight into the dialect's `order`, where the output's
  /// channels are at `axis`.
  void layOutWeight(ArrayRef<int64_t> order, int64_t axis);
  /// Builds the output, with `multiply` for a product of an input and a bias.
  /// If `hasLongSums`, TFLite would add in 64 bits.
  Tensor finish(bool hasLongSums, function_ref<Value(Value, Value)> multiply);

  bool hasBias(ElementType type) const { return bias && bias->is(type); }

  Codes x;
  Tensor codes;
  Value weight;
  SmallVector<float> scales;
  SmallVector<Multiplier> multipliers;

private:
  bool sumsFit(int64_t inputMagnitude, bool withBias) const;
  Tensor addLongSums(function_ref<Value(Value, Value)> multiply);

  Node &n;
  LayerBuilder &b;
  const Variable *bias = nullptr;
  int64_t channels = 0, channelAxis = 0;
};
} // namespace

LogicalResult Product::read(size_t inputNumber, size_t biasNumber, size_t rank,
                            int64_t axis) {
  const Variable &w = *n.op.inputs[1];
  FailureOr<Codes> input = n.getCodes(inputNumber);
  if (failed(input) || failed(n.checkRank(w, rank)))
    return failure();
  x = *input;
  codes = w.value;
  if (!w.is(ElementType::INT8) || codes.size() == 0)
    return n.error() << "the weight (" << w.getTypeName() << " of the shape ["
                     << w.shape << "]) must be INT8, and not empty";
  channelAxis = axis;
  channels = w.shape[axis];
  scales = w.getScales();
  if (scales.size() != 1 &&
      (llvm::size(scales) != channels || w.quantization->axis() != axis))
    return n.error() << "the weight's scales (" << scales.size()
                     << ") must be one, or one for each of the " << channels
                     << " channels of its axis " << axis;
  for (float scale : scales) {
    if (!std::isfinite(scale) || scale < 0)
      return n.error() << "a scale of the weight (" << scale
                       << ") must be finite, and not negative";
    multipliers.push_back(
        toMultiplier(double(x.scale) * scale / n.target.scale));
  }
  for (int64_t zeroPoint : w.getZeroPoints())
    if (zeroPoint)
      return n.error() << "a zero point of the weight (" << zeroPoint
                       << ") must be 0";

  if (!n.has(biasNumber))
    return success();
  bias = n.op.inputs[biasNumber];
  bool isTypeRight = hasBias(ElementType::INT32) ||
                     (x.getWidth() == 16 && (hasBias(ElementType::INT64) ||
                                             hasBias(ElementType::INT16)));
  if (!isTypeRight || bias->value.size() != channels)
    return n.error() << "the bias (" << bias->getTypeName() << " of the shape ["
                     << bias->shape << "]) must have " << channels
                     << " of INT32, or for 16 bits of INT64";
  return success();
}

void Product::layOutWeight(ArrayRef<int64_t> order, int64_t axis) {
  Value storage = llvm::is_sorted(order)
                      ? Value(codes)
                      : foldTensor(b, b.transpose(codes, order));
  bool isPerTensor = scales.size() == 1;
  auto type = QuantizedTensorType::get(
      getShapeOf(storage), b.getI8Type(),
      isPerTensor ? GranularityAttrInterface(b.getAttr<PerTensorAttr>())
                  : b.getAttr<PerChannelAttr>(axis),
      /*symmetric=*/true);
  weight = attachParameters(
      b, type,
      {storage,
       createParameter(b, type.getParameterShape(), b.getF32Type(), scales),
       {}});
}

/// Whether i32 surely holds the sums for inputs up to that magnitude.
bool Product::sumsFit(int64_t inputMagnitude, bool withBias) const {
  std::optional<ConstantData> data = ConstantData::get(codes), start;
  if (withBias && bias && !(start = ConstantData::get(bias->value)))
    return false;
  SmallVector<double> bounds(channels);
  int64_t inner = llvm::product_of(codes.shape().drop_front(channelAxis + 1));
  for (int64_t i = 0; i < codes.size(); ++i)
    bounds[i / inner % channels] += static_cast<double>(
        inputMagnitude * std::abs(data ? data->getInteger(i) : INT8_MIN));
  for (int64_t i = 0; start && i < channels; ++i)
    bounds[i] += std::fabs(static_cast<double>(start->getInteger(i)));
  return *llvm::max_element(bounds) <= INT32_MAX;
}

/// Multiplies the two bytes of the input apart, and adds their sums in i64.
Tensor Product::addLongSums(function_ref<Value(Value, Value)> multiply) {
  if (!sumsFit(UINT8_MAX, /*withBias=*/false)) {
    n.error() << "the weight ([" << codes.shape()
              << "]) is too large for the sums of bytes to fit 32 bits";
    return {};
  }
  SmallVector<Tensor> operands;
  for (int64_t shift : {8, 0}) {
    Value bytes =
        n.map(x, [&](ArrayRef<Word> v) { return (v[0] >> shift).to(8); });
    Value sums =
        multiply(n.attach({bytes, /*isUnsigned=*/shift == 0}, {1, 0}), {});
    if (getShapeOf(sums).empty())
      return {};
    operands.push_back(importer::getCodes(b, sums));
  }
  auto list = [&](int64_t Multiplier::*field) {
    return b.constant(llvm::size(multipliers), b.getI64Type(),
                      llvm::map_to_vector(multipliers, std::mem_fn(field)));
  };
  operands.append({list(&Multiplier::multiplier), list(&Multiplier::shift)});
  if (bias)
    operands.push_back(b.flatten(bias->value));
  return n.map(operands, [&](ArrayRef<Word> v) {
    Word sum = (v[0].to(64) << 8) + v[1].to(64), shift = (v[3] - 16).max(1);
    if (bias)
      sum = sum + v[4].to(64);
    return n.toCode((((sum * (v[2] >> 16) >> (shift - 1)) + 1) >> 1).to(32));
  });
}

Tensor Product::finish(bool hasLongSums,
                       function_ref<Value(Value, Value)> multiply) {
  hasLongSums &= x.getWidth() == 16;
  if (hasLongSums) {
    // A product with a long sum has room for only 15 bits of the multiplier.
    for (Multiplier &m : multipliers)
      m.multiplier = getUpperHalf(m) << 16;
    if (!sumsFit(-INT16_MIN, /*withBias=*/true))
      return addLongSums(multiply);
  }
  Value start;
  if (bias)
    start = foldTensor(b, b.cast(b.flatten(bias->value), {b.getI32Type()}));
  Value sums = multiply(n.attach(x, x), start);
  // The op's builder has reported why it has no shape.
  if (getShapeOf(sums).empty())
    return {};
  return n.requantize(sums, multipliers,
                      hasLongSums ? Rounding::Single : Rounding::Double);
}

static Tensor convolve(Node &n, Product &product, SlidingWindow window,
                       bool hasLongSums) {
  window.channelsLast = true;
  return product.finish(hasLongSums, [&](Value x, Value bias) {
    return window.build(n.b, x, product.weight, bias, n.b.getI32Type());
  });
}

/// Reads what plain and depthwise convolutions have in common.
template <typename Table>
static FailureOr<SlidingWindow>
readConvolution(Node &n, Product &product, const Table &options, int64_t axis) {
  if (failed(product.read(/*inputNumber=*/0, /*biasNumber=*/2, /*rank=*/4,
                          axis)) ||
      failed(n.checkRank(*n.op.inputs[0], 4)) ||
      failed(n.activate(options.activation())))
    return failure();
  return n.getWindow(options.padding(), product.x.shape().slice(1, 2),
                     product.codes.shape().slice(1, 2),
                     {options.stride_h(), options.stride_w()},
                     {options.dilation_h(), options.dilation_w()});
}

static Tensor importConv(Node &n) {
  const auto &options = n.getOptions<schema::ConvOptions>(Options::Conv);
  Product product(n);
  FailureOr<SlidingWindow> window =
      readConvolution(n, product, options, /*axis=*/0);
  if (failed(window))
    return {};
  window->groups =
      std::max<int64_t>(product.x.size(3) / product.codes.size(3), 1);
  product.layOutWeight({0, 3, 1, 2}, /*axis=*/0);
  return convolve(n, product, *window,
                  n.has(2) ? !product.hasBias(ElementType::INT32)
                           : options.bias_type() != ElementType::INT32);
}

static Tensor importDepthwise(Node &n) {
  Product product(n);
  FailureOr<SlidingWindow> window = readConvolution(
      n, product, n.getOptions<schema::DepthwiseOptions>(Options::Depthwise),
      /*axis=*/3);
  if (failed(window))
    return {};
  window->groups = product.x.size(3);
  product.layOutWeight({3, 0, 1, 2}, /*axis=*/0);
  return convolve(n, product, *window, /*hasLongSums=*/true);
}

/// Its first input only repeats the shape of the output.
static Tensor importTransposed(Node &n) {
  const auto &options =
      n.getOptions<schema::TransposedOptions>(Options::Transposed);
  Product product(n);
  if (failed(product.read(/*inputNumber=*/2, /*biasNumber=*/3, /*rank=*/4,
                          /*axis=*/0)) ||
      failed(n.checkRank(*n.op.inputs[2], 4)) ||
      failed(n.checkRank(n.output(), 4)) ||
      failed(n.activate(options.activation())))
    return {};
  // The padding is that of the convolution which goes the other way.
  ArrayRef<int64_t> sizes = ArrayRef(n.output().shape).slice(1, 2);
  FailureOr<SlidingWindow> window =
      n.getWindow(options.padding(), sizes, product.codes.shape().slice(1, 2),
                  {options.stride_h(), options.stride_w()});
  if (failed(window))
    return {};
  window->transposed = true;
  window->outputPadding.resize(2);
  for (auto [axis, size] : llvm::enumerate(sizes)) {
    int64_t excess = window->getCoveredSize(axis, product.x.size(axis + 1),
                                            window->kernel[axis]) -
                     window->padBegin[axis] - size;
    window->padEnd[axis] = std::max<int64_t>(excess, 0);
    window->outputPadding[axis] = std::max<int64_t>(-excess, 0);
  }
  product.layOutWeight({3, 0, 1, 2}, /*axis=*/1);
  return convolve(n, product, *window, /*hasLongSums=*/true);
}

static Tensor importFullyConnected(Node &n) {
  const auto &options = n.getOptions<schema::DenseOptions>(Options::Dense);
  Product product(n);
  if (failed(product.read(/*inputNumber=*/0, /*biasNumber=*/2, /*rank=*/2,
                          /*axis=*/0)) ||
      failed(n.activate(options.activation())))
    return {};
  Tensor &x = product.x;
  int64_t depth = product.codes.size(1);
  if (options.weights_format() || x.size() % depth) {
    n.error() << "the weight must not be shuffled, and its depth (" << depth
              << ") must divide the elements of the input ([" << x.shape()
              << "])";
    return {};
  }
  x = n.b.reshape(x, {x.size() / depth, depth});
  product.layOutWeight({0, 1}, /*axis=*/0);
  Tensor y =
      product.finish(n.has(2) ? !product.hasBias(ElementType::INT32)
                              : options.bias_type() != ElementType::INT32,
                     [&](Value input, Value bias) -> Value {
                       return MatmulOp::create(n.b, input, product.weight, bias,
                                               n.b.getI32Type(),
                                               /*transposeB=*/true);
                     });
  return y ? n.reshapeToOutput(y) : y;
}

ArrayRef<OpImporter> tflite::getProductImporters() {
  static constexpr OpImporter importers[] = {
      {OpCode::CONV_2D, 2, importConv},
      {OpCode::DEPTHWISE_CONV_2D, 2, importDepthwise},
      {OpCode::FULLY_CONNECTED, 2, importFullyConnected},
      {OpCode::TRANSPOSE_CONV, 3, importTransposed}};
  return importers;
}
