//===- Arithmetic.cpp - Sums, products, pooling and conversions -----------===//

#include "Import/TFLite/Node.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::tflite;
using importer::Reduction;
using schema::ElementType;
using schema::OpCode;
using schema::Options;

static LogicalResult readBinary(Node &n, Options kind, Codes &lhs, Codes &rhs) {
  for (auto [number, codes] : {std::pair(0, &lhs), {1, &rhs}}) {
    FailureOr<Codes> input = n.getCodes(number);
    if (failed(input))
      return failure();
    *codes = *input;
  }
  return n.activate(n.getOptions<schema::ArithmeticOptions>(kind).activation());
}

/// Both inputs go to a common scale that is much finer than either.
static Tensor importAddOrSub(Node &n) {
  bool isAdd = n.op.code == OpCode::ADD;
  Codes lhs, rhs;
  if (failed(readBinary(n, isAdd ? Options::Add : Options::Sub, lhs, rhs)))
    return {};
  int64_t shift = lhs.getWidth() == 8 ? 20 : 15;
  double common = 2.0 * std::max(lhs.scale, rhs.scale);
  Multiplier toOutput =
      toMultiplier(common / (double(1 << shift) * n.target.scale));
  return n.map({lhs, rhs}, [&](ArrayRef<Word> x) {
    Word first = rescale((x[0] - lhs.zeroPoint) << shift,
                         toMultiplier(lhs.scale / common));
    Word second = rescale((x[1] - rhs.zeroPoint) << shift,
                          toMultiplier(rhs.scale / common));
    return n.toCode(rescale(isAdd ? first + second : first - second, toOutput));
  });
}

static Tensor importMul(Node &n) {
  Codes lhs, rhs;
  if (failed(readBinary(n, Options::Mul, lhs, rhs)))
    return {};
  Multiplier toOutput =
      toMultiplier(double(lhs.scale) * rhs.scale / n.target.scale);
  return n.map({lhs, rhs}, [&](ArrayRef<Word> x) {
    return n.toCode(
        rescale((x[0] - lhs.zeroPoint) * (x[1] - rhs.zeroPoint), toOutput));
  });
}

/// These compare codes, whatever their parameters.
static Tensor importExtremum(Node &n) {
  if (failed(n.getCodes(0)) || failed(n.getCodes(1)))
    return {};
  return n.map({n.input(0), n.input(1)}, [&](ArrayRef<Word> x) {
    return (n.op.code == OpCode::MAXIMUM ? x[0].max(x[1]) : x[0].min(x[1]))
        .to(n.output().element.type);
  });
}

/// A pooling works on the codes too.
static Tensor importPool(Node &n) {
  const auto &options = n.getOptions<schema::PoolOptions>(Options::Pool);
  FailureOr<Codes> x = n.getCodes(0);
  if (failed(x) || failed(n.checkRank(*n.op.inputs[0], 4)) ||
      failed(n.activate(options.activation())))
    return {};
  FailureOr<SlidingWindow> window =
      n.getWindow(options.padding(), x->shape().slice(1, 2),
                  {options.height(), options.width()},
                  {options.stride_h(), options.stride_w()});
  if (failed(window))
    return {};
  Tensor y = n.b.transpose(*x, {0, 3, 1, 2});
  y = n.op.code == OpCode::MAX_POOL_2D
          ? buildMaxPool(n.b, y, *window)
          : buildAveragePool(n.b, y, *window, importer::CountedTaps::Input);
  if (n.range != getRange(y.element()))
    y = n.map(y, [&](ArrayRef<Word> v) {
      return n.toCode(v[0] - n.target.zeroPoint);
    });
  return n.b.transpose(y, {0, 2, 3, 1});
}

static Tensor importReduction(Node &n) {
  FailureOr<Codes> x = n.getCodes(0);
  if (failed(x))
    return {};
  FailureOr<Shape> listed = n.getIntegers(1);
  if (failed(listed))
    return {};
  Shape axes;
  int64_t count = 1;
  for (int64_t entry : *listed) {
    FailureOr<int64_t> axis = n.getAxis(entry, x->rank());
    if (failed(axis))
      return {};
    if (llvm::is_contained(axes, *axis))
      continue;
    axes.push_back(*axis);
    count *= x->size(*axis);
  }
  llvm::sort(axes);
  if (n.op.code == OpCode::REDUCE_MAX)
    return n.reshapeToOutput(
        reduceAxes(n.b, Reduction::Max, *x, axes, /*keepsAxes=*/false));

  Multiplier toOutput = toMultiplier(double(x->scale) / n.target.scale);
  if (n.op.code == OpCode::MEAN) {
    int64_t more = std::min<int64_t>(llvm::Log2_64(count),
                                     Multiplier::kMaxShift - toOutput.shift);
    toOutput.multiplier = (toOutput.multiplier << more) / count;
    toOutput.shift += more;
  }
  Tensor sums =
      reduceAxes(n.b, Reduction::Sum, n.b.cast(*x, {n.b.getI32Type()}), axes,
                 /*keepsAxes=*/false);
  return n.reshapeToOutput(n.map(sums, [&](ArrayRef<Word> sum) {
    return n.toCode(rescale(sum[0] - x->zeroPoint * count, toOutput));
  }));
}

/// The dialect's `quantize` rounds ties to even, and TFLite away from zero.
static Tensor quantizeFloats(Node &n) {
  LayerBuilder &b = n.b;
  Value codes = b.map(n.input(0), [&](ValueRange x) {
    auto constant = [&](double value) {
      return createFloat(b, b.getF32Type(), value);
    };
    Value steps = replaceNaNWithZero(
        b, b.op<arith::DivFOp>(x[0], constant(n.target.scale)));
    // A Cortex-M4 would call the C library for a minimum or a maximum.
    for (auto [bound, isInside] :
         {std::pair(-0x1p28, arith::CmpFPredicate::OGT),
          std::pair(0x1p28, arith::CmpFPredicate::OLT)}) {
      Value limit = constant(bound);
      steps = b.op<arith::SelectOp>(b.op<arith::CmpFOp>(isInside, steps, limit),
                                    steps, limit);
    }
    // Truncating twice the steps keeps their half, and needs no library.
    Word halves(b, b.op<arith::FPToSIOp>(b.getI32Type(),
                                         b.op<arith::AddFOp>(steps, steps)));
    return n.toCode(shiftRounding(halves, 1));
  });
  return {codes, n.output().element.isUnsigned};
}

static Tensor importQuantize(Node &n) {
  FailureOr<Parameter> target = n.getParameter(n.output());
  if (failed(target))
    return {};
  n.target = *target;
  n.range = getRange(n.output().element);
  if (n.output().is(ElementType::INT32) &&
      (n.target.zeroPoint || n.input(0).isFloat())) {
    n.error()
        << "an output of INT32 needs a quantized input, and a zero point ("
        << n.target.zeroPoint << ") of 0";
    return {};
  }
  if (n.input(0).isFloat())
    return quantizeFloats(n);
  FailureOr<Parameter> source = n.getParameter(*n.op.inputs[0]);
  if (failed(source))
    return {};
  return n.requantize(n.attach(n.input(0), *source),
                      toMultiplier(double(source->scale) / n.target.scale));
}

static Tensor importDequantize(Node &n) {
  FailureOr<Parameter> source = n.getParameter(*n.op.inputs[0]);
  if (failed(source))
    return {};
  return dequantize(n.b, n.attach(n.input(0), *source), n.b.getF32Type());
}

ArrayRef<OpImporter> tflite::getArithmeticImporters() {
  static constexpr OpImporter importers[] = {
      {OpCode::ADD, 2, importAddOrSub},
      {OpCode::AVERAGE_POOL_2D, 1, importPool},
      {OpCode::DEQUANTIZE, 1, importDequantize},
      {OpCode::MAX_POOL_2D, 1, importPool},
      {OpCode::MAXIMUM, 2, importExtremum},
      {OpCode::MEAN, 2, importReduction},
      {OpCode::MINIMUM, 2, importExtremum},
      {OpCode::MUL, 2, importMul},
      {OpCode::QUANTIZE, 1, importQuantize},
      {OpCode::REDUCE_MAX, 2, importReduction},
      {OpCode::SUB, 2, importAddOrSub},
      {OpCode::SUM, 2, importReduction}};
  return importers;
}
