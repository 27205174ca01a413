//===- Table.cpp - Looking codes up in a table ----------------------------===//

#include "CPU/Vectorization/Table.h"

#include "CPU/Target/Intrinsics.h"
#include "Numerics/Scalars.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// More shuffles than this, of floats and of bytes, are no faster than loads.
static constexpr int64_t kMaxFloatRegisters = 8, kMaxByteRegisters = 16;
/// A shuffle of bytes stays within each part of a register that has this many.
static constexpr int64_t kShuffleBytes = 16;

Table::Table(VectorBuilder &b, Value memref) : b(&b), entries(b, memref) {
  if (!entries)
    return;
  bool isFloat = entries.getElementType().isF32();
  int64_t size = *entries.sizes[0].getStatic();
  int64_t lanes = b.target.lanes * (isFloat ? 1 : 4);
  intrinsic = isFloat ? b.target.shuffleLanes : b.target.shuffleBytes;
  perRegister = std::min(size, isFloat ? lanes : kShuffleBytes);
  if (!isFloat && size >= 2 * lanes && !b.target.permuteBytes.empty()) {
    intrinsic = b.target.permuteBytes;
    perRegister = lanes;
  }
  if (intrinsic.empty() ||
      size > (isFloat ? kMaxFloatRegisters : kMaxByteRegisters) * perRegister)
    return;
  auto repeated = llvm::map_to_vector(
      llvm::seq(lanes), [&](int64_t lane) { return lane % perRegister; });
  for (int64_t first = 0; first < size; first += perRegister) {
    Value part = entries.load(entries.at(Index(first)), perRegister);
    registers.push_back(vector::ShuffleOp::create(b, part, part, repeated));
  }
}

/// Each halving of the `candidates` is decided by one more bit of the codes.
Value Table::shuffle(Value codes, ArrayRef<Value> candidates) const {
  if (candidates.size() == 2 && intrinsic == b->target.permuteBytes)
    return callIntrinsic(*b, intrinsic, candidates[0].getType(),
                         {candidates[0], codes, candidates[1]});
  if (candidates.size() == 1) {
    Value indices =
        registers.size() == 1
            ? codes
            : withConstant<arith::AndIOp>(*b, codes, perRegister - 1);
    return callIntrinsic(*b, intrinsic, candidates[0].getType(),
                         {candidates[0], indices});
  }
  size_t half = candidates.size() / 2;
  Value isLow = compareWithConstant(
      *b, arith::CmpIPredicate::eq,
      withConstant<arith::AndIOp>(*b, codes, perRegister * int64_t(half)), 0);
  Value low = shuffle(codes, candidates.take_front(half));
  Value high = shuffle(codes, candidates.drop_front(half));
  return arith::SelectOp::create(*b, isLow, low, high);
}

Value Table::lookUp(Value codes) const {
  Type element = getElementTypeOrSelf(codes);
  bool isFloat = entries.getElementType().isF32();
  if (registers.empty()) {
    Value found = entries.gather(
        resizeInteger(*b, codes, b->getI32Type(), /*isUnsigned=*/true));
    return isFloat ? found : resizeInteger(*b, found, element);
  }
  if (isFloat)
    return shuffle(codes, registers);
  // The entry lands in the lowest byte of a wider code.
  int64_t spare = element.getIntOrFloatBitWidth() - 8;
  Value found = b->reinterpret(
      shuffle(b->reinterpret(codes, b->getI8Type()), registers), element);
  return withConstant<arith::ShRSIOp>(
      *b, withConstant<arith::ShLIOp>(*b, found, spare), spare);
}
