//===- Microkernel.cpp - The innermost loop of a product of matrices ------===//

#include "CPU/Kernels/Microkernel.h"

#include "Numerics/Scalars.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numeric>

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

Microkernel::Microkernel(KernelEmitter &kernel, const Buffer &input,
                         Index rowStride, const Buffer &sums, int64_t depth)
    : kernel(kernel), b(kernel.b), op(kernel.op),
      instruction(kernel.instruction), input(input), sums(sums),
      rowScales(b, op.getRowScales()), lanes(instruction.n),
      vectors(op.getTileColumns() / lanes), depth(depth), rowStride(rowStride),
      sumStride(sums.strides.end()[-2]) {
  assert(instruction.m == 1 && "a vector of sums must lie in one row");
}

/// Loads the K elements for one instruction into every lane.
Value Microkernel::broadcastInput(Index offset) {
  Value word = b.reinterpret(input.load(offset, instruction.k), kernel.sumType);
  return b.reinterpret(b.splat(vector::ExtractOp::create(b, word, 0), lanes),
                       kernel.operandType);
}

/// In a whole network, weights come from memory rather than a cache. The tiles
/// of a task each prefetch a part of the next chunk of columns while they
/// multiply.
void Microkernel::prefetch(const Tile &tile, Index load, int64_t count) {
  if (!op.getPrefetch() || op.getPredecode())
    return;
  int64_t tiles = op.getTaskRows() / op.getTileRows();
  if (tiles == 1)
    return tile.weights.prefetchNext(load, count);
  tile.weights.prefetchShare(load, count, tile.number, tiles,
                             *sums.sizes.back().getStatic() /
                                 (lanes * vectors));
}

/// Loads into every lane the i32 that im2col has left for a block of a row.
Value Microkernel::loadBlockSum(const Tile &tile, Index block, int64_t row) {
  Index offset = tile.input + block * instruction.k + (rowStride * row + depth);
  return b.reinterpret(broadcastInput(offset), kernel.sumType);
}

Value Microkernel::loadRowScale(const Tile &tile, Index block, int64_t row) {
  if (!rowScales)
    return {};
  // A tile may reach past the last row.
  Index last = getProduct(ArrayRef(rowScales.sizes).drop_back()) - 1;
  Index at = (tile.firstRow + row).min(last) * tile.weights.blocks + block;
  return b.splat(rowScales.loadScalar(rowScales.at({}) + at), lanes);
}

/// Returns what the sums of a block start from, row by row.
SmallVector<Value> Microkernel::getInitialSums(const Tile &tile, Index block) {
  Value zeros = b.getZeros(kernel.sumType, lanes);
  SmallVector<Value> start(tile.rows * vectors, zeros);
  for (int64_t vector = 0; vector < vectors; ++vector) {
    Value z = tile.weights.loadZeroPoint(block, vector);
    if (!z && !op.getUnmasked())
      break;
    for (int64_t row = 0; row < tile.rows; ++row) {
      Value sum = loadBlockSum(tile, block, row);
      if (z)
        sum = arith::MulIOp::create(b, sum,
                                    b.createOrFold<arith::SubIOp>(zeros, z));
      start[row * vectors + vector] = sum;
    }
  }
  return start;
}

/// A block whose sums could overflow i32 is cut into parts.
int64_t Microkernel::getLoadsPerPart(const Tile &tile) {
  int64_t loads = tile.weights.getLoadsPerBlock();
  int64_t terms = tile.weights.getStepsPerLoad() * instruction.k;
  return op.getPartialSize() ? std::min(loads, op.getPartialSize() / terms)
                             : loads;
}

/// Returns the sums over one part of a block, row by row.
SmallVector<Value> Microkernel::sumPart(const Tile &tile, Index block,
                                        Index part) {
  const PanelReader &weights = tile.weights;
  int64_t loads = weights.getLoadsPerBlock(), steps = weights.getStepsPerLoad();
  int64_t perPart = getLoadsPerPart(tile);
  auto decodings = llvm::map_to_vector(llvm::seq(vectors), [&](int64_t vector) {
    return weights.loadDecoding(block, vector);
  });

  auto addLoad = [&](Index load, MutableArrayRef<Value> partials) {
    for (int64_t i = 0; i < steps; ++i) {
      auto rhs = llvm::map_to_vector(llvm::seq(vectors), [&](int64_t vector) {
        return weights.read(load, vector, i, decodings[vector]);
      });
      Index first = tile.input + (load * steps + i) * instruction.k;
      for (int64_t row = 0; row < tile.rows; ++row) {
        Value lhs = broadcastInput(first + rowStride * row);
        for (auto [partial, weight] :
             llvm::zip(partials.slice(row * vectors, vectors), rhs))
          partial = op.multipliesRawCodes()
                        ? instruction.accumulate(b, partial, weight, lhs)
                        : instruction.accumulate(b, partial, lhs, weight);
      }
    }
  };

  // The loop's own instructions hold back a small tile, and also one of 512-bit
  // vectors, which leaves few issue slots if another thread shares the core. So
  // the loop is unrolled until it has this many multiplying instructions.
  constexpr int64_t kMinBody = 8, kMinWideBody = 96;
  bool isWide = lanes >= 16 && tile.rows > 2 && instruction.unrollsWell;
  int64_t minBody = isWide ? kMinWideBody : kMinBody, unroll = 1;
  while (unroll * tile.rows * vectors * steps < minBody &&
         std::gcd(loads, perPart) % (2 * unroll) == 0)
    unroll *= 2;
  SmallVector<Value> start = getInitialSums(tile, block);
  Index count = perPart / unroll;
  if (loads % perPart)
    count = count.min(Index(loads / unroll) - part * count);
  return b.forCarrying(count, start, [&](Index i, ValueRange carried) {
    SmallVector<Value> partials = carried;
    Index first = block * loads + part * perPart + i * unroll;
    prefetch(tile, first, unroll);
    for (int64_t j = 0; j < unroll; ++j)
      addLoad(first + j, partials);
    return partials;
  });
}

/// Adds the sums of a part of a block, scaled, to those in memory.
void Microkernel::addPart(const Tile &tile, Index block, Index part,
                          ValueRange partials) {
  bool isOnePart = tile.weights.blocks == 1 && !op.getPartialSize();
  Type type = sums.getElementType();
  SmallVector<Value> scales, offsets;
  for (int64_t vector = 0; vector < vectors; ++vector) {
    scales.push_back(tile.weights.loadScale(block, vector));
    offsets.push_back(tile.weights.loadOffset(block, vector));
  }
  auto toFloat = [&](Value sum) {
    return instruction.isFloat ? sum : convertToF32(b, sum);
  };
  for (int64_t row = 0; row < tile.rows; ++row) {
    Value rowScale = loadRowScale(tile, block, row), inputSum;
    auto scaleByRow = [&](Value value) -> Value {
      return rowScale ? arith::MulFOp::create(b, rowScale, value) : value;
    };
    if (offsets[0]) {
      // The offset counts once for each block.
      Value isFirst =
          compareWithConstant(b, arith::CmpIPredicate::eq, part.get(b), 0);
      inputSum = scaleByRow(toFloat(b.createOrFold<arith::SelectOp>(
          isFirst, loadBlockSum(tile, block, row),
          b.getZeros(kernel.sumType, lanes))));
    }
    for (int64_t vector = 0; vector < vectors; ++vector) {
      Index offset = tile.sums + sumStride * row + vector * lanes;
      Value sum = partials[row * vectors + vector];
      Value total =
          isOnePart ? b.getZeros(type, lanes) : sums.load(offset, lanes);
      if (inputSum)
        total = b.multiplyAdd(total, inputSum, offsets[vector]);
      if (scales[vector])
        total = b.multiplyAdd(total, toFloat(sum), scaleByRow(scales[vector]));
      else if (type.isF32())
        total = arith::AddFOp::create(b, sum, total);
      else
        total = arith::AddIOp::create(b, resizeInteger(b, sum, type), total);
      sums.store(total, offset);
    }
  }
}

void Microkernel::computeTile(const Tile &tile) {
  auto storeAll = [&](function_ref<Value(int64_t)> getValue) {
    for (int64_t i = 0; i < tile.rows * vectors; ++i)
      sums.store(getValue(i),
                 tile.sums + sumStride * (i / vectors) + i % vectors * lanes);
  };
  int64_t blocks = tile.weights.blocks;
  bool isOnePart = blocks == 1 && !op.getPartialSize();
  if (!tile.weights.hasScales() && isOnePart) {
    SmallVector<Value> partials = sumPart(tile, 0, 0);
    return storeAll([&](int64_t i) { return partials[i]; });
  }
  if (!isOnePart)
    storeAll([&](int64_t) { return b.getZeros(sums.getElementType(), lanes); });
  Index parts =
      Index(tile.weights.getLoadsPerBlock()).ceilDiv(getLoadsPerPart(tile));
  b.forEach(blocks, [&](Index block) {
    b.forEach(parts, [&](Index part) {
      addPart(tile, block, part, sumPart(tile, block, part));
    });
  });
}

void Microkernel::multiply(const Operands &operands, Index rows,
                           Index totalRows, Index columns) {
  int64_t height = op.getTileRows(), width = lanes * vectors;
  // Without a static count the last tile is a whole one, of spare rows.
  int64_t lastRows = totalRows.getStatic().value_or(0) % height;
  Index wholeRows = lastRows ? rows / height * height : rows;

  b.forEach(columns.ceilDiv(width), [&](Index i) {
    SmallVector<Index> panel = operands.panel;
    panel.back() = panel.back() + i;
    PanelReader weights(b, op, kernel.weights, panel, depth);
    if (op.getPredecode())
      weights.predecode(kernel.scratch.back(),
                        kernel.scratch.back().at(operands.worker));
    auto computeAt = [&](Index row, int64_t count) {
      computeTile({weights, count, operands.input + row * rowStride,
                   operands.sums + row * sumStride + i * width,
                   operands.firstRow + row,
                   (operands.rowsBefore + row) / height});
    };
    b.forRange(0, wholeRows, height,
               [&](Index row) { computeAt(row, height); });
    if (lastRows)
      b.ifBelow(wholeRows, rows, [&] { computeAt(wholeRows, lastRows); });
  });
}
