//===- Intrinsics.cpp - Steps that need a target's own instructions -------===//

#include "CPU/Codegen/Emitter.h"
#include "Dialect/Scalars.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

static Value call(Emitter &e, StringRef intrinsic, Type type,
                  ValueRange operands) {
  return LLVM::CallIntrinsicOp::create(e, type, e.getStringAttr(intrinsic),
                                       operands)
      .getResult(0);
}

/// Returns the sum of the two products in each lane.
static Value multiplyPairs(Emitter &e, Type type, Value lhs, Value rhs) {
  if (!e.target.pairs.intrinsic.empty())
    return call(e, e.target.pairs.intrinsic, type, {lhs, rhs});
  lhs = e.resize(lhs, e.getI32Type());
  Value products = arith::MulIOp::create(e, lhs, e.resize(rhs, e.getI32Type()));
  auto halves = vector::DeinterleaveOp::create(e, products);
  return arith::AddIOp::create(e, halves.getRes1(), halves.getRes2());
}

Value Emitter::makeOpaque(Value vector) {
  Value floats = reinterpret(vector, getF32Type());
  return reinterpret(
      call(*this, "llvm.arithmetic.fence", floats.getType(), floats),
      getElementTypeOrSelf(vector));
}

Value Emitter::narrow(Value vector, bool isUnsigned) {
  int64_t lanes = target.lanes;
  int64_t count = cast<VectorType>(vector.getType()).getNumElements();
  if (!target.packs || (count != 2 * lanes && count != 4 * lanes))
    return {};
  auto packHalves = [&](int64_t first) {
    auto slice = [&](int64_t offset) -> Value {
      return vector::ExtractStridedSliceOp::create(*this, vector, offset, lanes,
                                                   1);
    };
    return call(*this, target.packs->toHalves,
                VectorType::get(2 * lanes, getI16Type()),
                {slice(first), slice(first + lanes)});
  };
  Value low = packHalves(0);
  Value high = count == 4 * lanes ? packHalves(2 * lanes) : low;
  Value words =
      reinterpret(call(*this,
                       isUnsigned ? target.packs->toUnsignedBytes
                                  : target.packs->toSignedBytes,
                       VectorType::get(4 * lanes, getI8Type()), {low, high}),
                  getI32Type());
  // Each 16 bytes now hold a word from each of the four registers.
  auto order = llvm::map_to_vector(llvm::seq(count / 4), [&](int64_t word) {
    return word % (lanes / 4) * 4 + word / (lanes / 4);
  });
  return reinterpret(vector::ShuffleOp::create(*this, words, words, order),
                     getI8Type());
}

Value Emitter::dot(Step step, Value sums, Value lhs, Value rhs) {
  Type type = sums.getType();
  if (step == Step::Float)
    return multiplyAdd(sums, lhs, rhs);
  if (step == Step::Word)
    return arith::AddIOp::create(*this, sums,
                                 arith::MulIOp::create(*this, lhs, rhs));
  if (step == Step::Quads && target.quads.rate > 0)
    return call(*this, target.quads.intrinsic, type, {sums, lhs, rhs});
  if (step == Step::Quads) {
    // The plan has made sure that no pair saturates.
    auto pairType = VectorType::get(2 * target.lanes, getI16Type());
    lhs = call(*this, target.saturatingPairs.intrinsic, pairType, {lhs, rhs});
    rhs = createInteger(*this, pairType, 1);
  }
  return arith::AddIOp::create(*this, sums,
                               multiplyPairs(*this, type, lhs, rhs));
}
