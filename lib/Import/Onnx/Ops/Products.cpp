//===- Products.cpp - Convolutions and matrix products --------------------===//

#include "Import/Onnx/Ops/Products.h"

#include "quant-ops/Dialect/QuantOps.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;

/// Reads `count` values from `least` up; with none, each is `least`.
static bool readList(Node &n, StringRef name, size_t count, int64_t least,
                     Shape &values) {
  values = n.get<Shape>(name).value_or(Shape(count, least));
  if (values.size() == count && llvm::all_of(values, [&](int64_t value) {
        return value >= least && llvm::isInt<25>(value);
      }))
    return true;
  n.error() << name << " " << describe(values) << " must be " << count
            << " values from " << least << " to 2^24";
  return false;
}

/// Splits `total` between the two ends of `axis`.
static void spreadPadding(Window &window, size_t axis, int64_t total,
                          bool moreAtEnd) {
  int64_t half = llvm::divideFloorSigned(total, int64_t(2));
  window.begin[axis] = moreAtEnd ? half : total - half;
  window.end[axis] = total - window.begin[axis];
}

static int64_t resolveForward(Window &window, size_t axis, int64_t size,
                              StringRef mode) {
  int64_t stride = window.strides[axis], span = window.getSpan(axis);
  if (mode.starts_with("SAME")) {
    int64_t total =
        (llvm::divideCeilSigned(size, stride) - 1) * stride + span - size;
    spreadPadding(window, axis, std::max<int64_t>(total, 0),
                  mode == "SAME_UPPER");
  }
  return llvm::divideFloorSigned(
             size + window.begin[axis] + window.end[axis] - span, stride) +
         1;
}

static int64_t resolveTransposed(Window &window, size_t axis, int64_t size,
                                 StringRef mode, int64_t wanted) {
  int64_t stride = window.strides[axis];
  int64_t full =
      (size - 1) * stride + window.getSpan(axis) + window.outputPadding[axis];
  if (wanted == 0 && mode.starts_with("SAME"))
    wanted = size * stride;
  // A result that is larger than the full one grows at its end.
  if (wanted > full) {
    window.begin[axis] = window.end[axis] = 0;
    window.outputPadding[axis] += wanted - full;
  } else if (wanted != 0) {
    spreadPadding(window, axis, full - wanted, mode == "SAME_UPPER");
  }
  return wanted != 0 ? wanted : full - window.begin[axis] - window.end[axis];
}

std::optional<Window> Window::read(Node &n, ArrayRef<int64_t> sizes,
                                   ArrayRef<int64_t> kernel,
                                   bool isTransposed) {
  size_t rank = sizes.size();
  Window window;
  Shape pads, wanted(rank, 0);
  // ONNX Runtime takes an empty mode for the default.
  std::optional<StringRef> mode =
      n.get<std::string>("auto_pad") == ""
          ? "NOTSET"
          : n.getChoice("auto_pad",
                        {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"});
  if (!mode || !readList(n, "kernel_shape", rank, 1, window.kernel) ||
      !readList(n, "strides", rank, 1, window.strides) ||
      !readList(n, "dilations", rank, 1, window.dilations) ||
      !readList(n, "pads", 2 * rank, 0, pads) ||
      (isTransposed &&
       !readList(n, "output_padding", rank, 0, window.outputPadding)))
    return std::nullopt;
  if (auto given = isTransposed ? n.get<Shape>("output_shape") : std::nullopt) {
    // ONNX Runtime also takes it with the batch and the channels in front.
    size_t count = given->size() == rank + 2 ? rank + 2 : rank;
    if (!readList(n, "output_shape", count, 1, wanted))
      return std::nullopt;
    wanted.erase(wanted.begin(), wanted.end() - rank);
  }
  if (!kernel.empty()) {
    if (n.get<Shape>("kernel_shape") && !kernel.equals(window.kernel)) {
      n.error() << "kernel_shape " << describe(window.kernel)
                << " must be that of the weight, " << describe(kernel);
      return std::nullopt;
    }
    window.kernel.assign(kernel);
  }
  if (mode == "VALID")
    pads.assign(2 * rank, 0);
  window.begin.assign(pads.begin(), pads.begin() + rank);
  window.end.assign(pads.begin() + rank, pads.end());
  for (auto [axis, size] : llvm::enumerate(sizes))
    window.outputSizes.push_back(
        isTransposed
            ? resolveTransposed(window, axis, size, *mode, wanted[axis])
            : resolveForward(window, axis, size, *mode));
  if (failed(n.checkShape(window.outputSizes)))
    return std::nullopt;
  return window;
}

static ArrayRef<int64_t> getShape(Value value) {
  if (auto quantized = dyn_cast<QuantizedTensorType>(value.getType()))
    return quantized.getShape();
  return Tensor(value).shape();
}

template <typename Op>
static Value emitProduct(Node &n, ArrayRef<int64_t> shape, int64_t channelAxis,
                         Type realType, SmallVector<Value> operands,
                         ArrayRef<NamedAttribute> attributes) {
  if (failed(n.checkShape(shape)))
    return {};
  llvm::erase(operands, Value());
  if (realType)
    return n.b.op<Op>(RankedTensorType::get(shape, realType), operands,
                      attributes);
  GranularityAttrInterface granularity = n.b.getAttr<PerTensorAttr>();
  if (!cast<QuantizedTensorType>(operands[1].getType()).isPerTensor())
    granularity = n.b.getAttr<PerChannelAttr>(channelAxis);
  return n.b.op<Op>(QuantizedTensorType::get(shape, n.b.getI32Type(),
                                             granularity,
                                             /*symmetric=*/true),
                    operands, attributes);
}

Value onnx::emitConv(Node &n, Value x, Value w, Value bias, Type realType,
                     bool isTransposed) {
  ArrayRef<int64_t> input = getShape(x), weight = getShape(w);
  int64_t groups = n.getInt("group", 1);
  if (input.size() < 3 || input.size() != weight.size() ||
      !llvm::isUInt<24>(groups)) {
    n.error() << "cannot convolve " << describe(input) << " with "
              << describe(weight) << " in " << groups << " groups";
    return {};
  }
  std::optional<Window> window =
      Window::read(n, input.drop_front(2), weight.drop_front(2), isTransposed);
  if (!window)
    return {};

  SmallVector<NamedAttribute> attributes;
  auto add = [&](StringRef name, ArrayRef<int64_t> values, int64_t usual) {
    if (llvm::any_of(values, [&](int64_t value) { return value != usual; }))
      attributes.emplace_back(name, n.b.getDenseI64ArrayAttr(values));
  };
  add("strides", window->strides, 1);
  add("dilations", window->dilations, 1);
  add("padding",
      llvm::to_vector(llvm::concat<int64_t>(window->begin, window->end)), 0);
  add("output_padding", window->outputPadding, 0);
  if (groups != 1)
    attributes.emplace_back("groups", n.b.getI64IntegerAttr(groups));
  Shape shape{input[0], isTransposed ? weight[1] * groups : weight[0]};
  llvm::append_range(shape, window->outputSizes);
  auto emit = isTransposed ? emitProduct<ConvTransposeOp> : emitProduct<ConvOp>;
  return emit(n, shape, 1, realType, {x, w, bias}, attributes);
}

Value onnx::emitMatmul(Node &n, Value lhs, Value rhs, Value bias, Type realType,
                       bool transposeRhs) {
  ArrayRef<int64_t> left = getShape(lhs), right = getShape(rhs);
  std::optional<Shape> shape;
  if (left.size() >= 2 && right.size() >= 2)
    shape = broadcastShapes({left.drop_back(2), right.drop_back(2)});
  if (!shape) {
    n.error() << "cannot multiply " << describe(left) << " by "
              << describe(right);
    return {};
  }
  shape->append(
      {left.drop_back().back(), right.drop_back(transposeRhs).back()});
  SmallVector<NamedAttribute> attributes;
  if (transposeRhs)
    attributes.emplace_back("transpose_b", n.b.getUnitAttr());
  return emitProduct<MatmulOp>(n, *shape,
                               static_cast<int64_t>(shape->size()) - 1,
                               realType, {lhs, rhs, bias}, attributes);
}

MatrixOperands::MatrixOperands(Emitter &b, Tensor lhs, Tensor rhs)
    : lhs(lhs.rank() == 1 ? b.reshape(lhs, {1, lhs.size()}) : lhs),
      rhs(rhs.rank() == 1 ? b.reshape(rhs, {rhs.size(), 1}) : rhs),
      lhsIsVector(lhs.rank() == 1), rhsIsVector(rhs.rank() == 1) {}

Tensor MatrixOperands::restore(Emitter &b, Tensor result) const {
  Shape shape(result.shape());
  if (lhsIsVector)
    shape.erase(shape.end() - 2);
  if (rhsIsVector)
    shape.pop_back();
  return b.reshape(result, shape);
}

template <bool isTransposed>
static LogicalResult conv(Node &n) {
  Value y = emitConv(n, n.input(0), n.input(1), n.input(2),
                     n.input(0).scalarType(), isTransposed);
  return y ? n.addOutput(y) : failure();
}

static LogicalResult matmul(Node &n) {
  MatrixOperands operands(n.b, n.input(0), n.input(1));
  Value y =
      emitMatmul(n, operands.lhs, operands.rhs, {}, n.input(0).scalarType());
  return y ? n.addOutput(operands.restore(n.b, y)) : failure();
}

static LogicalResult gemm(Node &n) {
  Emitter &b = n.b;
  Tensor lhs = n.input(0), rhs = n.input(1), addend = n.input(2), bias;
  if (failed(n.checkRank(lhs, 2, 2)) || failed(n.checkRank(rhs, 2, 2)))
    return failure();
  if (n.getInt("transA", 0))
    lhs = b.transpose(lhs, {1, 0});
  bool transposeRhs = n.getInt("transB", 0);
  float alpha = n.getFloat("alpha", 1), beta = n.getFloat("beta", 1);
  int64_t columns = rhs.size(transposeRhs ? 0 : 1);
  addend = addend && beta != 0 ? b.scale(addend, beta) : Tensor();
  if (addend && alpha == 1 && addend.size() == columns &&
      (addend.rank() == 0 || addend.shape().back() == columns))
    bias = b.reshape(std::exchange(addend, Tensor()), columns);

  Tensor y = emitMatmul(n, lhs, rhs, bias, lhs.scalarType(), transposeRhs);
  if (!y || (addend && failed(n.checkFits(addend, y.shape()))))
    return failure();
  y = b.scale(y, alpha);
  return n.addOutput(!addend ? y : b.map({y, addend}, [&](ValueRange v) {
    return b.op<arith::AddFOp>(v[0], v[1]);
  }));
}

ArrayRef<Converter> onnx::getProductConverters() {
  static const Converter converters[] = {
      {"Conv", "FF|F", conv<false>},
      {"ConvTranspose", "FF|F", conv<true>},
      {"Gemm", "FF|F", gemm},
      {"MatMul", "FF", matmul},
  };
  return converters;
}
