//===- WeightFormat.cpp - How codes lie in the lanes of a vector ----------===//

#include "CPU/Formats/WeightFormat.h"

#include "Builder/Generics.h"
#include "CPU/Formats/BitPlanes.h"
#include "CPU/Vectorization/Vectorize.h"
#include "Numerics/Formats.h"
#include "Numerics/Scalars.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <cmath>
#include <numeric>

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

static constexpr int64_t kLaneBits = 32, kLaneBytes = 4, kHalfBits = 16;

Value cpu::convertToF32(VectorBuilder &b, Value vector) {
  if (getElementTypeOrSelf(vector).isF32())
    return vector;
  return mapLanes(b, vector, [&](Value x) -> Value {
    if (x.getType().isInteger())
      return arith::SIToFPOp::create(b, b.getF32Type(), x);
    bool isCode = x.getType().getIntOrFloatBitWidth() <= 8 &&
                  !isa<Float8E8M0FNUType>(x.getType());
    return isCode ? decodeSmallFloat(b, x) : widenToF32(b, x);
  });
}

/// Subtracts `value` unless it is null.
static Value subtract(VectorBuilder &b, Value from, Value value) {
  if (!value)
    return from;
  if (getElementTypeOrSelf(value).isF32())
    return arith::SubFOp::create(b, from, value);
  return arith::SubIOp::create(b, from, value);
}

WeightFormat::WeightFormat(Type codeType, const Instruction &instruction)
    : codeType(codeType), instruction(instruction) {
  int64_t width = codeType.getIntOrFloatBitWidth();
  weightsPerLoad = width < 8 ? kLaneBits / width : instruction.k;
  stepsPerLoad = weightsPerLoad / instruction.k;
  groupSize = instruction.n * (width < 8 ? kLaneBytes : weightsPerLoad);
}

Value WeightFormat::decode(VectorBuilder &b, const Buffer &codes,
                           CodePosition at, ZeroPointVectors z) const {
  Value loaded = codes.load(at.offset, groupSize);
  Value wide = instruction.isFloat
                   ? convertToF32(b, loaded)
                   : resizeInteger(b, loaded,
                                   instruction.getOperandType(b.getContext()));
  return subtract(b, subtract(b, wide, z.integer), z.real);
}

namespace {
/// Codes narrower than a byte, which fill the lanes as bit fields.
struct SubByteFormat : WeightFormat {
  using WeightFormat::WeightFormat;

  /// The lowest bit of code `i` in its lane.
  virtual int64_t getPosition(int64_t i) const = 0;
  /// Whether code `i` is stored with its top bit flipped.
  virtual bool isBiased(int64_t i) const { return false; }
  Value pack(ImplicitLocOpBuilder &b, Value panels) const override;

  int64_t width = codeType.getIntOrFloatBitWidth();
};

/// Unsigned integers or small floats in order, for an instruction on f32.
struct FloatFieldsFormat : SubByteFormat {
  using SubByteFormat::SubByteFormat;

  bool storesUnsigned() const override { return true; }
  int64_t getPosition(int64_t i) const override { return i * width; }
  Value decode(VectorBuilder &b, const Buffer &codes, CodePosition at,
               ZeroPointVectors z) const override {
    // A load from a later byte takes the place of a shift, if it stays in
    // bounds.
    int64_t byte = getPosition(at.step) / 8, bit = getPosition(at.step) % 8;
    Value word = b.reinterpret(
        codes.load(at.offset + (at.isFollowed ? byte : 0), groupSize),
        b.getI32Type());
    word = withConstant<arith::ShRUIOp>(b, word, at.isFollowed ? 0 : 8 * byte);
    if (!codeType.isInteger()) {
      Value bits = resizeInteger(b, withConstant<arith::ShRUIOp>(b, word, bit),
                                 b.getIntegerType(width));
      return convertToF32(b, b.reinterpret(bits, codeType));
    }

    // The field is read where it lies, as mantissa bits of a power of two that
    // is then subtracted with the zero point, so it needs no conversion. With
    // the upper half all ones, one mask selects both the field and the
    // exponent.
    constexpr int64_t kMantissaBits = 23, kExponentBias = 127;
    int64_t exponent = kMantissaBits - bit;
    word = b.makeOpaque(withConstant<arith::OrIOp>(b, word, ~0xffff));
    word = withConstant<arith::AndIOp>(
        b, word,
        ((kExponentBias + exponent) << kMantissaBits) |
            (llvm::maxIntN(width + 1) << bit));
    Value value = b.reinterpret(word, b.getF32Type());
    Value power = createFloat(b, value.getType(),
                              std::ldexp(1.0, static_cast<int>(exponent)));
    if (z.integer)
      power = b.createOrFold<arith::AddFOp>(z.integer, power);
    return subtract(b, subtract(b, value, power), z.real);
  }
};

/// Signed integers for an instruction on i16: the even ones in the low half of
/// the lane, and the odd ones in the high half.
struct HalvesFormat : SubByteFormat {
  using SubByteFormat::SubByteFormat;

  int64_t getPosition(int64_t i) const override {
    return i % 2 * kHalfBits + i / 2 * width;
  }
  Value decode(VectorBuilder &b, const Buffer &codes, CodePosition at,
               ZeroPointVectors z) const override {
    Value halves =
        b.reinterpret(codes.load(at.offset, groupSize), b.getI16Type());
    halves = withConstant<arith::ShLIOp>(b, halves,
                                         kHalfBits - (at.step + 1) * width);
    halves = withConstant<arith::ShRSIOp>(b, halves, kHalfBits - width);
    return subtract(b, halves, z.integer);
  }
};

/// The same layout, decoded by one shift that leaves the higher fields in
/// place. If `T[j]` is a half shifted right by `j` fields of `w` bits, field
/// `j` is `T[j] - 2^w * T[j + 1]`. So, by summation by parts,
///
///   sum(x[j] * field[j]) = sum((x[j] - 2^w * x[j - 1]) * T[j]),
///
/// and the work moves to the input, which pays if that has few rows. This reads
/// all fields but the top one as unsigned, so they are stored with a bias.
struct UnmaskedFormat : HalvesFormat {
  using HalvesFormat::HalvesFormat;

  bool isBiased(int64_t i) const override { return i + 2 < weightsPerLoad; }
  Value decode(VectorBuilder &b, const Buffer &codes, CodePosition at,
               ZeroPointVectors) const override {
    Value halves =
        b.reinterpret(codes.load(at.offset, groupSize), b.getI16Type());
    return withConstant<arith::ShRSIOp>(b, halves, at.step * width);
  }
};

/// Unsigned codes of any width up to a byte, for any instruction.
struct PlanesFormat : WeightFormat {
  PlanesFormat(Encoding encoding, const Instruction &instruction)
      : WeightFormat(encoding.codeType, instruction),
        planes(codeType.getIntOrFloatBitWidth(), instruction.n, instruction.k),
        hasTable(encoding.hasTable) {
    stepsPerLoad =
        std::gcd(planes.getSteps(), encoding.blockSize / instruction.k);
    weightsPerLoad = stepsPerLoad * instruction.k;
    loadsPerGroup = planes.getSteps() / stepsPerLoad;
    groupSize = planes.getBytes();
  }

  bool storesUnsigned() const override { return true; }
  Value pack(ImplicitLocOpBuilder &b, Value panels) const override {
    return planes.pack(b, panels);
  }
  Value decode(VectorBuilder &b, const Buffer &codes, CodePosition at,
               ZeroPointVectors z) const override {
    Value value =
        planes.load(b, codes, at.offset, stepsPerLoad, at.load, at.step);
    if (hasTable)
      return value;
    if (!codeType.isInteger())
      value = b.reinterpret(
          resizeInteger(b, value,
                        b.getIntegerType(codeType.getIntOrFloatBitWidth())),
          codeType);
    if (instruction.isFloat)
      value = convertToF32(b, value);
    return subtract(b, subtract(b, value, z.integer), z.real);
  }

  BitPlanes planes;
  bool hasTable;
};
} // namespace

Value SubByteFormat::pack(ImplicitLocOpBuilder &b, Value panels) const {
  SmallVector<Index> sizes = getSizes(b, panels);
  sizes.back() = 1;
  SmallVector<AffineExpr> indices(
      b.getMultiDimIdentityMap(sizes.size()).getResults());
  Value words = buildElementwise(b, sizes, [&](GenericBody &body) {
    Value word = createInteger(b, b.getI32Type(), 0);
    for (int64_t i = 0; i < weightsPerLoad; ++i) {
      indices.back() = b.getAffineConstantExpr(i);
      Value field = b.createOrFold<arith::BitcastOp>(
          b.getIntegerType(width), body.read(panels, indices));
      if (isBiased(i))
        field = withConstant<arith::XOrIOp>(b, field, llvm::minIntN(width));
      field = resizeInteger(b, field, b.getI32Type(), /*isUnsigned=*/true);
      word = b.createOrFold<arith::OrIOp>(
          withConstant<arith::ShLIOp>(b, field, getPosition(i)), word);
    }
    return word;
  });
  // The result is in bytes, so that a load can start at any of them.
  sizes.back() = kLaneBytes;
  indices.back() = b.getAffineConstantExpr(0);
  return buildElementwise(b, sizes, [&](GenericBody &body) {
    Value shift = arith::IndexCastOp::create(
        b, b.getI32Type(), (body.getIndex(sizes.size() - 1) * 8).get(b));
    return resizeInteger(
        b, arith::ShRUIOp::create(b, body.read(words, indices), shift),
        b.getI8Type());
  });
}

bool cpu::canSkipMasks(const WeightFormat &format, int64_t inputMagnitude) {
  unsigned width = format.codeType.getIntOrFloatBitWidth();
  // Of the formats for i16, only that of halves stores signed fields.
  return format.instruction.operandWidth == kHalfBits && width < 8 &&
         !format.storesUnsigned() &&
         llvm::isInt<kHalfBits>(inputMagnitude * ((1 << width) + 1));
}

void cpu::prepareUnmaskedRow(VectorBuilder &b, const WeightFormat &format,
                             const Buffer &input, Index row, int64_t depth,
                             int64_t blockSize, int64_t weightZeroPoint) {
  UnmaskedFormat unmasked(format.codeType, format.instruction);
  int64_t count = format.weightsPerLoad;
  SmallVector<int64_t> previous;
  // A block's sum starts from what the biases and the offset will take from it.
  SmallVector<int32_t> corrections;
  for (int64_t i = 0; i < count; ++i) {
    previous.push_back(i < 2 ? count : i - 2);
    int64_t bias = unmasked.isBiased(i) ? llvm::minIntN(unmasked.width) : 0;
    corrections.push_back(static_cast<int32_t>(bias - weightZeroPoint));
  }
  Type i16 = b.getI16Type(), i32 = b.getI32Type();
  b.forEach(depth / blockSize, [&](Index block) {
    auto addLoad = [&](Index i, ValueRange total) -> SmallVector<Value> {
      Index offset = row + block * blockSize + i * count;
      Value x = input.load(offset, count);
      Value before =
          vector::ShuffleOp::create(b, x, b.getZeros(i16, count), previous);
      before = withConstant<arith::ShLIOp>(b, before, unmasked.width);
      input.store(arith::SubIOp::create(b, x, before), offset);
      return {b.target.findInstruction(i32)->accumulate(
          b, total[0], resizeInteger(b, x, i32),
          arith::ConstantOp::create(b, b.getI32VectorAttr(corrections)))};
    };
    Value total = vector::ReductionOp::create(
        b, vector::CombiningKind::ADD,
        b.forCarrying(blockSize / count, b.getZeros(i32, count), addLoad)[0]);
    input.store(b.reinterpret(b.splat(total, 1), i16),
                row + block * format.instruction.k + depth);
  });
}

std::unique_ptr<WeightFormat>
WeightFormat::get(Encoding encoding, const Instruction &instruction) {
  Type codeType = encoding.codeType;
  int64_t width = codeType.getIntOrFloatBitWidth();
  bool fillsLanes = (width == 2 || width == 4) &&
                    encoding.blockSize % (kLaneBits / width) == 0 &&
                    !instruction.multipliesBytes();
  if (encoding.hasTable || (width < 8 && !fillsLanes) ||
      (encoding.blockSize && instruction.hasUnsignedInput))
    return std::make_unique<PlanesFormat>(encoding, instruction);
  if (width >= 8)
    return std::make_unique<WeightFormat>(codeType, instruction);
  if (instruction.isFloat)
    return std::make_unique<FloatFieldsFormat>(codeType, instruction);
  if (encoding.isUnmasked)
    return std::make_unique<UnmaskedFormat>(codeType, instruction);
  return std::make_unique<HalvesFormat>(codeType, instruction);
}
