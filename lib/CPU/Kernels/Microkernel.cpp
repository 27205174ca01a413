//===- Microkernel.cpp - The innermost loop of a product of matrices ------===//

#include "CPU/Kernels/Microkernel.h"

#include "CPU/Kernels/CostModel.h"
#include "CPU/Target/Intrinsics.h"
#include "Numerics/Scalars.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

#include <numeric>

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

Microkernel::Microkernel(KernelEmitter &kernel, const Buffer &input,
                         Index rowStride, const Buffer &sums, int64_t depth)
    : kernel(kernel), b(kernel.b), op(kernel.op),
      instruction(kernel.instruction), input(input), sums(sums),
      rowScales(b, op.getRowScales()), lanes(instruction.getLanes()),
      vectors(op.getTileColumns() / instruction.n), depth(depth),
      rowStride(rowStride), sumStride(sums.strides.end()[-2]) {}

/// Loads the K elements for one instruction into every lane.
Value Microkernel::broadcastInput(Index offset) {
  Value elements = input.load(offset, instruction.k);
  if (lanes == 1)
    return elements;
  Value word = b.reinterpret(elements, instruction.k == 1 ? kernel.operandType
                                                          : kernel.sumType);
  return b.reinterpret(b.splat(vector::ExtractOp::create(b, word, 0), lanes),
                       kernel.operandType);
}

/// Loads an instruction's operand from the M rows at `row`, of which any past
/// the tile repeat its last.
Value Microkernel::loadRows(const Tile &tile, Index offset, int64_t row) {
  if (instruction.n == lanes)
    return broadcastInput(offset + rowStride * row);
  Value words =
      b.concat(llvm::map_to_vector(llvm::seq(instruction.m), [&](int64_t i) {
        Index at = offset + rowStride * std::min(row + i, tile.rows - 1);
        return b.reinterpret(input.load(at, instruction.k), b.getI64Type());
      }));
  auto repeat = [&](int64_t lane) { return lane % getLanes(words); };
  return b.reinterpret(b.shuffle(words, lanes / 2, repeat), kernel.operandType);
}

/// In a whole network, weights come from memory rather than a cache. The tiles
/// of a task each prefetch a part of the next chunk of columns while they
/// multiply.
void Microkernel::prefetch(const Tile &tile, Index load, int64_t count) {
  if (!op.getPrefetch() || tile.prefetchers == 0)
    return;
  if (tile.prefetchers == 1)
    return tile.weights.prefetchNext(load, count);
  tile.weights.prefetchShare(load, count, tile.number, tile.prefetchers,
                             *sums.sizes.back().getStatic() /
                                 op.getTileColumns());
}

/// Loads into every lane the i32 that im2col has left for a block of a row.
Value Microkernel::loadBlockSum(const Tile &tile, Index block, int64_t row) {
  Index offset = tile.input + block * instruction.k + (rowStride * row + depth);
  return b.reinterpret(broadcastInput(offset), kernel.sumType);
}

Value Microkernel::loadRowScale(const Tile &tile, Index span, int64_t row) {
  Index at = (tile.firstRow + row) * rowScales.sizes.back() + span;
  return b.splat(rowScales.loadScalar(rowScales.at({}) + at), lanes);
}

/// Returns what the sums of a block start from, row by row.
SmallVector<Value> Microkernel::getInitialSums(const Tile &tile, Index block) {
  Value zeros = b.getZeros(kernel.sumType, lanes);
  SmallVector<Value> start(ceilDiv(tile.rows, instruction.m) * vectors, zeros);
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

/// Adds the products of one load to `partials`, which may be short sums.
void Microkernel::addLoad(const Tile &tile,
                          ArrayRef<PanelReader::Decoding> decodings, Index load,
                          MutableArrayRef<Value> partials) {
  auto accumulate = [&](Value sum, Value lhs, Value rhs) -> Value {
    if (op.multipliesRawCodes())
      std::swap(lhs, rhs);
    if (getElementTypeOrSelf(sum) == kernel.sumType)
      return instruction.accumulate(b, sum, lhs, rhs);
    return arith::AddIOp::create(b, sum,
                                 instruction.multiplyToShort(b, lhs, rhs));
  };
  int64_t steps = tile.weights.getStepsPerLoad();
  for (int64_t i = 0; i < steps; ++i) {
    auto rhs = llvm::map_to_vector(llvm::seq(vectors), [&](int64_t vector) {
      return tile.weights.read(load, vector, i, decodings[vector]);
    });
    Index first = tile.input + (load * steps + i) * instruction.k;
    for (int64_t row = 0; row < tile.rows; row += instruction.m) {
      Value lhs = loadRows(tile, first, row);
      for (auto [partial, weight] : llvm::zip(
               partials.slice(row / instruction.m * vectors, vectors), rhs))
        partial = accumulate(partial, lhs, weight);
    }
  }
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
  // The sums stay in i16 for this many loads.
  int64_t shortLoads = 0;
  if (op.getShortSteps() > 1 && op.getShortSteps() >= steps)
    shortLoads = std::gcd(std::gcd(loads, perPart), op.getShortSteps() / steps);

  // The loop's own instructions would hold back a small tile, so it is unrolled
  // up to this many that multiply. On a scalar core that takes much code, which
  // pays less the fewer rows there are.
  int64_t maxBody = b.target.hasVectors ? 12 : 4 * tile.rows;
  int64_t unroll =
      std::max<int64_t>(maxBody / (tile.rows * vectors * steps), 1);
  while (std::gcd(std::gcd(loads / runs, perPart), shortLoads) % unroll)
    --unroll;
  Tile run = tile;
  auto addLoads = [&](Index first, Index count, ValueRange start) {
    auto addSome = [&](Index i, ValueRange carried) {
      SmallVector<Value> partials = carried;
      prefetch(tile, first + i * unroll, unroll);
      for (int64_t j = 0; j < unroll; ++j)
        addLoad(run, decodings, first + i * unroll + j, partials);
      return partials;
    };
    // Unrolled, short sums are reordered, and the weights then spill.
    return b.forCarrying(count / unroll, start, addSome,
                         !shortLoads || tile.rows == 1 ? Unroll::Allowed
                                                       : Unroll::Never);
  };

  Index first = block * loads + part * perPart, count = perPart;
  if (loads % perPart)
    count = count.min(Index(loads) - part * perPart);
  SmallVector<Value> start = getInitialSums(tile, block);
  if (runs > 1)
    return b.forCarrying(runs, start, [&](Index i, ValueRange carried) {
      run.input = tile.input + i * (runStride - depth / runs);
      return addLoads(i * (loads / runs), loads / runs, carried);
    });
  if (!shortLoads)
    return addLoads(first, count, start);
  SmallVector<Value> zeros(start.size(), b.getZeros(b.getI16Type(), 2 * lanes));
  return b.forCarrying(
      count / shortLoads, start, [&](Index i, ValueRange carried) {
        SmallVector<Value> partials =
            addLoads(first + i * shortLoads, shortLoads, zeros);
        for (auto [partial, sum] : llvm::zip(partials, carried))
          partial = instruction.addShort(b, sum, partial);
        return partials;
      });
}

/// Adds the sums of a block, scaled, to the `totals` of each row.
SmallVector<Value> Microkernel::addBlock(const Tile &tile, Index block,
                                         ValueRange totals) {
  Type type = sums.getElementType();
  auto convert = [&](Value sum) {
    return type.isF32() ? convertToF32(b, sum) : resizeInteger(b, sum, type);
  };
  auto addPart = [&](Index part, ValueRange carried) {
    SmallVector<Value> partials = sumPart(tile, block, part), next = carried;
    for (int64_t vector = 0; vector < vectors; ++vector) {
      Value scale = tile.weights.loadScale(block, vector);
      for (int64_t i = vector; i < tile.rows * vectors; i += vectors)
        next[i] = addScaled(next[i], convert(partials[i]), scale);
    }
    return next;
  };
  SmallVector<Value> next = b.forCarrying(
      Index(tile.weights.getLoadsPerBlock()).ceilDiv(getLoadsPerPart(tile)),
      totals, addPart);
  for (int64_t vector = 0; vector < vectors; ++vector)
    if (Value offset = tile.weights.loadOffset(block, vector))
      for (int64_t row = 0; row < tile.rows; ++row) {
        Value &total = next[row * vectors + vector];
        total =
            addScaled(total, convert(loadBlockSum(tile, block, row)), offset);
      }
  return next;
}

/// Builds `total + sum * scale`. `scale` may be null.
Value Microkernel::addScaled(Value total, Value sum, Value scale) {
  if (scale)
    return matchPattern(total, m_PosZeroFloat())
               ? arith::MulFOp::create(b, sum, scale)
               : b.multiplyAdd(total, sum, scale);
  if (hasFloats(sum.getType()))
    return arith::AddFOp::create(b, sum, total);
  return arith::AddIOp::create(b, sum, total);
}

/// Returns the sums of a tile, row by row.
SmallVector<Value> Microkernel::sumTile(const Tile &tile) {
  int64_t blocks = tile.weights.blocks;
  if (!tile.weights.hasScales() && blocks == 1 && !op.getPartialSize())
    return sumPart(tile, 0, 0);
  SmallVector<Value> zeros(tile.rows * vectors,
                           b.getZeros(sums.getElementType(), lanes));
  auto sumBlocks = [&](Index first, Index count) {
    return b.forCarrying(count, zeros, [&](Index i, ValueRange totals) {
      return addBlock(tile, first + i, totals);
    });
  };
  if (!rowScales)
    return sumBlocks(0, blocks);

  int64_t size = op.getRowSpan();
  auto addSpan = [&](Index span, ValueRange carried) {
    Index first = span * size;
    SmallVector<Value> totals = sumBlocks(
        first, blocks % size ? (Index(blocks) - first).min(size) : size);
    for (int64_t row = 0; row < tile.rows; ++row) {
      Value scale = loadRowScale(tile, span, row);
      for (int64_t i = row * vectors; i < (row + 1) * vectors; ++i)
        totals[i] = addScaled(carried[i], totals[i], scale);
    }
    return totals;
  };
  return b.forCarrying(Index(blocks).ceilDiv(size), zeros, addSpan);
}

/// Returns vectors that hold the sums of a tile in row-major order.
SmallVector<Value> Microkernel::computeTile(const Tile &tile) {
  SmallVector<Value> partials = sumTile(tile);
  if (instruction.n == lanes)
    return partials;
  int64_t m = instruction.m, n = instruction.n;
  SmallVector<Value> untangled;
  for (int64_t row = 0; row < tile.rows; ++row) {
    Value sums = b.concat(ArrayRef(partials).slice(row / m * vectors, vectors));
    for (int64_t parts = instruction.lanesPerSum; parts > 1; parts /= 2) {
      auto halves = vector::DeinterleaveOp::create(b, sums);
      sums = arith::AddIOp::create(b, halves.getRes1(), halves.getRes2());
    }
    for (int64_t vector = 0; vector < vectors; ++vector)
      untangled.push_back(b.slice(sums, (vector * m + row % m) * n, n));
  }
  return untangled;
}

SmallVector<Value> Microkernel::multiplyTile(ArrayRef<Index> panel,
                                             Index offset) {
  PanelReader weights(b, op, kernel.weights, panel, depth,
                      /*predecodes=*/false);
  return computeTile({weights, static_cast<int64_t>(op.getTileRows()), offset,
                      /*firstRow=*/0, /*number=*/0, /*prefetchers=*/0});
}

void Microkernel::storeTile(ArrayRef<Value> tile, Index offset) {
  int64_t width = op.getTileColumns(), done = 0;
  for (Value vector : tile) {
    sums.store(vector, offset + sumStride * (done / width) + done % width);
    done += getLanes(vector);
  }
}

/// Covers the rows with tiles of each of `heights` in turn.
void Microkernel::multiplyPanels(const Operands &operands, Index rows,
                                 Index columns, ArrayRef<int64_t> heights,
                                 bool predecodes, bool isStatic) {
  int64_t width = op.getTileColumns();
  b.forEach(columns.ceilDiv(width), [&](Index i) {
    SmallVector<Index> panel = operands.panel;
    panel.back() = panel.back() + i;
    PanelReader weights(b, op, kernel.weights, panel, depth, predecodes);
    if (predecodes)
      weights.predecode(kernel.scratch.back(),
                        kernel.scratch.back().at(operands.worker));
    Index done = 0;
    for (int64_t height : heights) {
      // With dynamic rows, a task may have few tiles, or a low one alone.
      int64_t tiles = op.getTaskRows() / op.getTileRows();
      if (!isStatic)
        tiles = std::min<int64_t>(tiles, height < op.getTileRows() ? 1 : 2);
      auto computeAt = [&](Index row) {
        Index number = (operands.rowsBefore + row) / op.getTileRows();
        SmallVector<Value> tile = computeTile(
            {weights, height, operands.input + row * rowStride,
             operands.firstRow + row, isStatic ? number : number % tiles,
             predecodes ? 0 : tiles});
        if (operands.finish)
          operands.finish(tile, row, height, i * width);
        else
          storeTile(tile, operands.sums + row * sumStride + i * width);
      };
      Index begin = std::exchange(done, done + (rows - done) / height * height);
      if (height == heights.front())
        b.forRange(begin, done, height, computeAt);
      else
        b.ifBelow(begin, done, [&] { computeAt(begin); });
    }
  });
}

void Microkernel::multiply(const Operands &operands, Index rows,
                           ArrayRef<Index> rowSizes, Index columns) {
  Index totalRows = getProduct(rowSizes);
  int64_t height = op.getTileRows();
  SmallVector<int64_t> heights = {height};
  if (std::optional<int64_t> total = totalRows.getStatic()) {
    if (*total % height)
      heights.push_back(*total % height);
    return multiplyPanels(operands, rows, columns, heights, op.getPredecode(),
                          /*isStatic=*/true);
  }

  // What is left after the whole tiles takes a tile for each of its bits.
  int64_t factor = 1;
  for (Index size : rowSizes)
    factor *= size.getStatic().value_or(1);
  int64_t step = std::gcd(factor, height), bits = 0;
  for (int64_t left = step; left < height; left += step)
    bits |= left;
  for (int64_t bit = llvm::NextPowerOf2(bits); (bit /= 2) > 0;)
    if (bits & bit)
      heights.push_back(bit);
  auto multiplyMany = [&] {
    multiplyPanels(operands, rows, columns, heights, op.getPredecode(),
                   /*isStatic=*/false);
  };
  constexpr int64_t kFewRows = CostModel::kMaxRowsWhileDecoding;
  if (!op.getPredecode() || factor > kFewRows)
    return multiplyMany();
  auto multiplyFew = [&] {
    multiplyPanels(operands, rows, columns, {2, 1}, /*predecodes=*/false,
                   /*isStatic=*/false);
  };
  // Unless LLVM takes few rows for rare, it keeps their constants for decoding
  // in registers that a whole tile needs.
  Value isFew = compareWithConstant(b, arith::CmpIPredicate::ule,
                                    totalRows.get(b), kFewRows);
  b.ifTrue(callIntrinsic(b, "llvm.expect", isFew.getType(),
                         {isFew, createZero(b, isFew.getType())}),
           multiplyFew, multiplyMany);
}
