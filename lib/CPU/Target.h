//===- Target.h - What differs between processors -------------------------===//

#ifndef QUANT_OPS_LIB_CPU_TARGET_H
#define QUANT_OPS_LIB_CPU_TARGET_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::quant_ops::cpu {

struct Options;

inline constexpr int64_t kCacheLine = 64;

/// An instruction that adds several products to each 32-bit lane.
struct DotInstruction {
  /// The LLVM intrinsic. If empty, plain vector arithmetic does the work.
  StringRef intrinsic;
  /// Sustained products in a cycle, for the cost model; 0 if there is none.
  double rate = 0;
};

/// Intrinsics that narrow two vectors into one, 16 bytes of each at a time.
struct PackInstructions {
  StringRef toHalves, toSignedBytes, toUnsignedBytes;
};

/// All that kernels and the cost model know of a processor.
struct Target {
  /// Returns the best description that the features of `options` allow.
  static const Target &select(const Options &options);
  /// Returns the description of this name, or reports an error at `op`.
  static const Target *lookup(StringRef name, Operation *op);

  StringRef name;
  /// The LLVM features that it needs, separated by spaces.
  StringRef features;
  /// The 32-bit lanes of a vector register.
  int64_t lanes;
  /// The sums that stay in registers: rows, and the most vectors in each.
  int64_t tileRows, tileVectors;
  /// The bytes of packed input to work on at a time.
  int64_t blockBytes;
  bool hasVectors, hasFusedMultiplyAdd;
  /// Two products of i16, returned without the sum so far.
  DotInstruction pairs;
  /// Four products of bytes, added to the sum so far.
  DotInstruction quads;
  /// Whether `quads` takes the input unsigned. Weights are always signed.
  bool quadsTakeUnsigned;
  /// Two products of an unsigned and a signed byte, saturated to i16.
  DotInstruction saturatingPairs;
  /// Null where LLVM truncates well by itself.
  const PackInstructions *packs = nullptr;
  /// The only architecture with these intrinsics, where another one has
  /// features of the same names.
  StringRef architecture = {};
};

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_TARGET_H
