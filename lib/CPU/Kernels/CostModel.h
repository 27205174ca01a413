//===- CostModel.h - What the planners of all algorithms share ------------===//

#ifndef QUANT_OPS_LIB_CPU_KERNELS_COSTMODEL_H
#define QUANT_OPS_LIB_CPU_KERNELS_COSTMODEL_H

#include "CPU/Formats/WeightFormat.h"
#include "CPU/IR/Kernel.h"

namespace mlir::quant_ops::cpu {

/// What the cost model knows of one convolution or matmul.
struct Problem {
  Type getSumType() const {
    MLIRContext *context = weightType.getContext();
    if (hasScales)
      return Float32Type::get(context);
    return partialSize ? IntegerType::get(context, 64)
                       : instruction->getSumType(context);
  }
  Encoding getEncoding() const { return {weightType, blockSize, hasTable}; }

  /// The sizes of the result that select weights, and those that do not. They
  /// leave out the channels, and may be dynamic.
  SmallVector<int64_t> batchSizes, rowSizes;
  /// Empty for a matmul.
  SmallVector<int64_t, 3> window, strides, dilations;
  int64_t groups = 1;
  /// Whether the last spatial size of a convolution's input is static.
  bool hasStaticWidth = false;
  /// The input and the output channels of a group: K for each tap, and N.
  int64_t depth = 0, columns = 0;

  /// An instruction whose operands hold the centred input and weights.
  const Instruction *instruction = nullptr;
  /// The type that weights are stored in.
  Type weightType;
  /// The channels that share the parameters that the kernel applies, or 0.
  int64_t blockSize = 0;
  /// The most products that may be added in i32, or 0 if that is all of them.
  int64_t partialSize = 0;
  bool hasScales = false, hasZeroPoints = false, hasOffsets = false,
       hasTable = false;

  /// What allows faster forms. The magnitudes bound centred integers.
  bool hasByteInput = false, hasConstantWeights = false;
  int64_t inputMagnitude = 0, weightMagnitude = 0, sumMagnitude = 0;
  /// The largest of the raw codes that an instruction on bytes gets in blocks.
  int64_t largestCode = 0;
};

/// One way to compute a problem: the properties of its kernel op, and its cost.
struct KernelPlan : KernelOp::Properties {
  const Instruction *instruction = nullptr;
  /// A chunk is the columns whose sums are in scratch at a time.
  int64_t chunkColumns = 0;
  /// Estimated processor cycles.
  double cycles = 0;
};

/// The cycles that a product spends multiplying, and waiting for weights.
struct Cycles {
  /// The two overlap, though not fully.
  double getTotal() const {
    return std::max(arithmetic, memory) + std::min(arithmetic, memory) / 2;
  }
  double arithmetic, memory;
};

class CostModel {
public:
  /// A task reads all its weights, so it has a few register tiles even if their
  /// input outgrows the cache. Past the maximum there is no more to gain.
  static constexpr int64_t kMinTaskTiles = 3, kMaxTaskTiles = 11;
  /// Decoding weights needs registers, which a taller tile leaves none of.
  static constexpr int64_t kMaxRowsWhileDecoding = 4;

  CostModel(const Problem &problem, const Target &target, int64_t threads);

  KernelPlan createPlan(Algorithm algorithm, const Instruction &instruction,
                        Type weightType) const;
  /// Chooses the register tile for `count` rows. It is smaller if they have a
  /// `depth` that `isShallow`. If it `overlaps`, all tiles have the full
  /// height.
  void chooseTile(KernelPlan &plan, int64_t count, int64_t depth = INT64_MAX,
                  bool overlaps = false) const;
  /// Whether sums of `depth` products take little more time than storing them.
  static bool isShallow(const Target &target, const Instruction &instruction,
                        int64_t depth);
  /// Cuts `count` rows of `rowBytes` each into tasks of at least `minTiles`
  /// tiles. A chunk has about `chunkColumns` columns.
  void chooseTasks(KernelPlan &plan, int64_t count, int64_t rowBytes,
                   int64_t chunkColumns, int64_t minTiles) const;
  /// The bytes of a task's input that stay in the second-level cache, beside
  /// the weights and the results that pass through it.
  int64_t getInputBudget() const { return target.l2Bytes / 4; }
  /// Estimates the time that copying a run of so many bytes takes.
  double getCopyCycles(int64_t bytes) const;
  /// Estimates the microkernel's time for `count` rows of `depth` elements.
  Cycles getCycles(const KernelPlan &plan, int64_t count, int64_t depth) const;
  bool isWorthPrefetching(Cycles cycles) const;

  /// Whether a convolution's input is too large for the second-level cache.
  bool hasDistantInput() const;

  /// Pads a row to an odd number of cache lines, so that rows use all cache
  /// sets.
  int64_t padRow(int64_t count, Type element) const;
  /// Adds a scratch buffer of this shape for each worker.
  void addScratch(KernelPlan &plan, ArrayRef<int64_t> shape,
                  Type element) const;

  const Problem &problem;
  const Target &target;
  MLIRContext *context;
  /// The problem is `matrices` products of `rows` rows, with `taps` positions
  /// in a window.
  int64_t rows, matrices, taps, workers;
  /// If so, `rows` is an estimate.
  bool hasDynamicRows;
};

/// Returns `size`, or a typical one if it is dynamic.
int64_t estimateSize(int64_t size);
/// The same for a batch. A plan for one image also suits more.
inline int64_t estimateBatch(int64_t size) {
  return ShapedType::isDynamic(size) ? 1 : size;
}

/// What limits the tasks that `matrices` products are cut into.
struct TaskLimits {
  /// Returns the rows and the columns of a task. The cost model asks this for
  /// static `rows`, and compiled code for dynamic ones.
  std::pair<Index, Index> cut(Index rows) const;

  int64_t matrices, columns, chunkColumns, tileRows, maxTiles, workers;
};

inline int64_t ceilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }
inline int64_t roundUp(int64_t a, int64_t b) { return ceilDiv(a, b) * b; }
/// The size of the parts when `size` is cut evenly into parts of at most
/// `limit`.
inline int64_t splitEvenly(int64_t size, int64_t limit) {
  return ceilDiv(size, ceilDiv(size, limit));
}

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_KERNELS_COSTMODEL_H
