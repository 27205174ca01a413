//===- EncodeWeights.cpp - The codes that a kernel decodes ----------------===//

#include "Analysis/Bounds.h"
#include "CPU/Kernels/Algorithms.h"
#include "Dialect/Constants.h"
#include "Numerics/Scalars.h"
#include "mlir/IR/TypeUtilities.h"

#include <numeric>

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

Weights Weights::transform(function_ref<Value(Value)> fn) const {
  Weights result = *this;
  result.codes = fn(codes);
  if (zeroPoints)
    result.zeroPoints = fn(zeroPoints);
  for (Value &level :
       llvm::concat<Value>(result.scales.levels, result.offsets.levels))
    level = fn(level);
  return result;
}

void cpu::measureWeights(const Product &product, Problem &problem) {
  const Operand &weight = product.rhs;
  problem.hasConstantWeights =
      ConstantData::get(weight.storage) &&
      (!weight.zeroPoint || ConstantData::get(weight.zeroPoint));
  SumBound bound(product.op, product.lhs.getCentredRange(),
                 weight.getCentredRange());
  if (problem.instruction->operandWidth == 16 && !weight.type.getTable())
    bound.readWeight(weight.storage);
  problem.sumMagnitude = std::min(bound.get(), 0x1p62);
  auto [least, greatest] = bound.getWeightRange();
  problem.weightMagnitude = getMagnitude(bound.getWeightRange());
  MLIRContext *context = weight.type.getContext();
  problem.weightType = llvm::isInt<8>(least) && llvm::isInt<8>(greatest)
                           ? IntegerType::get(context, 8)
                           : problem.instruction->getOperandType(context);
}

/// Takes an instruction on bytes, if one is exact for the raw codes of the
/// weight and the centred input.
static void preferBytes(const Product &product, const Target &target,
                        Problem &problem) {
  const Operand &weight = product.rhs;
  auto [least, greatest] = product.lhs.getCentredRange();
  unsigned width = weight.type.getStorageWidth();
  if (!llvm::isInt<8>(least) || !llvm::isInt<8>(greatest) || width > 8 ||
      !llvm::isInt<15>(weight.minZeroPoint) ||
      !llvm::isInt<15>(weight.maxZeroPoint))
    return;
  int64_t largest = llvm::maxIntN(width + 1);
  if (weight.type.getTable() && width < 8) {
    CodeRange entries = weight.getCentredRange();
    largest = std::max<int64_t>(entries.second - entries.first, 1);
  }
  // The operands swap places, and a signed byte is half as large as an
  // unsigned.
  const Instruction *onBytes = target.findInstruction(
      IntegerType::get(weight.type.getContext(), 8), ceilDiv(largest, 2));
  // The formats decode a whole lane of bytes at a time.
  if (onBytes && onBytes->k == 4 && problem.blockSize % onBytes->k == 0) {
    problem.instruction = onBytes;
    problem.largestCode = largest;
  }
}

/// Whether the weight is a small float that is best read as a code of a table.
static bool hasImpliedTable(QuantizedTensorType type, const Target &target) {
  return !type.hasIntegerStorage() && type.getStorageWidth() < 8 &&
         !target.shuffleLanes.empty();
}

void cpu::chooseEncoding(const Product &product, const Target &target,
                         int64_t block, Problem &problem) {
  QuantizedTensorType type = product.rhs.type;
  // A block that is all of the depth can be padded to suit any format.
  constexpr int64_t kLongestLoad = 32;
  problem.blockSize =
      block == problem.depth ? roundUp(block, kLongestLoad) : block;
  if (!problem.instruction->isFloat && !problem.partialSize)
    preferBytes(product, target, problem);

  problem.weightType =
      IntegerType::get(type.getContext(), type.getStorageWidth());
  problem.hasOffsets = type.hasOffset();
  // Codes of a byte are no smaller than the entries of a table of i8.
  problem.hasTable = type.getTable() ? type.getStorageWidth() < 8 ||
                                           !product.rhs.hasIntegerCodes()
                                     : hasImpliedTable(type, target);
  if (!type.hasIntegerStorage())
    problem.weightType = type.getStorageType();
  problem.blockSize = roundUp(
      block, WeightFormat::get(problem.getEncoding(), *problem.instruction)
                 ->weightsPerLoad);
}

/// Builds the table of a weight, with entries that `instruction` takes. What is
/// added to make them unsigned goes to `zeroPoint`.
static Value buildTable(ImplicitLocOpBuilder &b, const Operand &weight,
                        const Instruction &instruction, int64_t &zeroPoint) {
  DenseElementsAttr table = weight.type.getTable();
  if (!table) {
    auto type = cast<FloatType>(weight.type.getStorageType());
    auto values = llvm::map_to_vector(
        llvm::seq(1u << type.getWidth()), [&](unsigned code) {
          return APFloat(type.getFloatSemantics(), APInt(type.getWidth(), code))
              .convertToFloat();
        });
    return createConstant(b, llvm::size(values), b.getF32Type(), values);
  }
  if (instruction.hasUnsignedInput) {
    zeroPoint = -weight.getCentredRange().first;
    table = table.mapValues(
        b.getI8Type(), [&](const APInt &entry) { return entry + zeroPoint; });
  } else if (instruction.isFloat && weight.hasIntegerCodes()) {
    table = table.mapValues(b.getF32Type(), [](const APInt &entry) {
      return APInt::floatToBits(static_cast<float>(entry.getSExtValue()));
    });
  }
  return arith::ConstantOp::create(b, table);
}

/// Whether `value` comes from a `dequantize`, by at most `depth` other ops.
static bool isDequantized(Value value, unsigned depth = 4) {
  Operation *op = value.getDefiningOp();
  if (!op || isa<QuantOpsDialect>(op->getDialect()))
    return isa_and_present<DequantizeOp>(op);
  return depth && llvm::any_of(op->getOperands(), [&](Value operand) {
           return isDequantized(operand, depth - 1);
         });
}

namespace {
/// Lays out the parameters of a weight with an entry for some blocks each.
struct ParameterSpreader {
  /// The blocks that share an entry, if `run` channels do, or else all.
  int64_t getSpan(std::optional<int64_t> run) const {
    int64_t blocks = ceilDiv(depth, block);
    int64_t span = run ? std::max<int64_t>(*run / block, 1) : blocks;
    // The blocks of a convolution run on through its taps and groups.
    return isMatmul ? span : std::gcd(span, blocks);
  }
  int64_t getSpan() const { return getSpan(weight.type.getRunLength(dim)); }
  Value spread(Value parameter) const {
    return spreadParameter(b, weight, parameter, dim, block * getSpan());
  }
  std::optional<BlockParameter> spreadCodes(Value parameter) const;

  ImplicitLocOpBuilder &b;
  const Operand &weight;
  unsigned dim;
  int64_t block, depth;
  bool isMatmul;
};
} // namespace

/// Keeps `parameter` as codes and their scales, if that is what it comes from.
std::optional<BlockParameter>
ParameterSpreader::spreadCodes(Value parameter) const {
  auto source = parameter.getDefiningOp<DequantizeOp>();
  if (!source || !source.getType().getElementType().isF32() ||
      !source.getInput().getType().getIndexMap())
    return std::nullopt;
  Operand inner(b, source.getInput());
  Value codes = inner.storage;
  Type codeType = inner.type.getStorageType();
  if (inner.zeroPoint || inner.offset || inner.type.getTable()) {
    if (!inner.hasIntegerCodes() || inner.offset ||
        inner.getCentredType().getWidth() > 8)
      return std::nullopt;
    codes = centreTensor(b, inner);
    codeType = inner.getCentredType();
  }

  std::optional<int64_t> run = weight.type.getRunLength(dim);
  if (run && isa<PerBlockAttr>(weight.type.getGranularity()))
    run = llvm::transformOptional(
        inner.type.getRunLength(dim),
        [&](int64_t entries) { return entries * *run; });
  int64_t span = getSpan(run);
  AffineMap map = inner.type.getIndexMap().compose(weight.type.getIndexMap());
  Value scales =
      spreadParameter(b, weight.storage, map, inner.scale, dim, block * span);
  return BlockParameter{{spread(codes), scales}, {getSpan(), span}, codeType};
}

/// The scales of a model that was trained in bf16 often still fit that type,
/// which saves a tenth of the bytes that a product with 4-bit weights reads.
static Value narrowIfExact(ImplicitLocOpBuilder &b, Value parameter) {
  std::optional<ConstantData> data = ConstantData::get(parameter);
  constexpr unsigned kDropped = 16;
  if (!data || data->isSplat() || !getElementTypeOrSelf(parameter).isF32() ||
      llvm::any_of(llvm::seq(data->size()), [&](int64_t i) {
        return llvm::countr_zero(data->getBits(i)) < int(kDropped);
      }))
    return parameter;
  return mapElements(b, parameter, [&](ValueRange x) -> Value {
    Value bits = arith::BitcastOp::create(b, b.getI32Type(), x[0]);
    bits = withConstant<arith::ShRUIOp>(b, bits, kDropped);
    return arith::BitcastOp::create(b, b.getBF16Type(),
                                    resizeInteger(b, bits, b.getI16Type()));
  });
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
static int64_t convertSignedness(ImplicitLocOpBuilder &b, bool isUnsigned,
                                 Value &codes, const Problem &problem) {
  bool toUnsigned =
      WeightFormat::get(problem.getEncoding(), *problem.instruction)
          ->storesUnsigned();
  if (isUnsigned == toUnsigned)
    return 0;
  int64_t topBit = int64_t(1)
                   << (problem.weightType.getIntOrFloatBitWidth() - 1);
  codes = mapElements(b, codes, [&](ValueRange code) -> Value {
    return arith::XOrIOp::create(b, code[0],
                                 createInteger(b, problem.weightType, topBit));
  });
  return toUnsigned ? -topBit : topBit;
}

Weights cpu::encodeWeights(ImplicitLocOpBuilder &b, const Product &product,
                           const Problem &problem, int64_t block) {
  const Operand &weight = product.rhs;
  Weights weights;
  weights.codes = weight.storage;
  if (!weight.type)
    return weights;
  if (!problem.blockSize) {
    weights.codes = centreTensor(b, weight);
    return weights;
  }

  ParameterSpreader spreader{b,     weight,        product.getDepthDim(1),
                             block, problem.depth, isa<MatmulOp>(product.op)};
  auto encode = [&](Value parameter) -> BlockParameter {
    if (std::optional<BlockParameter> codes = spreader.spreadCodes(parameter))
      return *codes;
    weights.hasComputedParameters |= isDequantized(parameter);
    return {{spreader.spread(narrowIfExact(b, parameter))},
            {spreader.getSpan()},
            /*codeType=*/{}};
  };
  if (problem.hasScales)
    weights.scales = encode(weight.scale);
  if (weight.offset)
    weights.offsets = encode(weight.offset);
  if (problem.hasTable)
    weights.table =
        buildTable(b, weight, *problem.instruction, weights.zeroPoint);
  if (problem.hasTable || !weight.type.hasIntegerStorage())
    return weights;

  if (weight.type.getTable())
    weights.codes = centreTensor(b, weight);
  int64_t bias =
      convertSignedness(b, weight.type.isUnsigned() && !weight.type.getTable(),
                        weights.codes, problem);
  bool isFloat = weight.type.hasFloatZeroPoint();
  if (!isFloat && weight.minZeroPoint == weight.maxZeroPoint &&
      llvm::isInt<17>(weight.minZeroPoint - bias)) {
    weights.zeroPoint = weight.minZeroPoint - bias;
    return weights;
  }
  weights.zeroPoints = spreader.spread(weight.zeroPoint);
  // Moving the bias into a float zero point would round it.
  if (isFloat)
    weights.zeroPoint = -bias;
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
