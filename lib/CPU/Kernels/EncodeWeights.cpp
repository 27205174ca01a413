//===- EncodeWeights.cpp - The codes that a kernel decodes ----------------===//

#include "Analysis/Bounds.h"
#include "CPU/Kernels/Algorithms.h"
#include "Dialect/Constants.h"
#include "Numerics/Scalars.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

void cpu::measureWeights(const Product &product, Problem &problem) {
  const Operand &weight = product.rhs;
  problem.hasConstantWeights =
      ConstantData::get(weight.storage) &&
      (!weight.zeroPoint || ConstantData::get(weight.zeroPoint));
  SumBound bound(product.op, product.lhs.getCentredRange(),
                 weight.getCentredRange());
  if (problem.instruction->operandWidth == 16)
    bound.readWeight(weight.storage);
  problem.sumMagnitude = std::min(bound.get(), 0x1p62);
  auto [least, greatest] = bound.getWeightRange();
  problem.weightMagnitude = getMagnitude(bound.getWeightRange());
  MLIRContext *context = weight.type.getContext();
  problem.weightType = llvm::isInt<8>(least) && llvm::isInt<8>(greatest)
                           ? IntegerType::get(context, 8)
                           : problem.instruction->getOperandType(context);
}

/// Builds the zero points less `bias`, in the narrowest type that holds them.
static Value rebaseZeroPoints(ImplicitLocOpBuilder &b, const Operand &weight,
                              Value zeroPoints, int64_t bias,
                              bool isFloatKernel) {
  bool fitsByte = llvm::isInt<8>(weight.minZeroPoint - bias) &&
                  llvm::isInt<8>(weight.maxZeroPoint - bias);
  return mapElements(b, zeroPoints, [&](ValueRange z) -> Value {
    Value wide = resizeInteger(b, z[0], b.getI64Type());
    wide =
        arith::SubIOp::create(b, wide, createInteger(b, wide.getType(), bias));
    if (!fitsByte && isFloatKernel)
      return arith::SIToFPOp::create(b, b.getF32Type(), wide);
    return resizeInteger(b, wide, b.getIntegerType(fitsByte ? 8 : 16));
  });
}

/// Gives `codes` the signedness that their format stores, by flipping the top
/// bit. Returns what that takes off a code.
static int64_t convertSignedness(ImplicitLocOpBuilder &b, const Operand &weight,
                                 Value &codes, const Problem &problem) {
  unsigned width = weight.type.getStorageWidth();
  bool toUnsigned = WeightFormat::get(problem.weightType, *problem.instruction)
                        ->storesUnsigned();
  if (weight.type.isUnsigned() == toUnsigned)
    return 0;
  int64_t topBit = int64_t(1) << (width - 1);
  codes = mapElements(b, codes, [&](ValueRange code) -> Value {
    return arith::XOrIOp::create(b, code[0],
                                 createInteger(b, problem.weightType, topBit));
  });
  return toUnsigned ? -topBit : topBit;
}

Weights cpu::encodeWeights(ImplicitLocOpBuilder &b, const Product &product,
                           const Problem &problem, int64_t block) {
  const Operand &weight = product.rhs;
  Weights weights{weight.storage, {}, {}};
  if (!weight.type)
    return weights;
  if (!problem.blockSize) {
    weights.codes = centreTensor(b, weight);
    return weights;
  }

  unsigned dim = product.getDepthDim(1);
  if (problem.hasScales)
    weights.scales = spreadParameter(b, weight, weight.scale, dim, block);
  if (!weight.type.hasIntegerStorage())
    return weights;
  int64_t bias = convertSignedness(b, weight, weights.codes, problem);
  bool isFloat = weight.type.hasFloatZeroPoint();
  if (!isFloat && weight.minZeroPoint == weight.maxZeroPoint &&
      llvm::isInt<17>(weight.minZeroPoint - bias)) {
    weights.offset = weight.minZeroPoint - bias;
    return weights;
  }
  weights.zeroPoints = spreadParameter(b, weight, weight.zeroPoint, dim, block);
  // Moving the bias into a float zero point would round it.
  if (isFloat)
    weights.offset = -bias;
  else
    weights.zeroPoints = rebaseZeroPoints(b, weight, weights.zeroPoints, bias,
                                          problem.instruction->isFloat);
  return weights;
}

Value cpu::convertElements(ImplicitLocOpBuilder &b, Value tensor, Type type) {
  if (getElementTypeOrSelf(tensor) == type)
    return tensor;
  return mapElements(b, tensor, [&](ValueRange x) {
    return type.isF32() ? widenToF32(b, x[0]) : resizeInteger(b, x[0], type);
  });
}
