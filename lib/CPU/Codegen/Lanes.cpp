//===- Lanes.cpp - Scalar code run on several lanes -----------------------===//

#include "CPU/Codegen/Lanes.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

bool Lanes::canWiden(Block &body) {
  auto isScalar = [](Type type) { return type.isIntOrIndexOrFloat(); };
  return llvm::all_of(body.getArgumentTypes(), isScalar) &&
         llvm::all_of(body.without_terminator(), [&](Operation &op) {
           if (!llvm::all_of(op.getResultTypes(), isScalar))
             return false;
           if (auto load = dyn_cast<memref::LoadOp>(op))
             return load.getMemRefType().isStrided();
           return isa<arith::ConstantOp, linalg::IndexOp>(op) ||
                  (OpTrait::hasElementwiseMappableTraits(&op) &&
                   llvm::all_of(op.getOperandTypes(), isScalar));
         });
}

void Lanes::bindIndex(Value scalar, Index first, int64_t step) {
  bind(scalar, first.get(e));
  if (step && count > 1)
    steps[scalar] = step;
}

void Lanes::bindLoad(Value scalar, const Buffer &buffer, Index offset,
                     Index stride) {
  if (!scalar.use_empty())
    bind(scalar, stride.is(0) || count == 1
                     ? buffer.loadScalar(offset)
                     : buffer.load(offset, count, stride));
}

bool Lanes::isUniform(Value scalar) const { return getStep(scalar) == 0; }

std::optional<int64_t> Lanes::getStep(Value scalar) const {
  if (values.lookupOrDefault(scalar).getType() != scalar.getType())
    return std::nullopt;
  return steps.lookup(scalar);
}

Value Lanes::getVector(Value scalar) {
  Value value = values.lookupOrDefault(scalar);
  std::optional<int64_t> step = getStep(scalar);
  if (!step)
    return value;
  value = e.splat(value, count);
  if (*step == 0)
    return value;
  auto ramp = llvm::map_to_vector(llvm::seq(count),
                                  [&](int64_t lane) { return lane * *step; });
  return arith::AddIOp::create(
      e, value, arith::ConstantOp::create(e, e.getIndexVectorAttr(ramp)));
}

Value Lanes::get(Value scalar) {
  return count == 1 && isUniform(scalar) ? values.lookupOrDefault(scalar)
                                         : getVector(scalar);
}

void Lanes::store(Value scalar, const Buffer &buffer, Index offset,
                  Index stride) {
  if (count == 1 && isUniform(scalar))
    buffer.storeScalar(get(scalar), offset);
  else
    buffer.store(getVector(scalar), offset, stride);
}

std::optional<int64_t> Lanes::getStepOfResult(Operation &op) const {
  if (llvm::all_of(op.getOperands(), [&](Value v) { return isUniform(v); }))
    return 0;
  if (!isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op))
    return std::nullopt;
  std::optional<int64_t> lhs = getStep(op.getOperand(0));
  std::optional<int64_t> rhs = getStep(op.getOperand(1));
  if (!lhs || !rhs)
    return std::nullopt;
  if (!isa<arith::MulIOp>(op))
    return isa<arith::AddIOp>(op) ? *lhs + *rhs : *lhs - *rhs;
  if (std::optional<int64_t> factor = getConstantIntValue(op.getOperand(1)))
    return *lhs * *factor;
  return std::nullopt;
}

void Lanes::widenLoad(Value result, Value memref, ValueRange indices) {
  Buffer buffer(e, memref);
  if (llvm::all_of(indices, [&](Value i) { return getStep(i).has_value(); })) {
    SmallVector<Index> first;
    Index stride = 0;
    for (auto [index, size] : llvm::zip(indices, buffer.strides)) {
      first.emplace_back(e, values.lookupOrDefault(index));
      stride = stride + size * steps.lookup(index);
    }
    return bindLoad(result, buffer, buffer.at(first), stride);
  }
  Value offsets = e.splat(buffer.at({}).get(e), count);
  for (auto [index, stride] : llvm::zip(indices, buffer.strides)) {
    Value factor = e.splat(stride.get(e), count);
    offsets = e.createOrFold<arith::AddIOp>(
        e.createOrFold<arith::MulIOp>(getVector(index), factor), offsets);
  }
  bind(result, buffer.gather(offsets));
}

/// Whether `op` makes the body's result, a byte, and loses no value.
static bool narrowsResult(arith::TruncIOp op) {
  return op.getIn().getType().isInteger(32) && op.getType().isInteger(8) &&
         op.getOverflowFlags() != arith::IntegerOverflowFlags::none &&
         op->hasOneUse() && op->user_begin()->hasTrait<OpTrait::IsTerminator>();
}

void Lanes::widen(Operation &op) {
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return widenLoad(load, load.getMemRef(), load.getIndices());
  if (auto trunc = dyn_cast<arith::TruncIOp>(op); trunc && narrowsResult(trunc))
    if (Value bytes =
            e.narrow(getVector(trunc.getIn()), trunc.hasNoUnsignedWrap()))
      return bind(trunc, bytes);
  auto operands = llvm::map_to_vector(
      op.getOperands(), [&](Value operand) { return getVector(operand); });
  auto types = llvm::map_to_vector(op.getResultTypes(), [&](Type type) -> Type {
    return VectorType::get(count, type);
  });
  values.map(op.getResults(), clone(e, &op, types, operands)->getResults());
}

void Lanes::run(Block &body) {
  for (Operation &op : body) {
    if (op.hasTrait<OpTrait::IsTerminator>() ||
        (op.getNumResults() && values.contains(op.getResult(0))))
      continue;
    std::optional<int64_t> step = getStepOfResult(op);
    if (!step) {
      widen(op);
      continue;
    }
    e.clone(op, values);
    if (*step)
      steps[op.getResult(0)] = *step;
  }
}

Value cpu::mapLanes(Emitter &e, Value vector, function_ref<Value(Value)> fn) {
  auto type = cast<VectorType>(vector.getType());
  Block body;
  Value argument = body.addArgument(type.getElementType(), e.getLoc()), result;
  {
    OpBuilder::InsertionGuard guard(e);
    e.setInsertionPointToStart(&body);
    result = fn(argument);
  }
  Lanes lanes(e, type.getNumElements());
  lanes.bind(argument, vector);
  lanes.run(body);
  return lanes.getVector(result);
}
