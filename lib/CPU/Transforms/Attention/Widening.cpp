//===- Widening.cpp - Attention on codes or narrow floats, in f32 ---------===//

#include "CPU/Transforms/Attention/Widening.h"

#include "CPU/Kernels/Algorithms.h"
#include "CPU/Transforms/Attention/ScoreFormula.h"
#include "Dialect/Constants.h"
#include "Lowering/Products.h"
#include "Numerics/Scalars.h"
#include "Transforms/CleanUp/CleanUp.h"
#include "mlir/Transforms/DialectConversion.h"
#include "quant-ops/Conversion/QuantOpsToLinalg.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// The greatest sum of the magnitudes of the codes in a row of `weights`, if
/// they are a quantized softmax. Rounding at most doubles a weight.
static double getTotalCode(Value weights) {
  auto quantize = weights.getDefiningOp<QuantizeOp>();
  auto softmax = quantize
                     ? quantize.getInput().getDefiningOp<linalg::SoftmaxOp>()
                     : nullptr;
  auto parameters = getConstantParameters(weights);
  if (!softmax || !parameters ||
      softmax.getDimension() + 1 != getShapeOf(weights).size())
    return INFINITY;
  auto [scale, zeroPoint] = parameters->front();
  auto [least, greatest] = quantize.getCodeRange();
  constexpr double kMaxTotalWeight = 1.05;
  return zeroPoint < least || zeroPoint > greatest
             ? INFINITY
             : 2 * kMaxTotalWeight / scale;
}

static bool canWiden(MatmulOp op) {
  // Other kernels decode a cache of codes without copying it.
  if (op.getBias() || isTensor(op.getLhs()) != isTensor(op.getRhs()))
    return false;
  if (isTensor(op->getResult(0)))
    return true;
  Product product = Product::analyze(op);
  if (!product.lhs.type.isPerTensor() || !product.rhs.type.isPerTensor())
    return false;
  double total = getTotalCode(op.getLhs());
  if (int64_t depth = getShapeOf(op.getLhs()).back(); depth >= 0)
    total = std::min(total, static_cast<double>(depth) *
                                getMagnitude(product.lhs.getCentredRange()));
  return total * getMagnitude(product.rhs.getCentredRange()) <= 0x1p24;
}

/// Builds the real values of `operand` as f32, or its centred codes.
static Value toF32(ImplicitLocOpBuilder &b, const Operand &operand,
                   bool isScaled) {
  if (!operand.type)
    return convertElements(b, operand.storage, b.getF32Type());
  if (isScaled)
    return decodeTensor(b, operand, b.getF32Type());
  return mapElements(b, operand.storage, [&](ValueRange code) -> Value {
    return arith::SIToFPOp::create(
        b, b.getF32Type(),
        operand.centre(b, code[0], operand.zeroPoint, b.getI32Type()));
  });
}

/// Changes `op` in place, since a report knows it by its address.
static void widen(MatmulOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value result = op->getResult(0);
  QuantizedTensorType accumulator = getQuantizedType(result);
  Operand lhs(b, op.getLhs()), rhs(b, op.getRhs());
  op.getLhsMutable().set(toF32(b, lhs, /*isScaled=*/!accumulator));
  op.getRhsMutable().set(toF32(b, rhs, /*isScaled=*/!accumulator));
  Type real = getElementTypeOrSelf(result);
  if (!accumulator && real.isF32())
    return;

  auto uses = llvm::to_vector(llvm::make_pointer_range(result.getUses()));
  result.setType(RankedTensorType::get(getShapeOf(result), b.getF32Type()));
  b.setInsertionPointAfter(op);
  result = mapElements(b, result, [&](ValueRange sum) -> Value {
    return accumulator ? arith::FPToSIOp::create(b, b.getI32Type(), sum[0])
                       : narrowFromF32(b, sum[0], real);
  });
  if (accumulator) {
    Value scale = widenToF32(b, lhs.scale);
    scale = b.createOrFold<arith::MulFOp>(scale, widenToF32(b, rhs.scale));
    result = makeQuantized(b, b.getLoc(), accumulator, {result, scale, {}});
  }
  for (OpOperand *use : uses)
    use->set(result);
}

LogicalResult cpu::widenAttention(Operation *root) {
  SetVector<Operation *> products, conversions;
  root->walk([&](MatmulOp first) {
    SetVector<Value> scores;
    MatmulOp second = followScores(first, scores);
    auto ops = llvm::map_range(
        scores, [](Value value) { return value.getDefiningOp(); });
    if (!second || llvm::none_of(ops, llvm::IsaPred<linalg::SoftmaxOp>) ||
        !hasShortHeads(first, second) || !canWiden(first) || !canWiden(second))
      return;
    for (MatmulOp product : {first, second})
      if (!isPlainMatmul(product))
        products.insert(product);
    conversions.insert_range(llvm::make_filter_range(
        ops, llvm::IsaPred<DequantizeOp, QuantizeOp, RequantizeOp>));
  });
  if (products.empty() && conversions.empty())
    return success();
  for (Operation *product : products)
    widen(cast<MatmulOp>(product));

  TypeConverter converter;
  converter.addConversion([](Type type) { return type; });
  populateQuantOpsTypeConversions(converter);
  RewritePatternSet patterns(root->getContext());
  populateQuantOpsElementPatterns(converter, patterns);
  ConversionTarget target(*root->getContext());
  target.markUnknownOpDynamicallyLegal(
      [&](Operation *op) { return !conversions.contains(op); });
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  if (failed(applyPartialConversion(conversions.getArrayRef(), target,
                                    std::move(patterns), config)))
    return failure();
  cleanUpAround(root, llvm::IsaPred<IntReprOp, ScaleOp, ZeroPointOp>);
  eraseDeadOps(root, /*kept=*/{});
  return success();
}
