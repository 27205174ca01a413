//===- VectorizeBody.cpp - Vectorizing the scalar body of an op -----------===//

#include "CPU/Vectorization/Vectorize.h"

#include "CPU/Target/Intrinsics.h"
#include "CPU/Vectorization/Table.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

bool BodyVectorizer::canVectorize(Block &body) {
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

bool BodyVectorizer::isLookup(Operation &op) {
  auto load = dyn_cast<memref::LoadOp>(op);
  Type byte = IntegerType::get(op.getContext(), 8);
  if (!load || load.getMemRefType() != MemRefType::get(256, byte))
    return false;
  auto index = load.getIndices()[0].getDefiningOp<arith::IndexCastUIOp>();
  return index && index.getIn().getType() == byte;
}

void BodyVectorizer::bindIndex(Value scalar, Index first, int64_t step) {
  bind(scalar, first.get(b));
  if (step && count > 1)
    steps[scalar] = step;
}

void BodyVectorizer::bindLoad(Value scalar, const Buffer &buffer, Index offset,
                              Index stride) {
  if (!scalar.use_empty())
    bind(scalar, stride.is(0) || count == 1
                     ? buffer.loadScalar(offset)
                     : buffer.load(offset, count, stride));
}

bool BodyVectorizer::isUniform(Value scalar) const {
  return getStep(scalar) == 0;
}

std::optional<int64_t> BodyVectorizer::getStep(Value scalar) const {
  if (values.lookupOrDefault(scalar).getType() != scalar.getType())
    return std::nullopt;
  return steps.lookup(scalar);
}

Value BodyVectorizer::getVector(Value scalar) {
  Value value = values.lookupOrDefault(scalar);
  std::optional<int64_t> step = getStep(scalar);
  if (!step)
    return value;
  value = b.splat(value, count);
  if (*step == 0)
    return value;
  auto ramp = llvm::map_to_vector(llvm::seq(count),
                                  [&](int64_t lane) { return lane * *step; });
  return arith::AddIOp::create(
      b, value, arith::ConstantOp::create(b, b.getIndexVectorAttr(ramp)));
}

Value BodyVectorizer::get(Value scalar) {
  return count == 1 && isUniform(scalar) ? values.lookupOrDefault(scalar)
                                         : getVector(scalar);
}

void BodyVectorizer::store(Value scalar, const Buffer &buffer, Index offset,
                           Index stride) {
  if (count == 1 && isUniform(scalar))
    buffer.storeScalar(get(scalar), offset);
  else
    buffer.store(getVector(scalar), offset, stride);
}

std::optional<int64_t> BodyVectorizer::getStepOfResult(Operation &op) const {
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

void BodyVectorizer::widenLoad(Value result, Value memref, ValueRange indices) {
  Buffer buffer(b, memref);
  if (llvm::all_of(indices, [&](Value i) { return getStep(i).has_value(); })) {
    SmallVector<Index> first;
    Index stride = 0;
    for (auto [index, size] : llvm::zip(indices, buffer.strides)) {
      first.emplace_back(b, values.lookupOrDefault(index));
      stride = stride + size * steps.lookup(index);
    }
    return bindLoad(result, buffer, buffer.at(first), stride);
  }
  Value offsets = b.splat(buffer.at({}).get(b), count);
  for (auto [index, stride] : llvm::zip(indices, buffer.strides)) {
    Value factor = b.splat(stride.get(b), count);
    offsets = b.createOrFold<arith::AddIOp>(
        b.createOrFold<arith::MulIOp>(getVector(index), factor), offsets);
  }
  bind(result, buffer.gather(offsets));
}

bool BodyVectorizer::isPacked(arith::TruncIOp op, const Target &target) {
  auto keepsByte = [](Operation *user) {
    return user->hasTrait<OpTrait::IsTerminator>() ||
           isa<arith::IndexCastUIOp>(user);
  };
  return !target.packToI16.empty() && op.getIn().getType().isInteger(32) &&
         op.getType().isInteger(8) &&
         op.getOverflowFlags() != arith::IntegerOverflowFlags::none &&
         llvm::all_of(op->getUsers(), keepsByte);
}

Value BodyVectorizer::narrow(arith::TruncIOp op) {
  bool isUnsigned = op.hasNoUnsignedWrap();
  Value wide = op.getIn();
  peel<arith::MinSIOp>(wide, isUnsigned ? UINT8_MAX : INT8_MAX);
  peel<arith::MaxSIOp>(wide, isUnsigned ? 0 : INT8_MIN);
  return b.narrow(getVector(wide), isUnsigned);
}

void BodyVectorizer::widen(Operation &op) {
  if (isLookup(op) && !b.target.shuffleBytes.empty()) {
    Table table(b, op.getOperand(0));
    Value codes = getVector(op.getOperand(1).getDefiningOp()->getOperand(0));
    return bind(op.getResult(0),
                b.mapParts(codes, b.getWideLanes(),
                           [&](Value part) { return table.lookUp(part); }));
  }
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return widenLoad(load, load.getMemRef(), load.getIndices());
  if (auto trunc = dyn_cast<arith::TruncIOp>(op);
      trunc && isPacked(trunc, b.target))
    return bind(trunc, narrow(trunc));
  if (Value result = widenFixedPoint(op))
    return bind(op.getResult(0), result);
  // LLVM would round in an instruction of its own, before it converts.
  if (auto convert = dyn_cast<arith::FPToSIOp>(op);
      convert && convert.getType().isInteger(32) && !b.target.packToI16.empty())
    if (auto round = convert.getIn().getDefiningOp<math::RoundEvenOp>();
        round && round.getType().isF32()) {
      auto type = VectorType::get(b.target.lanes, convert.getType());
      return bind(convert, b.mapParts(getVector(round.getOperand()),
                                      b.target.lanes, [&](Value part) {
                                        return callIntrinsic(b, "llvm.lrint",
                                                             type, part);
                                      }));
    }
  auto operands = llvm::map_to_vector(
      op.getOperands(), [&](Value operand) { return getVector(operand); });
  // For Helium, LLVM would widen two lanes to i64, which it has no arithmetic
  // for, and call a library to divide or to convert them.
  if (count == 2 && !b.target.hasCaches && op.getNumResults() == 1) {
    auto build = [&](int64_t lane) -> Value {
      auto scalars = llvm::map_to_vector(operands, [&](Value whole) -> Value {
        return vector::ExtractOp::create(b, whole, lane);
      });
      return clone(b, &op, op.getResultTypes(), scalars)->getResult(0);
    };
    auto type = VectorType::get(count, op.getResult(0).getType());
    return bind(op.getResult(0), vector::FromElementsOp::create(
                                     b, type, ValueRange{build(0), build(1)}));
  }
  auto types = llvm::map_to_vector(op.getResultTypes(), [&](Type type) -> Type {
    return VectorType::get(count, type);
  });
  values.map(op.getResults(), clone(b, &op, types, operands)->getResults());
}

void BodyVectorizer::run(Block &body) {
  for (Operation &op : body) {
    if (op.hasTrait<OpTrait::IsTerminator>() ||
        (op.getNumResults() && values.contains(op.getResult(0))))
      continue;
    std::optional<int64_t> step = getStepOfResult(op);
    if (!step) {
      widen(op);
      continue;
    }
    b.clone(op, values);
    if (*step)
      steps[op.getResult(0)] = *step;
  }
}

Value cpu::mapLanes(VectorBuilder &b, Value vector,
                    function_ref<Value(Value)> fn) {
  auto type = cast<VectorType>(vector.getType());
  Block body;
  Value argument = body.addArgument(type.getElementType(), b.getLoc()), result;
  {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(&body);
    result = fn(argument);
  }
  BodyVectorizer vectorizer(b, type.getNumElements());
  vectorizer.bind(argument, vector);
  vectorizer.run(body);
  return vectorizer.getVector(result);
}
