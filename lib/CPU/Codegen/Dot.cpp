//===- Dot.cpp - The dot-product step of each target ----------------------===//

#include "CPU/Codegen/Emitter.h"
#include "Dialect/Scalars.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

static Value call(Emitter &e, const DotInstruction &instruction, Type type,
                  ValueRange operands) {
  return LLVM::CallIntrinsicOp::create(
             e, type, e.getStringAttr(instruction.intrinsic), operands)
      .getResult(0);
}

/// Returns the sum of the two products in each lane.
static Value multiplyPairs(Emitter &e, Type type, Value lhs, Value rhs) {
  if (!e.target.pairs.intrinsic.empty())
    return call(e, e.target.pairs, type, {lhs, rhs});
  lhs = e.resize(lhs, e.getI32Type());
  Value products = arith::MulIOp::create(e, lhs, e.resize(rhs, e.getI32Type()));
  auto halves = vector::DeinterleaveOp::create(e, products);
  return arith::AddIOp::create(e, halves.getRes1(), halves.getRes2());
}

Value Emitter::makeOpaque(Value vector) {
  Type type = vector.getType();
  auto floats = cast<VectorType>(type).clone(getF32Type());
  Value fenced = call(*this, {"llvm.arithmetic.fence"}, floats,
                      reinterpret(vector, getF32Type()));
  return reinterpret(fenced, getElementTypeOrSelf(type));
}

Value Emitter::dot(Step step, Value sums, Value lhs, Value rhs) {
  Type type = sums.getType();
  if (step == Step::Float)
    return multiplyAdd(sums, lhs, rhs);
  if (step == Step::Word)
    return arith::AddIOp::create(*this, sums,
                                 arith::MulIOp::create(*this, lhs, rhs));
  if (step == Step::Quads && target.quads.rate > 0)
    return call(*this, target.quads, type, {sums, lhs, rhs});
  if (step == Step::Quads) {
    // The plan has made sure that no pair saturates.
    auto pairType = VectorType::get(2 * target.lanes, getI16Type());
    lhs = call(*this, target.saturatingPairs, pairType, {lhs, rhs});
    rhs = createInteger(*this, pairType, 1);
  }
  return arith::AddIOp::create(*this, sums,
                               multiplyPairs(*this, type, lhs, rhs));
}
