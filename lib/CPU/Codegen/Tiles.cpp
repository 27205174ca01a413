//===- Tiles.cpp - The register tile --------------------------------------===//

#include "CPU/Codegen/Tiles.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

Tiles::Tiles(KernelEmitter &kernel, const Buffer &factors, Index factorStride,
             const Buffer &sums, int64_t depth)
    : kernel(kernel), e(kernel.e), factors(factors), sums(sums),
      rowScales(e, kernel.op.getRowScales()), step(kernel.plan.getStep()),
      lanes(e.target.lanes), vectors(kernel.plan.getTileColumns() / lanes),
      depth(depth), factorStride(factorStride),
      sumStride(sums.strides.end()[-2]) {}

/// Loads the factors of one step into every lane.
Value Tiles::broadcastFactors(Index offset) {
  Value word =
      e.reinterpret(factors.load(offset, getDepth(step)), kernel.sumType);
  return e.reinterpret(e.splat(vector::ExtractOp::create(e, word, 0), lanes),
                       kernel.factorType);
}

/// Weights come from far in a network. Several tiles share the wait for the
/// next chunk of columns, so that it passes while they multiply.
void Tiles::prefetch(const Tile &tile, Index number, int64_t count) {
  if (!kernel.plan.getPrefetches() || kernel.plan.getStagesWeights())
    return;
  int64_t tiles = kernel.plan.getTaskRows() / kernel.plan.getTileRows();
  if (tiles == 1)
    return tile.weights.prefetchNext(number, count);
  tile.weights.prefetchShare(number, count, tile.number, tiles,
                             *sums.sizes.back().getStatic() /
                                 (lanes * vectors));
}

/// Returns the sums over one block, row by row.
SmallVector<Value> Tiles::sumBlock(const Tile &tile, Index block) {
  const PanelReader &weights = tile.weights;
  int64_t loads = weights.getLoadsPerBlock(), steps = weights.getStepsPerLoad();
  auto z = llvm::map_to_vector(llvm::seq(vectors), [&](int64_t vector) {
    return weights.loadZeroPoint(block, vector);
  });

  auto addLoad = [&](Index number, MutableArrayRef<Value> partials) {
    for (int64_t i = 0; i < steps; ++i) {
      auto rhs = llvm::map_to_vector(llvm::seq(vectors), [&](int64_t vector) {
        return weights.read(number, vector, i, z[vector]);
      });
      Index first = tile.factors + (number * steps + i) * getDepth(step);
      for (int64_t row = 0; row < tile.rows; ++row) {
        Value lhs = broadcastFactors(first + factorStride * row);
        for (auto [partial, factor] :
             llvm::zip(partials.slice(row * vectors, vectors), rhs))
          partial = e.dot(step, partial, lhs, factor);
      }
    }
  };

  // The loop's own instructions hold back a small tile, and also one of 512-bit
  // vectors, which leaves few issue slots if another thread shares the core.
  // But LLVM splits a chain of `vpdpwssd` into twice the instructions.
  bool isWide = lanes >= 16 && tile.rows > 2 && step != Step::Pairs;
  int64_t minSteps = isWide ? 96 : 8, unroll = 1;
  while (unroll * tile.rows * vectors * steps < minSteps &&
         loads % (2 * unroll) == 0)
    unroll *= 2;
  SmallVector<Value> start;
  for (int64_t row = 0; row < tile.rows; ++row)
    start.append(vectors, kernel.plan.getTelescopes()
                              ? e.reinterpret(broadcastFactors(
                                                  tile.factors + block * 2 +
                                                  (factorStride * row + depth)),
                                              kernel.sumType)
                              : e.getZeros(kernel.sumType, lanes));
  return e.forCarrying(loads / unroll, start, [&](Index i, ValueRange carried) {
    SmallVector<Value> partials = carried;
    Index first = block * loads + i * unroll;
    prefetch(tile, first, unroll);
    for (int64_t j = 0; j < unroll; ++j)
      addLoad(first + j, partials);
    return partials;
  });
}

/// Adds a block's sums, scaled, to those in memory.
void Tiles::addBlock(const Tile &tile, Index block, ValueRange partials) {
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
      rowScale = e.splat(rowScales.loadScalar(rowScales.at({}) + at), lanes);
    }
    for (int64_t vector = 0; vector < vectors; ++vector) {
      Index offset = tile.sums + sumStride * row + vector * lanes;
      Value sum = partials[row * vectors + vector], scale = scales[vector];
      Value total = blocks > 1 ? sums.load(offset, lanes)
                               : e.getZeros(sums.getElementType(), lanes);
      if (!scale) {
        sums.store(arith::AddIOp::create(e, sum, total), offset);
        continue;
      }
      if (rowScale)
        scale = arith::MulFOp::create(e, rowScale, scale);
      if (step != Step::Float)
        sum = arith::SIToFPOp::create(e, total.getType(), sum);
      sums.store(e.multiplyAdd(total, sum, scale), offset);
    }
  }
}

void Tiles::computeTile(const Tile &tile) {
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

  e.forEach(columns.ceilDiv(width), [&](Index i) {
    SmallVector<Index> panel = operands.panel;
    panel.back() = panel.back() + i;
    PanelReader weights(kernel, panel, depth);
    if (kernel.plan.getStagesWeights())
      weights.stage(kernel.scratch.back(),
                    kernel.scratch.back().at(operands.worker));
    auto computeAt = [&](Index row, int64_t count) {
      computeTile({weights, count, operands.factors + row * factorStride,
                   operands.sums + row * sumStride + i * width,
                   operands.firstRow + row,
                   (operands.rowsBefore + row) / height});
    };
    e.forRange(0, wholeRows, height,
               [&](Index row) { computeAt(row, height); });
    if (lastRows)
      e.ifBelow(wholeRows, rows, [&] { computeAt(wholeRows, lastRows); });
  });
}
