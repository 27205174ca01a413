//===- EncodeWeights.cpp - The codes that a kernel decodes ----------------===//

#include "CPU/Kernels/Weights.h"
#include "Dialect/Constants.h"
#include "Dialect/Scalars.h"
#include "Utils/Arithmetic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

void cpu::measureWeights(const Product &product, Problem &problem) {
  const Operand &weight = product.rhs;
  auto [least, greatest] = weight.getCentredRange();
  auto [inputMin, inputMax] = product.lhs.getCentredRange();
  int64_t below = std::max<int64_t>(-inputMin, 0);
  int64_t above = std::max<int64_t>(inputMax, 0);

  problem.sumMagnitude = INT64_MAX;

  std::optional<ConstantData> data = ConstantData::get(weight.storage);
  problem.hasConstantWeights =
      data && (!weight.zeroPoint || ConstantData::get(weight.zeroPoint));
  if (data && problem.step == Step::Pairs) {
    // Only a `conv` has the weights of one sum side by side.
    int64_t run = isa<ConvOp>(product.op) ? data->size() / data->getShape()[0]
                                          : data->size();
    // One element of a splat stands for a whole sum, and one sum for all.
    int64_t repeats = data->isSplat() ? std::exchange(run, 1) : 1;
    int64_t end = data->isSplat() ? 1 : data->size();
    bool isUnsigned = weight.type.isUnsigned();
    least = greatest = problem.sumMagnitude = 0;
    for (int64_t start = 0; start < end; start += run) {
      int64_t negative = 0, positive = 0;
      for (int64_t i = start; i < start + run; ++i) {
        int64_t code = data->getInteger(i, isUnsigned);
        int64_t low = code - weight.maxZeroPoint;
        int64_t high = code - weight.minZeroPoint;
        least = std::min(least, low);
        greatest = std::max(greatest, high);
        negative += std::max<int64_t>(-low, 0);
        positive += std::max<int64_t>(high, 0);
      }
      int64_t magnitude = std::max(positive * above + negative * below,
                                   positive * below + negative * above);
      if (llvm::MulOverflow(magnitude, repeats, magnitude))
        magnitude = INT64_MAX;
      problem.sumMagnitude = std::max(problem.sumMagnitude, magnitude);
    }
  }
  problem.weightMagnitude = std::max(-least, greatest);
  MLIRContext *context = weight.type.getContext();
  problem.weightType = llvm::isInt<8>(least) && llvm::isInt<8>(greatest)
                           ? IntegerType::get(context, 8)
                           : getFactorType(context, problem.step);
}

/// Builds the zero points less `bias`, in the narrowest type that holds them.
static Value rebaseZeroPoints(ImplicitLocOpBuilder &b, const Operand &weight,
                              Value zeroPoints, int64_t bias, Step step) {
  bool fitsByte = llvm::isInt<8>(weight.minZeroPoint - bias) &&
                  llvm::isInt<8>(weight.maxZeroPoint - bias);
  return mapElements(b, zeroPoints, [&](ValueRange z) -> Value {
    Value wide = resizeInteger(b, z[0], b.getI64Type());
    wide =
        arith::SubIOp::create(b, wide, createInteger(b, wide.getType(), bias));
    if (!fitsByte && step == Step::Float)
      return arith::SIToFPOp::create(b, b.getF32Type(), wide);
    return resizeInteger(b, wide, b.getIntegerType(fitsByte ? 8 : 16));
  });
}

/// Gives `codes` the signedness that `getWeightsPerLoad` states, by flipping
/// the top bit. Returns what that takes off a code.
static int64_t convertSignedness(ImplicitLocOpBuilder &b, const Operand &weight,
                                 Value &codes, const Problem &problem) {
  unsigned width = weight.type.getStorageWidth();
  bool toUnsigned = width < 8 && problem.step == Step::Float;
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
    weights.zeroPoints =
        rebaseZeroPoints(b, weight, weights.zeroPoints, bias, problem.step);
  return weights;
}
