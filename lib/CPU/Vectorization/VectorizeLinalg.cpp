//===- VectorizeLinalg.cpp - Vector loops for any linalg op ---------------===//

#include "Builder/Generics.h"
#include "CPU/Vectorization/Vectorize.h"
#include "mlir/Analysis/SliceAnalysis.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// Stands for a size or a stride that is not static, where one is estimated.
static constexpr int64_t kLarge = 1024;
/// Fewer scalar operations than this take less time than waking a thread.
static constexpr double kMinParallelWork = 1 << 18;

namespace {
struct Loop {
  /// The innermost of the op's loops that this one stands for.
  unsigned number;
  Index size;
  bool isReduction;
  /// How far an iteration moves in each operand.
  SmallVector<Index> strides;
};

/// A position in the loops: an offset in each operand, and each loop's index.
struct Position {
  SmallVector<Index> offsets, indices;

  Position advance(const Loop &loop, Index steps) const {
    Position next = *this;
    for (auto [offset, stride] : llvm::zip(next.offsets, loop.strides))
      offset = offset + steps * stride;
    next.indices[loop.number] = next.indices[loop.number] + steps;
    return next;
  }
};

/// Puts the lanes along the loop that is cheapest to access, and the reductions
/// innermost, so that their results stay in registers.
class LinalgVectorizer {
public:
  LinalgVectorizer(VectorBuilder &b, linalg::LinalgOp op);
  void emit(int64_t threads);

private:
  void mergeContiguousLoops();
  bool chooseTransposeTile();
  void chooseVectorLoop();
  void chooseInterleavedLoop();
  double getCost(const Loop &loop) const;
  Operation *getCombiner() const;

  void iterate(ArrayRef<Loop> outer, const Position &position);
  void computeResults(const Position &position, int64_t lanes);
  void interleaveResults(const Position &position, int64_t lanes);
  void transposeTiles(const Position &position);
  SmallVector<Value> reduce(ArrayRef<Loop> inner, const Position &position,
                            int64_t lanes, ValueRange current);
  Value reduceAcrossLanes(const Position &position, Value current);
  SmallVector<Value> runBody(const Position &position, int64_t lanes,
                             ValueRange current);
  Index getLaneStride(unsigned operand) const {
    return vectorLoop ? vectorLoop->strides[operand] : 0;
  }

  VectorBuilder &b;
  linalg::LinalgOp op;
  unsigned numInputs;
  SmallVector<Buffer> buffers;
  Position origin;
  SmallVector<Loop> parallels, reductions;
  std::optional<Loop> vectorLoop;
  /// For a transpose, the loop along which the input is contiguous.
  std::optional<Loop> readLoop;
  /// A short loop whose results lie between those of the lanes.
  std::optional<Loop> interleavedLoop;
  int64_t maxLanes = 1;
  Index iterations = 1;
};
} // namespace

LinalgVectorizer::LinalgVectorizer(VectorBuilder &b, linalg::LinalgOp op)
    : b(b), op(op), numInputs(op.getNumDpsInputs()) {
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  SmallVector<Index> allSizes;
  origin.indices.resize(op.getNumLoops());
  for (auto [operand, map] : llvm::zip(op->getOperands(), maps)) {
    Buffer &buffer = buffers.emplace_back(
        b, isa<MemRefType>(operand.getType()) ? operand : Value());
    llvm::append_range(allSizes, buffer.sizes);
    origin.offsets.push_back(buffer.at(map, origin.indices));
  }

  AffineMap sizeMap = op.getShapesToLoopsMap();
  for (auto [number, kind] : llvm::enumerate(op.getIteratorTypesArray())) {
    Loop loop{static_cast<unsigned>(number),
              Index::evaluate(sizeMap.getResult(number), allSizes),
              kind == utils::IteratorType::reduction,
              {}};
    for (auto [buffer, map] : llvm::zip(buffers, maps))
      loop.strides.push_back(buffer.getStride(map, number));
    iterations = iterations * loop.size;
    if (!loop.size.is(1))
      (loop.isReduction ? reductions : parallels).push_back(loop);
  }
  // Write in the order of memory.
  llvm::sort(parallels, [](const Loop &a, const Loop &b) {
    auto key = [](const Loop &loop) {
      return std::pair(-loop.strides.back().getStatic().value_or(INT64_MAX),
                       loop.number);
    };
    return key(a) < key(b);
  });
  mergeContiguousLoops();
  if (!chooseTransposeTile())
    chooseVectorLoop();
}

void LinalgVectorizer::mergeContiguousLoops() {
  if (op.hasIndexSemantics())
    return;
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  for (SmallVector<Loop> *loops : {&parallels, &reductions}) {
    SmallVector<Loop> merged;
    for (Loop loop : *loops) {
      auto continues = [&](const Buffer &buffer, AffineMap map) {
        return buffer.continues(map, merged.back().number, loop.number,
                                loop.size);
      };
      if (!merged.empty() && llvm::all_of_zip(buffers, maps, continues))
        loop.size = loop.size * merged.pop_back_val().size;
      merged.push_back(loop);
    }
    *loops = merged;
  }
}

/// The op that folds a value into the only result, if any order will do.
Operation *LinalgVectorizer::getCombiner() const {
  linalg::LinalgOp reduction = op;
  SmallVector<Operation *> combiners;
  if (reduction.getNumDpsInits() != 1 ||
      !matchReduction(reduction.getRegionOutputArgs(), 0, combiners) ||
      combiners.size() != 1 || !linalg::getCombinerOpKind(combiners[0]))
    return nullptr;
  // The other neutral elements depend on the width, which an index lacks.
  if (combiners[0]->getResult(0).getType().isIndex() &&
      !isa<arith::AddIOp, arith::MulIOp>(combiners[0]))
    return nullptr;
  return arith::getNeutralElement(combiners[0]) ? combiners[0] : nullptr;
}

/// Estimates the memory operations for each element, with lanes along `loop`.
double LinalgVectorizer::getCost(const Loop &loop) const {
  auto lanes = static_cast<double>(
      std::min(loop.size.getStatic().value_or(kLarge), b.getWideLanes()));
  double cost = (loop.isReduction ? 4 : 2) / lanes;
  for (auto [operand, stride] : llvm::enumerate(loop.strides))
    cost += stride.is(0) || stride.is(1) ? 1 / lanes
            : operand < numInputs        ? 1
                                         : 1.5;
  return cost;
}

/// Sets up a plain transpose to move square tiles of 16 bytes a side.
bool LinalgVectorizer::chooseTransposeTile() {
  Block *body = op.getBlock();
  Type element = body->getArgument(0).getType();
  if (!b.target.hasCaches || buffers.size() != 2 || !buffers[0] ||
      !reductions.empty() || body->getOperations().size() != 1 ||
      body->getTerminator()->getOperand(0) != body->getArgument(0) ||
      !(element.isInteger(8) || element.isInteger(16) ||
        element.isInteger(32) || element.isF32()))
    return false;
  int64_t side = 128 / element.getIntOrFloatBitWidth();
  auto findContiguous = [&](unsigned operand) {
    return llvm::find_if(parallels, [&](const Loop &loop) {
      return loop.strides[operand].is(1) &&
             loop.size.getStatic().value_or(0) >= side;
    });
  };
  Loop *read = findContiguous(0), *write = findContiguous(1);
  if (read == parallels.end() || write == parallels.end() || read == write)
    return false;
  readLoop = *read;
  vectorLoop = *write;
  maxLanes = side;
  parallels.erase(std::max(read, write));
  parallels.erase(std::min(read, write));
  return true;
}

void LinalgVectorizer::transposeTiles(const Position &position) {
  // The last tile along each side overlaps the one before it.
  auto forTiles = [&](const Loop &loop, VectorBuilder::LoopFn body) {
    b.forRange(0, loop.size, maxLanes,
               [&](Index i) { body(i.min(loop.size - maxLanes)); });
  };
  forTiles(*readLoop, [&](Index i) {
    forTiles(*vectorLoop, [&](Index j) {
      Position corner = position.advance(*readLoop, i).advance(*vectorLoop, j);
      auto rows = llvm::map_to_vector(llvm::seq(maxLanes), [&](int64_t row) {
        return buffers[0].load(corner.offsets[0] + vectorLoop->strides[0] * row,
                               maxLanes);
      });
      b.transpose(rows);
      for (int64_t row = 0; row < maxLanes; ++row)
        buffers[1].store(rows[row],
                         corner.offsets[1] + readLoop->strides[1] * row);
    });
  });
}

/// Unrolls the few channels of a result whose lanes go along its image, so that
/// whole vectors are stored.
void LinalgVectorizer::chooseInterleavedLoop() {
  constexpr int64_t kMaxInterleaved = 4;
  int64_t stride = vectorLoop->strides.back().getStatic().value_or(0);
  Loop *loop = llvm::find_if(parallels, [&](const Loop &other) {
    return other.size.is(stride) && other.strides.back().is(1);
  });
  if (loop == parallels.end() || stride > kMaxInterleaved ||
      op.getNumDpsInits() != 1 || op.getNumReductionLoops())
    return;
  interleavedLoop = *loop;
  parallels.erase(loop);
}

void LinalgVectorizer::interleaveResults(const Position &position,
                                         int64_t lanes) {
  int64_t size = *interleavedLoop->size.getStatic();
  Value results = b.concat(llvm::map_to_vector(llvm::seq(size), [&](int64_t i) {
    Value result = runBody(position.advance(*interleavedLoop, i), lanes, {})[0];
    return isa<VectorType>(result.getType()) ? result : b.splat(result, 1);
  }));
  for (int64_t first = 0; first < size * lanes; first += lanes) {
    auto select = [&](int64_t lane) {
      return (first + lane) % size * lanes + (first + lane) / size;
    };
    buffers.back().store(b.shuffle(results, lanes, select),
                         position.offsets.back() + first);
  }
}

void LinalgVectorizer::chooseVectorLoop() {
  if (!b.target.hasVectors || !BodyVectorizer::canVectorize(*op.getBlock()))
    return;
  Loop *best = nullptr;
  for (Loop &loop : llvm::concat<Loop>(reductions, parallels))
    if (!loop.size.is(0) && (!loop.isReduction || getCombiner()) &&
        (!best || getCost(loop) <= getCost(*best)))
      best = &loop;
  if (!best)
    return;
  vectorLoop = *best;
  (best->isReduction ? reductions : parallels).erase(best);
  chooseInterleavedLoop();

  // Lanes that are loaded one by one, or long bodies, gain nothing from width.
  constexpr size_t kLongBody = 40;
  bool isNarrow =
      op.getBlock()->getOperations().size() > kLongBody ||
      llvm::any_of(*op.getBlock(),
                   [](Operation &inner) {
                     return isa<memref::LoadOp>(inner) &&
                            !BodyVectorizer::isLookup(inner);
                   }) ||
      llvm::any_of(
          ArrayRef(vectorLoop->strides).drop_back(bool(interleavedLoop)),
          [](Index stride) { return !stride.is(0) && !stride.is(1); });
  maxLanes = isNarrow ? b.target.lanes : b.getWideLanes();
}

SmallVector<Value> LinalgVectorizer::runBody(const Position &position,
                                             int64_t count,
                                             ValueRange current) {
  BodyVectorizer vectorizer(b, count);
  Block *body = op.getBlock();
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs()) {
    unsigned number = operand->getOperandNumber();
    Value argument = op.getMatchingBlockArgument(operand);
    if (number >= numInputs && !current.empty())
      vectorizer.bind(argument, current[number - numInputs]);
    else if (!buffers[number])
      vectorizer.bind(argument, operand->get());
    else
      vectorizer.bindLoad(argument, buffers[number], position.offsets[number],
                          getLaneStride(number));
  }
  for (linalg::IndexOp index : body->getOps<linalg::IndexOp>())
    vectorizer.bindIndex(index, position.indices[index.getDim()],
                         vectorLoop && vectorLoop->number == index.getDim());
  vectorizer.run(*body);
  return llvm::map_to_vector(
      body->getTerminator()->getOperands(),
      [&](Value result) { return vectorizer.get(result); });
}

SmallVector<Value> LinalgVectorizer::reduce(ArrayRef<Loop> inner,
                                            const Position &position,
                                            int64_t lanes, ValueRange current) {
  if (inner.empty())
    return runBody(position, lanes, current);
  return b.forCarrying(
      inner[0].size, current, [&](Index i, ValueRange carried) {
        return reduce(inner.drop_front(), position.advance(inner[0], i), lanes,
                      carried);
      });
}

/// Reduces with a partial result in each lane, and then over what is left.
Value LinalgVectorizer::reduceAcrossLanes(const Position &position,
                                          Value current) {
  Operation *combiner = getCombiner();
  Loop loop = *vectorLoop;
  Index done = 0;
  for (int64_t lanes : {maxLanes, b.target.lanes, int64_t(1)}) {
    Index vectors = (loop.size - done) / lanes;
    if (vectors.is(0))
      continue;
    Value partial = current;
    if (lanes > 1)
      partial = b.splat(
          arith::ConstantOp::create(b, *arith::getNeutralElement(combiner)),
          lanes);
    partial = b.forCarrying(vectors, partial, [&](Index i, ValueRange carried) {
      return reduce(reductions, position.advance(loop, done + i * lanes), lanes,
                    carried);
    })[0];
    done = done + vectors * lanes;
    current = lanes == 1 ? partial
                         : vector::ReductionOp::create(
                               b, *linalg::getCombinerOpKind(combiner), partial,
                               current, arith::FastMathFlags::reassoc);
  }
  return current;
}

void LinalgVectorizer::computeResults(const Position &position, int64_t lanes) {
  if (interleavedLoop)
    return interleaveResults(position, lanes);
  auto outputs = llvm::seq<unsigned>(numInputs, buffers.size());
  bool isAcrossLanes = vectorLoop && vectorLoop->isReduction;
  SmallVector<Value> results;
  if (isAcrossLanes || !reductions.empty())
    results = llvm::map_to_vector(outputs, [&](unsigned i) {
      return lanes == 1 ? buffers[i].loadScalar(position.offsets[i])
                        : buffers[i].load(position.offsets[i], lanes,
                                          getLaneStride(i));
    });
  if (isAcrossLanes)
    results = {reduceAcrossLanes(position, results[0])};
  else
    results = reduce(reductions, position, lanes, results);
  for (auto [i, result] : llvm::zip(outputs, results)) {
    if (lanes == 1)
      buffers[i].storeScalar(result, position.offsets[i]);
    else
      buffers[i].store(result, position.offsets[i], getLaneStride(i));
  }
}

void LinalgVectorizer::iterate(ArrayRef<Loop> outer, const Position &position) {
  if (!outer.empty())
    return b.forEach(outer[0].size, [&](Index i) {
      iterate(outer.drop_front(), position.advance(outer[0], i));
    });
  if (readLoop)
    return transposeTiles(position);
  if (!vectorLoop || vectorLoop->isReduction)
    return computeResults(position, 1);
  b.forVectors(vectorLoop->size, maxLanes, [&](Index i, int64_t lanes) {
    computeResults(position.advance(*vectorLoop, i), lanes);
  });
}

void LinalgVectorizer::emit(int64_t threads) {
  auto work = static_cast<double>(op.getBlock()->getOperations().size());
  for (int64_t size : op.getStaticLoopRanges())
    work *= static_cast<double>(ShapedType::isDynamic(size) ? kLarge : size);
  if (work == 0)
    return;
  bool hasEffects = !llvm::all_of(*op.getBlock(), [](Operation &inner) {
    return isa<memref::LoadOp>(inner) || isMemoryEffectFree(&inner);
  });
  if (threads == 1 || work < kMinParallelWork || hasEffects)
    return iterate(parallels, origin);
  Index workers = threads;
  if (op.hasDynamicShape()) {
    int64_t least = llvm::divideCeil(static_cast<uint64_t>(kMinParallelWork),
                                     op.getBlock()->getOperations().size());
    workers = (iterations / least).min(1) * (threads - 1) + 1;
  }

  // With one parallel loop, the threads share its whole vectors.
  if (parallels.empty() && vectorLoop && !vectorLoop->isReduction &&
      !readLoop) {
    Loop loop = *vectorLoop;
    Index vectors = loop.size / maxLanes;
    b.forWorkers(vectors, workers, [&](Index, Index begin, Index end) {
      b.forRange(begin, end, 1, [&](Index i) {
        computeResults(origin.advance(loop, i * maxLanes), maxLanes);
      });
    });
    vectorLoop->size = loop.size - vectors * maxLanes;
    return iterate({}, origin.advance(loop, vectors * maxLanes));
  }
  if (parallels.empty())
    return iterate({}, origin);
  // A dynamic batch is often 1, so the threads share the next loop too.
  ArrayRef<Loop> shared =
      ArrayRef(parallels).take_front(parallels[0].size.getStatic() ? 1 : 2);
  auto sizes =
      llvm::map_to_vector(shared, [](auto &loop) { return loop.size; });
  b.forWorkers(getProduct(sizes), workers, [&](Index, Index begin, Index end) {
    b.forRange(begin, end, 1, [&](Index i) {
      Position position = origin;
      for (auto [loop, index] : llvm::zip(shared, delinearize(i, sizes)))
        position = position.advance(loop, index);
      iterate(ArrayRef(parallels).drop_front(shared.size()), position);
    });
  });
}

bool cpu::canVectorize(linalg::LinalgOp op) {
  SmallVector<unsigned> parallelLoops;
  op.getParallelDims(parallelLoops);
  for (OpOperand &operand : op->getOpOperands()) {
    auto type = dyn_cast<MemRefType>(operand.get().getType());
    AffineMap map = op.getMatchingIndexingMap(&operand);
    if (type ? !type.isStrided() || !isLinear(map)
             : isa<ShapedType>(operand.get().getType()))
      return false;
    // Each element of a result must belong to one parallel iteration.
    if (op.isDpsInit(&operand) &&
        (!map.isProjectedPermutation(/*allowZeroInResults=*/true) ||
         map.dropZeroResults().getNumResults() != parallelLoops.size() ||
         !llvm::all_of(parallelLoops, [&](unsigned loop) {
           return map.isFunctionOfDim(loop);
         })))
      return false;
  }
  return !op->walk([&](linalg::IndexOp index) -> WalkResult {
              return success(index->getParentOp() == op);
            }).wasInterrupted();
}

void cpu::vectorize(VectorBuilder &b, linalg::LinalgOp op, int64_t threads) {
  LinalgVectorizer(b, op).emit(threads);
}
