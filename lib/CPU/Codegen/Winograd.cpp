//===- Winograd.cpp - 3x3 convolutions with fewer products ----------------===//

#include "CPU/Winograd.h"

#include "CPU/Codegen/Generate.h"
#include "CPU/Codegen/Tiles.h"
#include "Dialect/Scalars.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

namespace {
/// A vector of integers, to write the transforms as formulas.
struct Term {
  Term operator+(Term other) const {
    return {e, arith::AddIOp::create(*e, value, other.value)};
  }
  Term operator-(Term other) const {
    return {e, arith::SubIOp::create(*e, value, other.value)};
  }
  Term operator*(int64_t factor) const {
    return {e, e->createOrFold<arith::MulIOp>(
                   value, createInteger(*e, value.getType(), factor))};
  }

  Emitter *e;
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
class Winograd : KernelEmitter {
public:
  Winograd(Emitter &e, KernelOp op);
  void generate();

private:
  void readTile(Index worker, Index tile, Index group,
                ArrayRef<Index> position);
  void writeTile(Index worker, Index tile, ArrayRef<Index> position,
                 Index group, Index column, Index count);

  const WinogradVariant &variant;
  const Buffer &factors, &sums, &inputTile, &outputTile;
  int64_t side, inputSide, tapStride, chunk;
  /// The images, and the tiles along each side of one.
  SmallVector<Index> tileCounts;
  Window window;
};
} // namespace

Winograd::Winograd(Emitter &e, KernelOp op)
    : KernelEmitter(e, op), variant(getWinogradVariant(plan.getWinogradSide())),
      factors(scratch[0]), sums(scratch[1]), inputTile(scratch[2]),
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

void Winograd::readTile(Index worker, Index tile, Index group,
                        ArrayRef<Index> position) {
  copyWindow(window, position, group * depth, inputTile, inputTile.at(worker),
             tapStride);
  int64_t lanes = 2 * e.target.lanes;
  e.forRange(0, tapStride, lanes, [&](Index channel) {
    Index from = inputTile.at({worker, 0, channel});
    Index to = factors.at({worker, 0, tile, channel});
    transformSquare(
        inputSide, transformInput,
        [&](int64_t y, int64_t x) -> Term {
          return {&e, inputTile.load(from + (y * inputSide + x) * tapStride,
                                     lanes)};
        },
        [&](int64_t y, int64_t x, Term term) {
          factors.store(term.value,
                        to + factors.strides[1] * (y * inputSide + x));
        });
  });
}

void Winograd::writeTile(Index worker, Index tile, ArrayRef<Index> position,
                         Index group, Index column, Index count) {
  int64_t lanes = e.target.lanes;
  int64_t inverse =
      APInt(32, variant.oddFactor).multiplicativeInverse().getSExtValue();
  e.forRange(0, count, lanes, [&](Index channel) {
    Index from = sums.at({worker, 0, tile, channel});
    Index to = outputTile.at({worker, 0, channel});
    transformSquare(
        inputSide, transformOutput,
        [&](int64_t y, int64_t x) -> Term {
          return {&e, sums.load(from + sums.strides[1] * (y * inputSide + x),
                                lanes)};
        },
        [&](int64_t y, int64_t x, Term term) {
          Value multiple = (term * inverse).value;
          Value sum = arith::ShRSIOp::create(
              e, multiple, createInteger(e, multiple.getType(), variant.shift));
          outputTile.store(sum, to + outputTile.strides[1] * (y * side + x));
        });
  });

  Index top = position[1] * side, left = position[2] * side;
  Index width = (result.sizes[2] - left).min(side);
  withChunkSize(column, chunk, [&](int64_t size) {
    e.forEach((result.sizes[1] - top).min(side), [&](Index y) {
      e.forEach(width, [&](Index x) {
        finish({position[0], top + y, left + x}, group * columns + column, size,
               outputTile, outputTile.at({worker, y * side + x}));
      });
    });
  });
}

void Winograd::generate() {
  int64_t taskTiles = plan.getTaskRows(), taskColumns = plan.getTaskColumns();
  Index totalTiles = getProduct(tileCounts);
  SmallVector<Index> counts = {Index(columns).ceilDiv(taskColumns),
                               totalTiles.ceilDiv(taskTiles),
                               static_cast<int64_t>(op.getGroups())};
  forTasks(getProduct(counts), [&](Index worker, Index number) {
    SmallVector<Index> indices = delinearize(number, counts);
    Index first = indices[1] * taskTiles, group = indices[2];
    Index tiles = (totalTiles - first).min(taskTiles);
    e.forEach(tiles, [&](Index tile) {
      readTile(worker, tile, group, delinearize(first + tile, tileCounts));
    });

    Index begin = indices[0] * taskColumns;
    Index end = (begin + taskColumns).min(columns);
    e.forRange(begin, end, chunk, [&](Index column) {
      Index count =
          columns % chunk ? (Index(columns) - column).min(chunk) : chunk;
      e.forEach(inputSide * inputSide, [&](Index element) {
        Tiles(*this, factors, factors.strides[2], sums, llvm::alignTo(depth, 2))
            .multiply({worker,
                       factors.at({worker, element}),
                       sums.at({worker, element}),
                       {group, column / chunk, element, 0},
                       0,
                       0},
                      tiles, totalTiles, count);
      });
      e.forEach(tiles, [&](Index tile) {
        writeTile(worker, tile, delinearize(first + tile, tileCounts), group,
                  column, count);
      });
    });
  });
}

void cpu::generateWinograd(Emitter &e, KernelOp op) {
  Winograd(e, op).generate();
}
