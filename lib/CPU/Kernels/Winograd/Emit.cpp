//===- Emit.cpp - 3x3 convolutions with fewer products --------------------===//

#include "CPU/Kernels/Algorithms.h"
#include "CPU/Kernels/Epilogue.h"
#include "CPU/Kernels/Microkernel.h"
#include "CPU/Kernels/Winograd/Variants.h"
#include "Numerics/Scalars.h"

#include <numeric>

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

namespace {
/// A vector of integers, to write the transforms as formulas.
struct Term {
  Term operator+(Term other) const {
    return {b, arith::AddIOp::create(*b, value, other.value)};
  }
  Term operator-(Term other) const {
    return {b, arith::SubIOp::create(*b, value, other.value)};
  }
  Term operator*(int64_t factor) const {
    return {b, b->createOrFold<arith::MulIOp>(
                   value, createInteger(*b, value.getType(), factor))};
  }

  VectorBuilder *b;
  Value value;
};
using Terms = SmallVector<Term, 6>;
} // namespace

static Terms transformInput(ArrayRef<Term> d) {
  if (d.size() == 4)
    return {d[0] - d[2], d[1] + d[2], d[2] - d[1], d[1] - d[3]};
  Term a = d[4] - d[2] * 4, b = d[3] - d[1] * 4;
  Term c = d[4] - d[2], twice = (d[3] - d[1]) * 2;
  return {(d[0] - d[2]) * 4 + c,  a + b, a - b, c + twice, c - twice,
          d[5] - d[3] - twice * 2};
}

static Terms transformOutput(ArrayRef<Term> m) {
  Term sum = m[1] + m[2], difference = m[1] - m[2];
  if (m.size() == 4)
    return {m[0] + sum, difference - m[3]};
  Term farSum = m[3] + m[4], twice = (m[3] - m[4]) * 2;
  return {m[0] + sum + farSum, difference + twice, sum + farSum * 4,
          difference + (twice + m[5]) * 4};
}

/// Applies `transform` to the rows and then to the columns of a square.
static void transformSquare(int64_t side, Terms (*transform)(ArrayRef<Term>),
                            function_ref<Term(int64_t, int64_t)> load,
                            function_ref<void(int64_t, int64_t, Term)> store) {
  SmallVector<Terms> rows;
  for (int64_t y = 0; y < side; ++y)
    rows.push_back(transform(llvm::map_to_vector(
        llvm::seq(side), [&](int64_t x) { return load(y, x); })));
  for (int64_t x : llvm::seq<int64_t>(rows[0].size())) {
    Terms column = transform(
        llvm::map_to_vector(rows, [&](const Terms &row) { return row[x]; }));
    for (auto [y, term] : llvm::enumerate(column))
      store(static_cast<int64_t>(y), x, term);
  }
}

namespace {
/// A task transforms some tiles of the input. Then for a few panels at a time,
/// it multiplies each element of the tiles by its weights and transforms back.
class WinogradEmitter : KernelEmitter {
public:
  WinogradEmitter(VectorBuilder &b, KernelOp op);
  void emit();

private:
  void readTile(Index worker, Index tile, Index group,
                ArrayRef<Index> position);
  void writeTile(Index worker, Index tile, ArrayRef<Index> position,
                 Index group, Index column, Index count);

  const WinogradVariant &variant;
  const Buffer &packedInput, &sums, &inputTile, &outputTile;
  int64_t side, inputSide, tapStride, chunk;
  /// The images, and the tiles along each side of one.
  SmallVector<Index> tileCounts;
  SlidingWindow window;
};
} // namespace

WinogradEmitter::WinogradEmitter(VectorBuilder &b, KernelOp op)
    : KernelEmitter(b, op), variant(getWinogradVariant(op.getWinogradSide())),
      packedInput(scratch[0]), sums(scratch[1]), inputTile(scratch[2]),
      outputTile(scratch[3]), side(variant.side),
      inputSide(variant.getInputSide()),
      tapStride(*inputTile.sizes.back().getStatic()),
      chunk(*sums.sizes.back().getStatic()),
      tileCounts{result.sizes[0], result.sizes[1].ceilDiv(side),
                 result.sizes[2].ceilDiv(side)},
      window{{inputSide, inputSide},
             {side, side},
             {1, 1},
             {tileCounts[1], tileCounts[2]}} {}

void WinogradEmitter::readTile(Index worker, Index tile, Index group,
                               ArrayRef<Index> position) {
  copyWindow(window, position, group * depth, inputTile, inputTile.at(worker),
             tapStride);
  int64_t lanes = 2 * b.target.lanes;
  b.forRange(0, tapStride, lanes, [&](Index channel) {
    Index from = inputTile.at({worker, 0, channel});
    Index to = packedInput.at({worker, 0, tile, channel});
    transformSquare(
        inputSide, transformInput,
        [&](int64_t y, int64_t x) -> Term {
          return {&b, inputTile.load(from + (y * inputSide + x) * tapStride,
                                     lanes)};
        },
        [&](int64_t y, int64_t x, Term term) {
          packedInput.store(term.value,
                            to + packedInput.strides[1] * (y * inputSide + x));
        });
  });
}

void WinogradEmitter::writeTile(Index worker, Index tile,
                                ArrayRef<Index> position, Index group,
                                Index column, Index count) {
  int64_t lanes = b.target.lanes;
  int64_t inverse =
      APInt(32, variant.oddFactor).multiplicativeInverse().getSExtValue();
  b.forRange(0, count, lanes, [&](Index channel) {
    Index from = sums.at({worker, 0, tile, channel});
    Index to = outputTile.at({worker, 0, channel});
    transformSquare(
        inputSide, transformOutput,
        [&](int64_t y, int64_t x) -> Term {
          return {&b, sums.load(from + sums.strides[1] * (y * inputSide + x),
                                lanes)};
        },
        [&](int64_t y, int64_t x, Term term) {
          Value multiple = (term * inverse).value;
          Value sum = arith::ShRSIOp::create(
              b, multiple, createInteger(b, multiple.getType(), variant.shift));
          outputTile.store(sum, to + outputTile.strides[1] * (y * side + x));
        });
  });

  Index top = position[1] * side, left = position[2] * side;
  Index width = (result.sizes[2] - left).min(side);
  withChunkSize(column, chunk, [&](int64_t size) {
    b.forEach((result.sizes[1] - top).min(side), [&](Index y) {
      Epilogue(*this, {position[0], top + y, left}, /*rowDim=*/2,
               group * columns + column, size)
          .runOnScratch(
              outputTile, outputTile.at({worker, y * side}), width,
              std::gcd(side, result.sizes[2].getStatic().value_or(1)));
    });
  });
}

void WinogradEmitter::emit() {
  Index totalTiles = getProduct(tileCounts), taskTiles, taskColumns;
  std::tie(taskTiles, taskColumns) =
      getTaskSize(totalTiles, op.getGroups(), chunk);
  SmallVector<Index> counts = {Index(columns).ceilDiv(taskColumns),
                               totalTiles.ceilDiv(taskTiles), op.getGroups()};
  forTasks(getProduct(counts), [&](Index worker, Index number) {
    SmallVector<Index> indices = delinearize(number, counts);
    Index first = indices[1] * taskTiles, group = indices[2];
    Index tiles = (totalTiles - first).min(taskTiles);
    b.forEach(tiles, [&](Index tile) {
      readTile(worker, tile, group, delinearize(first + tile, tileCounts));
    });

    Index begin = indices[0] * taskColumns;
    Index end = (begin + taskColumns).min(columns);
    b.forRange(begin, end, chunk, [&](Index column) {
      Index count = getChunkSize(column, chunk);
      b.forEach(inputSide * inputSide, [&](Index element) {
        Microkernel microkernel(*this, packedInput, packedInput.strides[2],
                                sums, llvm::alignTo(depth, instruction.k));
        microkernel.multiply({worker, packedInput.at({worker, element}),
                              sums.at({worker, element}),
                              /*panel=*/{group, column / chunk, element, 0}},
                             tiles, tileCounts, count);
      });
      b.forEach(tiles, [&](Index tile) {
        writeTile(worker, tile, delinearize(first + tile, tileCounts), group,
                  column, count);
      });
    });
  });
}

void cpu::emitWinograd(VectorBuilder &b, KernelOp op) {
  WinogradEmitter(b, op).emit();
}
