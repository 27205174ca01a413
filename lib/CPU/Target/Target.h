//===- Target.h - What differs between processors -------------------------===//

#ifndef QUANT_OPS_LIB_CPU_TARGET_TARGET_H
#define QUANT_OPS_LIB_CPU_TARGET_TARGET_H

#include "CPU/Target/Machine.h"
#include "mlir/IR/Builders.h"

namespace mlir::quant_ops::cpu {

/// An instruction that adds the product of an M x K piece of the input and a
/// K x N piece of the weights to M x N sums of 32 bits. For example, `vpdpbusd`
/// on 512 bits is 1x16x4: each of 16 lanes gets four products of bytes,
///
///   sums[n] += lhs[4n] * rhs[4n] + ... + lhs[4n + 3] * rhs[4n + 3].
///
/// Plain vector arithmetic is described in the same way, as 1xNx1.
///
/// The same instruction also serves as 1x8x8, for matrices with few columns:
/// two lanes then share a sum, and are added up in the end.
struct Instruction {
  Type getOperandType(MLIRContext *context) const;
  Type getSumType(MLIRContext *context) const;
  /// The lanes of its vector of sums, which are in row-major order.
  int64_t getLanes() const { return m * n * lanesPerSum; }
  bool multipliesBytes() const { return operandWidth == 8; }
  /// Returns `sums` plus the products of `lhs` and `rhs`.
  Value accumulate(ImplicitLocOpBuilder &b, Value sums, Value lhs,
                   Value rhs) const {
    return build(b, *this, sums, lhs, rhs);
  }
  /// With `hasShortSums`, that is these two steps: pairs of products as i16,
  /// and adding those to `sums`. Several that are small can be added in
  /// between.
  Value multiplyToShort(ImplicitLocOpBuilder &b, Value lhs, Value rhs) const;
  Value addShort(ImplicitLocOpBuilder &b, Value sums, Value shortSums) const;

  std::string name;
  /// The prefix that LLVM gives the architecture, or empty for any.
  StringRef architecture;
  int64_t m = 1, n = 1, k = 1, lanesPerSum = 1;
  unsigned operandWidth = 32;
  bool isFloat = false;
  /// Whether `lhs` is unsigned. `rhs` is always signed.
  bool hasUnsignedInput = false;
  bool hasShortSums = false;
  /// A larger weight could make the instruction saturate.
  int64_t maxWeightMagnitude = INT64_MAX;
  /// The sustained rate, for the cost model.
  double productsPerCycle = 0;

  /// The LLVM intrinsics that `build` calls, in order.
  SmallVector<StringRef, 2> intrinsics;
  Value (*build)(ImplicitLocOpBuilder &b, const Instruction &instruction,
                 Value sums, Value lhs, Value rhs) = nullptr;
};

/// All that the kernels and the cost model know of a processor.
struct Target {
  /// Returns the best target that `machine` can run.
  static const Target &select(const Machine &machine);
  /// Returns the target of this name. If there is none, returns null, after an
  /// error if `emitError` is given.
  static const Target *
  lookup(StringRef name, function_ref<InFlightDiagnostic()> emitError = {});

  /// Returns the instruction of this name, or null.
  const Instruction *lookupInstruction(StringRef name) const;
  /// Returns the fastest instruction that is exact for operands of this type,
  /// or null. Every target has one for i16, i32 and f32.
  const Instruction *findInstruction(Type operandType,
                                     int64_t weightMagnitude = 0) const;

  /// The operands of `instruction` that a copy takes at a time.
  int64_t getCopyLanes(const Instruction &instruction) const {
    if (!copyBytes)
      return instruction.n * instruction.k;
    return std::max<int64_t>(8 * copyBytes / instruction.operandWidth, 1);
  }

  StringRef name;
  /// The LLVM features that it needs.
  SmallVector<StringRef> features;
  /// Those with one row and a sum in each lane, fastest first.
  SmallVector<Instruction, 4> instructions;
  /// Those of other shapes, which need weights that the kernel does not decode.
  SmallVector<Instruction, 0> shapedInstructions;
  bool hasVectors = true, hasFusedMultiplyAdd = true;
  /// A processor without them is a microcontroller, with few registers and
  /// little memory for code and scratch.
  bool hasCaches = true;
  /// The 32-bit lanes of a vector register.
  int64_t lanes = 0;
  /// The bytes that a copy takes at a time, or 0 for an instruction's operand.
  int64_t copyBytes = 0;
  /// The register tile: its rows, and the most vectors of sums in each.
  int64_t tileRows = 0, tileVectors = 0;
  /// The vectors in each row if each also has a total, to which the sums of its
  /// blocks are added. It is 0 where it is better to let the totals spill.
  int64_t tileVectorsWithTotals = 0;
  int64_t cacheLineBytes = 64;
  /// The data caches of a core, in the smaller processors of this kind. Without
  /// caches, these keep scratch small.
  int64_t l1Bytes = 32 << 10, l2Bytes = 512 << 10;
  /// Intrinsics that narrow two vectors into one, 16 bytes of each at a time.
  /// They are empty where LLVM truncates well by itself.
  StringRef packToI16, packToI8, packToU8;
  /// Intrinsics that take a table and indices into it: 16 bytes for each 16
  /// indices, or a vector of f32. They are empty where there is none.
  StringRef shuffleBytes, shuffleLanes;
  /// One that takes indices between the halves of a table, each a vector of
  /// bytes.
  StringRef permuteBytes;
  /// Intrinsics for the steps of a rescale on i32. The shift is to the left,
  /// and has flags for saturating, for rounding and for unsigned operands.
  StringRef multiplyHigh, multiplyHighRounding, shiftRounding;
};

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_TARGET_TARGET_H
