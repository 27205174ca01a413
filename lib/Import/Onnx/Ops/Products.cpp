//===- Products.cpp - Convolutions and matrix products --------------------===//

#include "Import/Onnx/Ops/Operands.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;

/// Reads `count` values from `least` up; with none, each is `least`.
static bool readList(Node &n, StringRef name, size_t count, int64_t least,
                     SmallVectorImpl<int64_t> &values) {
  values = n.get<Shape>(name).value_or(Shape(count, least));
  if (values.size() == count && llvm::all_of(values, [&](int64_t value) {
        return value >= least && llvm::isInt<25>(value);
      }))
    return true;
  n.error() << name << " " << describe(values) << " must be " << count
            << " values from " << least << " to 2^24";
  return false;
}

/// Sets the padding that gives a transposed convolution the `wanted` size.
static void padTransposed(SlidingWindow &window, unsigned axis, int64_t size,
                          int64_t wanted, bool moreAtEnd) {
  int64_t excess = window.getCoveredSize(axis, size, window.kernel[axis]) +
                   window.outputPadding[axis] - wanted;
  window.spreadPadding(axis, std::max<int64_t>(excess, 0), moreAtEnd);
  // A result that is larger than the full one grows at its end.
  window.outputPadding[axis] += std::max<int64_t>(-excess, 0);
}

std::optional<SlidingWindow> onnx::readWindow(Node &n, ArrayRef<Index> sizes,
                                              ArrayRef<int64_t> kernel,
                                              bool isTransposed) {
  size_t rank = sizes.size();
  SlidingWindow window(rank, isTransposed);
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
  window.padBegin.assign(pads.begin(), pads.begin() + rank);
  window.padEnd.assign(pads.begin() + rank, pads.end());
  bool isSame = mode->starts_with("SAME"), moreAtEnd = mode == "SAME_UPPER";
  for (auto [axis, size, output] : llvm::enumerate(sizes, wanted)) {
    // Padding is an attribute. With `auto_pad` it is the same for all sizes,
    // unless a window that is not transposed has a stride.
    int64_t stride = window.strides[axis], known = size.getStatic().value_or(1);
    if ((output != 0 || (isSame && !isTransposed && stride != 1)) &&
        failed(n.checkStatic(size)))
      return std::nullopt;
    if (isSame && !isTransposed)
      window.padSame(axis, known, moreAtEnd);
    else if (isSame && output == 0)
      output = known * stride;
    if (output != 0)
      padTransposed(window, axis, known, output, moreAtEnd);
    window.outputSizes.push_back(n.b.solver.simplify(
        window.getOutputSize<Index>(axis, size, window.kernel[axis])));
  }
  if (failed(n.checkShape(window.outputSizes)))
    return std::nullopt;
  return window;
}

/// Gives `product` its sizes. It has no shape if its builder has reported a
/// fault, and then this returns null.
static Value finishProduct(LayerBuilder &b, Value product,
                           ArrayRef<Index> shape) {
  if (getShapeOf(product).empty())
    return {};
  b.solver.declare(product, shape);
  return product;
}

/// The verifier of a product compares its static sizes. This does the others.
static LogicalResult checkIfDynamic(Node &n, Index lhs, Index rhs,
                                    const Twine &rule) {
  return lhs.getStatic() && rhs.getStatic()
             ? success()
             : n.check(CmpIPredicate::eq, lhs, rhs, rule);
}

/// Leaves a quantized tensor as it is.
static Value refine(LayerBuilder &b, Value operand) {
  return isTensor(operand) ? b.refine(operand) : operand;
}

Value onnx::importConv(Node &n, Value x, Value w, Value bias, Type realType,
                       bool isTransposed) {
  LayerBuilder &b = n.b;
  Sizes input = b.sizes(x), weight = b.sizes(w);
  int64_t groups = n.getInt("group", 1);
  std::string rule = "cannot convolve " + n.describeShape(input) + " with " +
                     n.describeShape(weight) + " in " + std::to_string(groups) +
                     " groups";
  if (input.size() < 3 || input.size() != weight.size() ||
      !llvm::isUInt<24>(groups)) {
    n.error() << rule;
    return {};
  }
  if (failed(n.checkStatic(weight)) ||
      failed(checkIfDynamic(
          n, input[1], isTransposed ? weight[0] : weight[1] * groups, rule)))
    return {};
  std::optional<SlidingWindow> window =
      readWindow(n, ArrayRef(input).drop_front(2),
                 getStaticShape(ArrayRef(weight).drop_front(2)), isTransposed);
  if (!window)
    return {};
  window->groups = groups;
  Sizes shape{input[0], isTransposed ? weight[1] * groups : weight[0]};
  llvm::append_range(shape, window->outputSizes);
  if (failed(n.checkShape(shape)))
    return {};
  Value y = window->build(b, refine(b, x), w, bias,
                          realType ? realType : b.getI32Type());
  return finishProduct(b, y, shape);
}

Value onnx::importMatmul(Node &n, Value lhs, Value rhs, Value bias,
                         Type realType, bool transposeRhs) {
  LayerBuilder &b = n.b;
  Sizes left = b.sizes(lhs), right = b.sizes(rhs);
  std::string rule = "cannot multiply " + n.describeShape(left) + " by " +
                     n.describeShape(right);
  if (left.size() < 2 || right.size() < 2) {
    n.error() << rule;
    return {};
  }
  Index depth = left.pop_back_val(), rows = left.pop_back_val();
  Index columns = right.pop_back_val(), rhsDepth = right.pop_back_val();
  if (transposeRhs)
    std::swap(columns, rhsDepth);
  std::optional<Sizes> shape = n.broadcast({left, right}, rule);
  if (!shape || failed(checkIfDynamic(n, depth, rhsDepth, rule)))
    return {};
  shape->append({rows, columns});
  if (failed(n.checkShape(*shape)))
    return {};
  lhs = refine(b, lhs);
  Value y =
      MatmulOp::create(b, lhs, refine(b, rhs), bias,
                       realType ? realType : b.getI32Type(), transposeRhs);
  return finishProduct(b, y, *shape);
}

MatrixOperands::MatrixOperands(LayerBuilder &b, Tensor lhs, Tensor rhs)
    : lhs(lhs.rank() == 1 ? b.reshape(lhs, {1, b.size(lhs, 0)}) : lhs),
      rhs(rhs.rank() == 1 ? b.reshape(rhs, {b.size(rhs, 0), 1}) : rhs),
      lhsIsVector(lhs.rank() == 1), rhsIsVector(rhs.rank() == 1) {}

Tensor MatrixOperands::restore(LayerBuilder &b, Tensor result) const {
  if (!result)
    return {};
  Sizes shape = b.sizes(result);
  if (lhsIsVector)
    shape.erase(shape.end() - 2);
  if (rhsIsVector)
    shape.pop_back();
  return b.reshape(result, shape);
}

template <bool isTransposed>
static LogicalResult conv(Node &n) {
  return n.addOutput(importConv(n, n.input(0), n.input(1), n.input(2),
                                n.input(0).scalarType(), isTransposed));
}

static LogicalResult matmul(Node &n) {
  MatrixOperands operands(n.b, n.input(0), n.input(1));
  Value y =
      importMatmul(n, operands.lhs, operands.rhs, {}, n.input(0).scalarType());
  return n.addOutput(operands.restore(n.b, y));
}

/// Transposes an operand of `FusedMatMul`. With `movesBatch`, its first axis
/// goes before the last one first.
static Tensor transposeOperand(LayerBuilder &b, Tensor x, bool movesBatch,
                               bool swapsLast) {
  auto order = llvm::to_vector(llvm::seq(x.rank()));
  if (x.rank() < 2)
    return x;
  if (movesBatch)
    std::rotate(order.begin(), order.begin() + 1, order.end() - 1);
  if (swapsLast)
    std::swap(order.end()[-2], order.back());
  return b.transpose(x, order);
}

static LogicalResult fusedMatmul(Node &n) {
  n.inputs[0] = transposeOperand(n.b, n.input(0), n.getInt("transBatchA", 0),
                                 n.getInt("transA", 0));
  n.inputs[1] = transposeOperand(n.b, n.input(1), n.getInt("transBatchB", 0),
                                 n.getInt("transB", 0));
  if (failed(matmul(n)))
    return failure();
  n.outputs[0] = n.b.scale(n.outputs[0], n.getFloat("alpha", 1));
  return success();
}

static LogicalResult gemm(Node &n) {
  LayerBuilder &b = n.b;
  Tensor lhs = n.input(0), rhs = n.input(1), addend = n.input(2), bias;
  if (failed(n.checkRank(lhs, 2, 2)) || failed(n.checkRank(rhs, 2, 2)))
    return failure();
  if (n.getInt("transA", 0))
    lhs = b.transpose(lhs, {1, 0});
  bool transposeRhs = n.getInt("transB", 0);
  float alpha = n.getFloat("alpha", 1), beta = n.getFloat("beta", 1);
  int64_t columns = rhs.size(transposeRhs ? 0 : 1);
  addend = addend && beta != 0 ? b.scale(addend, beta) : Tensor();
  if (addend && alpha == 1 && addend.isStatic() && addend.size() == columns &&
      (addend.rank() == 0 || addend.shape().back() == columns))
    bias = b.reshape(std::exchange(addend, Tensor()), {columns});

  Tensor y = importMatmul(n, lhs, rhs, bias, lhs.scalarType(), transposeRhs);
  if (!y || (addend && failed(n.checkFits(addend, b.sizes(y)))))
    return failure();
  y = b.scale(y, alpha);
  return n.addOutput(addend ? b.map<arith::AddFOp>({y, addend}) : y);
}

ArrayRef<OpImporter> onnx::getProductOps() {
  static const OpImporter ops[] = {
      {"Conv", "FF|F", conv<false>},
      {"ConvTranspose", "FF|F", conv<true>},
      {"Gemm", "FF|F", gemm},
      {"MatMul", "FF", matmul},
      {"com.microsoft.FusedMatMul", "FF", fusedMatmul},
  };
  return ops;
}
