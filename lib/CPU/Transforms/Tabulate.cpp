//===- Tabulate.cpp - Functions of one byte as tables ---------------------===//
//
// An activation such as SiLU, between a dequantize and a quantize, takes some
// fifty instructions and has only 256 results.
//
//===----------------------------------------------------------------------===//

#include "CPU/Transforms/ShortenBodies.h"

#include "Eval/Folding.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

#include <numeric>

using namespace mlir;
using namespace mlir::quant_ops;

/// What a lookup costs, in ops of a body: with one shuffle for each 16 entries,
/// and with one for each 128.
static constexpr int64_t kShuffleCost = 24, kPermuteCost = 6;
/// What a function such as `exp` costs.
static constexpr int64_t kFunctionCost = 16;

static bool isConstant(Value value) {
  return matchPattern(value, m_Constant());
}

/// Copies the ops that compute `value` from what `mapping` has, and returns
/// their cost.
static int64_t copySlice(OpBuilder &b, Value value, IRMapping &mapping) {
  if (mapping.contains(value))
    return 0;
  Operation *op = value.getDefiningOp();
  int64_t cost = isConstant(value) ? 0 : 1;
  if (isa<math::MathDialect>(op->getDialect()) &&
      !isa<math::RoundEvenOp, math::AbsFOp>(op))
    cost = kFunctionCost;
  for (Value operand : op->getOperands())
    cost += copySlice(b, operand, mapping);
  b.clone(*op, mapping);
  return cost;
}

static void replaceByLookup(Value result, Value source, int64_t minCost) {
  Block slice;
  IRMapping mapping;
  mapping.map(source, slice.addArgument(source.getType(), source.getLoc()));
  ImplicitLocOpBuilder b(result.getLoc(), result.getContext());
  b.setInsertionPointToStart(&slice);
  if (copySlice(b, result, mapping) <= minCost)
    return;

  std::array<int64_t, 256> codes;
  std::iota(codes.begin(), codes.end(), 0);
  auto type = RankedTensorType::get(codes.size(), source.getType());
  HostTensor all = HostTensor(type).clone();
  all.store(0, 1, codes.data(), codes.size());
  std::optional<HostTensor> entries = runElementwise(
      slice, mapping.lookup(result), type, {{slice.getArgument(0), all}});
  if (!entries)
    return;

  b.setInsertionPoint(result.getDefiningOp()->getParentOp());
  Value table = arith::ConstantOp::create(
      b, getConstantAttr(type, std::move(*entries), /*allowResource=*/false));
  b.setInsertionPointAfterValue(result);
  Value index = arith::IndexCastUIOp::create(b, b.getIndexType(), source);
  result.replaceAllUsesWith(tensor::ExtractOp::create(b, table, index));
}

void cpu::tabulate(Block &body, const Target &target) {
  if (target.shuffleBytes.empty())
    return;
  // For each value that only one byte and constants decide, that byte.
  llvm::MapVector<Value, Value> sources;
  auto getSource = [&](Value value) {
    Value source = sources.lookup(value);
    return source || !value.getType().isInteger(8) ? source : value;
  };
  for (Operation &op : body) {
    auto bytes = llvm::map_to_vector(
        llvm::make_filter_range(op.getOperands(), std::not_fn(isConstant)),
        getSource);
    if (isScalarOp(op) && isPure(&op) && !isa<tensor::ExtractOp>(op) &&
        !bytes.empty() && bytes[0] && llvm::all_equal(bytes))
      sources[op.getResult(0)] = bytes[0];
  }

  auto isLast = [&](Value value) {
    return value.getType().isInteger(8) &&
           llvm::any_of(value.getUsers(), [&](Operation *user) {
             return user->getNumResults() != 1 ||
                    !sources.contains(user->getResult(0));
           });
  };
  // From the end, so that no table is read to make the next.
  for (auto [value, source] : llvm::reverse(sources))
    if (isLast(value))
      replaceByLookup(value, source,
                      target.permuteBytes.empty() ? kShuffleCost
                                                  : kPermuteCost);
}
