//===- Tiles.cpp - The register tile --------------------------------------===//

#include "CPU/Codegen/KernelEmitter.h"
#include "CPU/Codegen/Lanes.h"
#include "Dialect/Scalars.h"
#include "Utils/Arithmetic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// The offsets of one tile in each buffer.
struct Tiles::Tile {
  int64_t rows;
  Index factors, sums, weights, parameters, firstRow;
};

Tiles::Tiles(KernelEmitter &kernel, const Buffer &factors, const Buffer &sums,
             int64_t depth)
    : kernel(kernel), e(kernel.e), factors(factors), sums(sums),
      scales(e, kernel.op.getWeightScales()),
      zeroPoints(e, kernel.op.getWeightZeroPoints()),
      rowScales(e, kernel.op.getRowScales()), step(kernel.plan.getStep()),
      weightType(kernel.op.getWeightType()), lanes(e.target.lanes),
      vectors(kernel.plan.getTileColumns() / lanes),
      perLoad(getWeightsPerLoad(step, weightType)),
      blockSize(scales || zeroPoints ? kernel.plan.getBlockSize() : depth),
      blocks(depth / blockSize) {}

//===----------------------------------------------------------------------===//
// Decoding weights
//===----------------------------------------------------------------------===//

template <typename OpTy>
static Value with(Emitter &e, Value vector, int64_t constant) {
  return e.createOrFold<OpTy>(vector,
                              createInteger(e, vector.getType(), constant));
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

Tiles::ZeroPoint Tiles::loadZeroPoint(const Tile &tile, Index block,
                                      int64_t vector) {
  ZeroPoint z;
  if (int64_t offset = kernel.op.getWeightOffset())
    z.whole = createInteger(e, VectorType::get(lanes, e.getI32Type()), offset);
  if (zeroPoints)
    (zeroPoints.getElementType().isF32() ? z.real : z.whole) = zeroPoints.load(
        tile.parameters + (block * vectors + vector) * lanes, lanes);
  if (z.whole && step == Step::Float) {
    z.whole = toFloats(e, z.whole);
  } else if (z.whole) {
    z.whole = e.resize(z.whole, kernel.factorType);
    z.whole = vector::InterleaveOp::create(e, z.whole, z.whole);
  }
  return z;
}

/// Subtracts `value` unless it is null.
static Value subtract(Emitter &e, Value from, Value value) {
  if (!value)
    return from;
  if (getElementTypeOrSelf(value).isF32())
    return arith::SubFOp::create(e, from, value);
  return arith::SubIOp::create(e, from, value);
}

/// Returns the unsigned field at bit `position` of `half`, less the zero point,
/// as f32. The field is read as the low mantissa bits of a power of two, which
/// is then subtracted: no shift and no conversion. The upper half of `half` is
/// all ones, so that one mask also sets the exponent.
static Value decodeFieldAsFloat(Emitter &e, Value half, int64_t position,
                                int64_t width, Value zeroPoint) {
  int64_t exponent = 23 - position;
  int64_t mask = ((127 + exponent) << 23) | (llvm::maxUIntN(width) << position);
  Value value =
      e.reinterpret(with<arith::AndIOp>(e, half, mask), e.getF32Type());
  Value power = createFloat(e, value.getType(),
                            std::ldexp(1.0, static_cast<int>(exponent)));
  return subtract(e, value,
                  zeroPoint ? e.createOrFold<arith::AddFOp>(zeroPoint, power)
                            : power);
}

/// Returns the factors of each step that a vector of packed lanes holds.
SmallVector<Value> Tiles::decodeFields(Value word, ZeroPoint z) {
  int64_t width = weightType.getIntOrFloatBitWidth();
  SmallVector<Value> steps;
  if (step == Step::Pairs) {
    Value halves = e.reinterpret(word, kernel.factorType);
    for (int64_t position = 0; position < 16; position += width) {
      Value pair = with<arith::AndIOp>(
          e, with<arith::ShRUIOp>(e, halves, position), (1 << width) - 1);
      steps.push_back(subtract(e, pair, z.whole));
    }
    return steps;
  }

  Value halves[] = {
      with<arith::OrIOp>(e, word, ~0xffff),
      with<arith::OrIOp>(e, with<arith::ShRUIOp>(e, word, 16), ~0xffff)};
  for (int64_t position = 0; position < 16; position += width) {
    for (Value half : halves) {
      if (weightType.isInteger()) {
        steps.push_back(subtract(
            e, decodeFieldAsFloat(e, half, position, width, z.whole), z.real));
        continue;
      }
      Value bits = e.resize(with<arith::ShRUIOp>(e, half, position),
                            e.getIntegerType(width));
      steps.push_back(toFloats(e, e.reinterpret(bits, weightType)));
    }
  }
  return steps;
}

/// Returns the factors of each step that one load of a vector's weights gives.
SmallVector<Value> Tiles::loadWeights(Index offset, ZeroPoint z) {
  if (weightType.getIntOrFloatBitWidth() < 8)
    return decodeFields(kernel.weights.load(offset, lanes), z);
  Value codes = kernel.weights.load(offset, lanes * perLoad);
  Value wide = step == Step::Float ? toFloats(e, codes)
                                   : e.resize(codes, kernel.factorType);
  return {subtract(e, subtract(e, wide, z.whole), z.real)};
}

//===----------------------------------------------------------------------===//
// Summing
//===----------------------------------------------------------------------===//

/// Returns the sums over one block, row by row.
SmallVector<Value> Tiles::sumBlock(const Tile &tile, Index block) {
  int64_t depth = getDepth(step), loads = blockSize / perLoad;
  int64_t loadSize =
      lanes * (weightType.getIntOrFloatBitWidth() < 8 ? 1 : perLoad);
  Index rowStride = factors.strides.end()[-2];
  auto z = llvm::map_to_vector(llvm::seq(vectors), [&](int64_t vector) {
    return loadZeroPoint(tile, block, vector);
  });

  auto addLoad = [&](Index load, MutableArrayRef<Value> partials) {
    auto rhs = llvm::map_to_vector(llvm::seq(vectors), [&](int64_t vector) {
      return loadWeights(tile.weights + (load * vectors + vector) * loadSize,
                         z[vector]);
    });
    for (int64_t i = 0; i < perLoad / depth; ++i) {
      for (int64_t row = 0; row < tile.rows; ++row) {
        Value lhs = factors.load(tile.factors + load * perLoad +
                                     (rowStride * row + i * depth),
                                 depth);
        lhs =
            vector::ExtractOp::create(e, e.reinterpret(lhs, kernel.sumType), 0);
        lhs = e.reinterpret(e.splat(lhs, lanes), kernel.factorType);
        for (int64_t vector = 0; vector < vectors; ++vector) {
          Value &partial = partials[row * vectors + vector];
          partial = e.dot(step, partial, lhs, rhs[vector][i]);
        }
      }
    }
  };

  // Small tiles would be held back by the loop's own instructions.
  int64_t unroll = 1;
  while (unroll * tile.rows * vectors * perLoad / depth < 8 &&
         loads % (2 * unroll) == 0)
    unroll *= 2;
  SmallVector<Value> zeros(tile.rows * vectors,
                           e.getZeros(kernel.sumType, lanes));
  return e.forCarrying(loads / unroll, zeros, [&](Index i, ValueRange carried) {
    SmallVector<Value> partials = carried;
    for (int64_t j = 0; j < unroll; ++j)
      addLoad(block * loads + i * unroll + j, partials);
    return partials;
  });
}

/// Adds a block's sums, scaled, to those in memory.
void Tiles::addBlock(const Tile &tile, Index block, ValueRange partials) {
  for (int64_t vector = 0; vector < vectors; ++vector) {
    Index parameter = tile.parameters + (block * vectors + vector) * lanes;
    Value scale = scales ? toFloats(e, scales.load(parameter, lanes)) : Value();
    for (int64_t row = 0; row < tile.rows; ++row) {
      Index offset = tile.sums + sums.strides.end()[-2] * row + vector * lanes;
      Value sum = partials[row * vectors + vector];
      Value total = blocks > 1 ? sums.load(offset, lanes)
                               : e.getZeros(sums.getElementType(), lanes);
      if (!scale) {
        sums.store(e.createOrFold<arith::AddIOp>(sum, total), offset);
        continue;
      }
      Value factor = scale;
      if (rowScales) {
        // A tile may reach past the last row.
        Index last = getProduct(ArrayRef(rowScales.sizes).drop_back()) - 1;
        Index at = (tile.firstRow + row).min(last) * blocks + block;
        factor = arith::MulFOp::create(
            e, e.splat(rowScales.loadScalar(rowScales.at({}) + at), lanes),
            scale);
      }
      sums.store(e.multiplyAdd(total, toFloats(e, sum), factor), offset);
    }
  }
}

void Tiles::computeTile(const Tile &tile) {
  auto storeAll = [&](function_ref<Value(int64_t)> getValue) {
    for (int64_t i = 0; i < tile.rows * vectors; ++i)
      sums.store(getValue(i), tile.sums +
                                  sums.strides.end()[-2] * (i / vectors) +
                                  i % vectors * lanes);
  };
  if (!scales && blocks == 1) {
    SmallVector<Value> partials = sumBlock(tile, 0);
    return storeAll([&](int64_t i) { return partials[i]; });
  }
  if (blocks > 1)
    storeAll([&](int64_t) { return e.getZeros(sums.getElementType(), lanes); });
  e.forEach(blocks,
            [&](Index block) { addBlock(tile, block, sumBlock(tile, block)); });
}

void Tiles::multiply(const Operands &operands, Index rows, Index totalRows,
                     Index columns) {
  int64_t height = kernel.plan.getTileRows(), width = lanes * vectors;
  // Without a static count the last tile is a whole one, of spare rows.
  int64_t lastRows = totalRows.getStatic().value_or(0) % height;
  Index wholeRows = lastRows ? rows / height * height : rows;
  const Buffer &parameters = scales ? scales : zeroPoints;

  e.forEach(columns.ceilDiv(width), [&](Index i) {
    SmallVector<Index> panel = operands.panel;
    panel.back() = panel.back() + i;
    Index weights = broadcastAt(kernel.weights, panel, panel.size());
    Index parameter = broadcastAt(parameters, panel, panel.size());
    auto computeAt = [&](Index row, int64_t count) {
      computeTile({count, operands.factors + row * factors.strides.end()[-2],
                   operands.sums + row * sums.strides.end()[-2] + i * width,
                   weights, parameter, operands.firstRow + row});
    };
    e.forRange(0, wholeRows, height,
               [&](Index row) { computeAt(row, height); });
    if (lastRows)
      e.ifBelow(wholeRows, rows, [&] { computeAt(wholeRows, lastRows); });
  });
}
