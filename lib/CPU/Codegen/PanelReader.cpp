//===- PanelReader.cpp - Decoding weights in registers --------------------===//

#include "CPU/Codegen/Lanes.h"
#include "CPU/Codegen/Tiles.h"
#include "Dialect/Scalars.h"
#include "Utils/Arithmetic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

PanelReader::PanelReader(KernelEmitter &kernel, ArrayRef<Index> panel,
                         int64_t depth)
    : e(kernel.e), step(kernel.plan.getStep()),
      codeType(kernel.op.getWeightType()), factorType(kernel.factorType),
      lanes(e.target.lanes), vectors(kernel.plan.getTileColumns() / lanes),
      depth(depth), perLoad(getWeightsPerLoad(step, codeType)),
      codeOffset(kernel.op.getWeightOffset()), codes(kernel.weights),
      scales(e, kernel.op.getWeightScales()),
      zeroPoints(e, kernel.op.getWeightZeroPoints()),
      firstCode(broadcastAt(codes, panel, panel.size())),
      firstParameter(
          broadcastAt(scales ? scales : zeroPoints, panel, panel.size())),
      telescopes(kernel.plan.getTelescopes()),
      prefetches(kernel.plan.getPrefetches()) {
  if (telescopes || scales || zeroPoints)
    blocks = depth / kernel.plan.getBlockSize();
}

/// Converts integers or narrow floats to f32.
static Value toFloats(Emitter &e, Value vector) {
  return mapLanes(e, vector, [&](Value x) -> Value {
    if (x.getType().isInteger())
      return arith::SIToFPOp::create(e, e.getF32Type(), x);
    bool isCode = x.getType().getIntOrFloatBitWidth() <= 8 &&
                  !isa<Float8E8M0FNUType>(x.getType());
    return isCode ? decodeSmallFloat(e, x) : widenToF32(e, x);
  });
}

/// Subtracts `value` unless it is null.
static Value subtract(Emitter &e, Value from, Value value) {
  if (!value)
    return from;
  if (getElementTypeOrSelf(value).isF32())
    return arith::SubFOp::create(e, from, value);
  return arith::SubIOp::create(e, from, value);
}

PanelReader::ZeroPoint PanelReader::loadZeroPoint(Index block,
                                                  int64_t vector) const {
  ZeroPoint z;
  if (codeOffset)
    z.whole =
        createInteger(e, VectorType::get(lanes, e.getI32Type()), codeOffset);
  if (zeroPoints)
    (zeroPoints.getElementType().isF32() ? z.real : z.whole) = zeroPoints.load(
        firstParameter + (block * vectors + vector) * lanes, lanes);
  if (z.whole && step == Step::Float) {
    z.whole = toFloats(e, z.whole);
  } else if (z.whole) {
    z.whole = e.resize(z.whole, factorType);
    z.whole = vector::InterleaveOp::create(e, z.whole, z.whole);
  }
  return z;
}

Value PanelReader::loadScale(Index block, int64_t vector) const {
  if (!scales)
    return {};
  return toFloats(
      e,
      scales.load(firstParameter + (block * vectors + vector) * lanes, lanes));
}

/// Returns step `index` of the pairs that are packed in each lane at `offset`.
Value PanelReader::decodePairs(Index offset, int64_t index, ZeroPoint z) const {
  int64_t width = codeType.getIntOrFloatBitWidth();
  Value halves = e.reinterpret(codes.load(offset, getLoadSize()), factorType);
  if (telescopes)
    return withConstant<arith::ShRSIOp>(e, halves, index * width);
  halves = withConstant<arith::ShLIOp>(e, halves, 16 - (index + 1) * width);
  halves = withConstant<arith::ShRSIOp>(e, halves, 16 - width);
  return subtract(e, halves, z.whole);
}

/// Returns field `index` of each lane at `offset` as f32. If other codes follow
/// the vector, a load from a later byte takes the place of a shift.
Value PanelReader::decodeField(Index offset, int64_t index, bool isFollowed,
                               ZeroPoint z) const {
  int64_t width = codeType.getIntOrFloatBitWidth();
  int64_t byte = index * width / 8, position = index * width % 8;
  Value word =
      e.reinterpret(codes.load(offset + (isFollowed ? byte : 0), getLoadSize()),
                    e.getI32Type());
  word = withConstant<arith::ShRUIOp>(e, word, isFollowed ? 0 : 8 * byte);
  if (!codeType.isInteger()) {
    Value bits = e.resize(withConstant<arith::ShRUIOp>(e, word, position),
                          e.getIntegerType(width));
    return toFloats(e, e.reinterpret(bits, codeType));
  }

  // The field is read where it lies, as mantissa bits of a power of two that is
  // then subtracted with the zero point, so it needs no conversion. With the
  // upper half all ones, one mask selects both the field and the exponent.
  int64_t exponent = 23 - position;
  word = e.makeOpaque(withConstant<arith::OrIOp>(e, word, ~0xffff));
  word = withConstant<arith::AndIOp>(
      e, word,
      ((127 + exponent) << 23) | (llvm::maxIntN(width + 1) << position));
  Value value = e.reinterpret(word, e.getF32Type());
  Value power = createFloat(e, value.getType(),
                            std::ldexp(1.0, static_cast<int>(exponent)));
  if (z.whole)
    power = e.createOrFold<arith::AddFOp>(z.whole, power);
  return subtract(e, subtract(e, value, power), z.real);
}

int64_t PanelReader::getLoadSize() const {
  return lanes * (codeType.getIntOrFloatBitWidth() < 8 ? 4 : perLoad);
}

Value PanelReader::read(Index number, int64_t vector, int64_t index,
                        ZeroPoint z) const {
  Index offset = firstCode + (number * vectors + vector) * getLoadSize();
  if (codeType.getIntOrFloatBitWidth() < 8)
    return step == Step::Pairs
               ? decodePairs(offset, index, z)
               : decodeField(offset, index, vector + 1 < vectors, z);
  Value loaded = codes.load(offset, getLoadSize());
  Value wide =
      step == Step::Float ? toFloats(e, loaded) : e.resize(loaded, factorType);
  return subtract(e, subtract(e, wide, z.whole), z.real);
}

static int64_t getCodeBytes(const Buffer &buffer) {
  return buffer.getElementType().getIntOrFloatBitWidth() / 8;
}

void PanelReader::prefetchNext(Index number, int64_t count) const {
  constexpr int64_t kMaxDistance = 16384;
  int64_t bytes = getCodeBytes(codes), perNumber = vectors * getLoadSize();
  int64_t distance =
      std::min(depth / perLoad * perNumber, kMaxDistance / bytes);
  for (int64_t i = 0; i < count * perNumber; i += kCacheLine / bytes)
    codes.prefetch(firstCode + number * perNumber + (distance + i),
                   /*level=*/1);
}

void PanelReader::prefetchShare(Index number, int64_t count, Index tile,
                                int64_t tiles, int64_t distance) const {
  int64_t loads = depth / perLoad, perNumber = vectors * getLoadSize();
  int64_t share = llvm::divideCeilSigned(perNumber, tiles);
  Index first =
      firstCode + distance * loads * perNumber + tile * (loads * share);
  for (int64_t i = 0; i < count * share; i += kCacheLine / getCodeBytes(codes))
    codes.prefetch(first + number * share + i, /*level=*/2);
}

void PanelReader::stage(const Buffer &scratch, Index offset) {
  int64_t width = lanes * getDepth(step);
  bool foldsScales = step == Step::Float && scales;
  e.forEach(blocks, [&](Index block) {
    SmallVector<ZeroPoint> z;
    SmallVector<Value> scale;
    for (int64_t vector = 0; vector < vectors; ++vector) {
      z.push_back(loadZeroPoint(block, vector));
      scale.push_back(foldsScales ? loadScale(block, vector) : Value());
    }
    e.forEach(getLoadsPerBlock(), [&](Index i) {
      Index number = block * getLoadsPerBlock() + i;
      if (prefetches)
        prefetchNext(number, 1);
      for (int64_t vector = 0; vector < vectors; ++vector) {
        auto decoded = llvm::map_to_vector(
            llvm::seq(getStepsPerLoad()), [&](int64_t index) {
              return read(number, vector, index, z[vector]);
            });
        for (int64_t index = 0; index < getStepsPerLoad(); ++index) {
          Value factor = decoded[index];
          if (foldsScales)
            factor = arith::MulFOp::create(e, factor, scale[vector]);
          Index position = number * getStepsPerLoad() + index;
          scratch.store(factor, offset + (position * vectors + vector) * width);
        }
      }
    });
  });

  codes = scratch;
  firstCode = offset;
  codeType = factorType;
  perLoad = getDepth(step);
  codeOffset = 0;
  zeroPoints = {};
  if (foldsScales)
    scales = {};
  if (!scales)
    blocks = 1;
}
