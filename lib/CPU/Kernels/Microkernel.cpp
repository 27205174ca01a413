//===- Microkernel.cpp - The innermost loop of a product of matrices ------===//

#include "CPU/Kernels/Microkernel.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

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

Value Microkernel::getInitialSums(const Tile &tile, Index block, int64_t row) {
  if (!op.getUnmasked())
    return b.getZeros(kernel.sumType, lanes);
  Index offset =
      tile.input + block * kInitialSumSize + (rowStride * row + depth);
  return b.reinterpret(broadcastInput(offset), kernel.sumType);
}

/// Returns the sums over one block, row by row.
SmallVector<Value> Microkernel::sumBlock(const Tile &tile, Index block) {
  const PanelReader &weights = tile.weights;
  int64_t loads = weights.getLoadsPerBlock(), steps = weights.getStepsPerLoad();
  auto z = llvm::map_to_vector(llvm::seq(vectors), [&](int64_t vector) {
    return weights.loadZeroPoint(block, vector);
  });

  auto addLoad = [&](Index load, MutableArrayRef<Value> partials) {
    for (int64_t i = 0; i < steps; ++i) {
      auto rhs = llvm::map_to_vector(llvm::seq(vectors), [&](int64_t vector) {
        return weights.read(load, vector, i, z[vector]);
      });
      Index first = tile.input + (load * steps + i) * instruction.k;
      for (int64_t row = 0; row < tile.rows; ++row) {
        Value lhs = broadcastInput(first + rowStride * row);
        for (auto [partial, weight] :
             llvm::zip(partials.slice(row * vectors, vectors), rhs))
          partial = instruction.accumulate(b, partial, lhs, weight);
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
         loads % (2 * unroll) == 0)
    unroll *= 2;
  SmallVector<Value> start;
  for (int64_t row = 0; row < tile.rows; ++row)
    start.append(vectors, getInitialSums(tile, block, row));
  return b.forCarrying(loads / unroll, start, [&](Index i, ValueRange carried) {
    SmallVector<Value> partials = carried;
    Index first = block * loads + i * unroll;
    prefetch(tile, first, unroll);
    for (int64_t j = 0; j < unroll; ++j)
      addLoad(first + j, partials);
    return partials;
  });
}

/// Adds a block's sums, scaled, to those in memory.
void Microkernel::addBlock(const Tile &tile, Index block, ValueRange partials) {
  int64_t blocks = tile.weights.blocks;
  auto scales = llvm::map_to_vector(llvm::seq(vectors), [&](int64_t vector) {
    return tile.weights.loadScale(block, vector);
  });
  for (int64_t row = 0; row < tile.rows; ++row) {
    Value rowScale;
    if (rowScales) {
      // A tile may reach past the last row.
      Index last = getProduct(ArrayRef(rowScales.sizes).drop_back()) - 1;
      Index at = (tile.firstRow + row).min(last) * blocks + block;
      rowScale = b.splat(rowScales.loadScalar(rowScales.at({}) + at), lanes);
    }
    for (int64_t vector = 0; vector < vectors; ++vector) {
      Index offset = tile.sums + sumStride * row + vector * lanes;
      Value sum = partials[row * vectors + vector], scale = scales[vector];
      Value total = blocks > 1 ? sums.load(offset, lanes)
                               : b.getZeros(sums.getElementType(), lanes);
      if (!scale) {
        sums.store(arith::AddIOp::create(b, sum, total), offset);
        continue;
      }
      if (rowScale)
        scale = arith::MulFOp::create(b, rowScale, scale);
      if (!instruction.isFloat)
        sum = arith::SIToFPOp::create(b, total.getType(), sum);
      sums.store(b.multiplyAdd(total, sum, scale), offset);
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
  if (!tile.weights.hasScales() && blocks == 1) {
    SmallVector<Value> partials = sumBlock(tile, 0);
    return storeAll([&](int64_t i) { return partials[i]; });
  }
  if (blocks > 1)
    storeAll([&](int64_t) { return b.getZeros(sums.getElementType(), lanes); });
  b.forEach(blocks,
            [&](Index block) { addBlock(tile, block, sumBlock(tile, block)); });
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
