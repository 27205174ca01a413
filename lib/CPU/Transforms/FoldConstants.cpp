//===- FoldConstants.cpp - Packing weights at compile time ----------------===//

#include "CPU/IR/Kernel.h"
#include "CPU/Passes.h"
#include "Eval/Folding.h"
#include "mlir/IR/Threading.h"

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_FOLDCONSTANTSPASS
#include "CPU/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

namespace {
struct FoldConstants : cpu::impl::FoldConstantsPassBase<FoldConstants> {
  void runOnOperation() override;

private:
  void analyze(Operation *op);
  void request(Value value, bool isWeight);

  ConstantExpressions constants;
  DenseSet<Value> visited;
  SetVector<Value> toFold;
};
} // namespace

/// Decides whether to fold `value` for a user that runs, or else its sources.
void FoldConstants::request(Value value, bool isWeight) {
  Operation *op = value.getDefiningOp();
  if (!constants.contains(value) ||
      isa<arith::ConstantOp, tensor::EmptyOp, linalg::FillOp>(op))
    return;
  if (isWeight || constants.isCompact(value))
    toFold.insert(value);
  else if (visited.insert(value).second)
    for (Value source : getValuesRead(op))
      request(source, /*isWeight=*/false);
}

/// Whether `kernel` needs `value` folded, even if that takes more bytes.
static bool isPackedWeight(KernelOp kernel, Value value) {
  if (value == kernel.getWeights() || value == kernel.getWeightZeroPoints())
    return true;
  return !kernel.getComputedParameters() &&
         (llvm::is_contained(kernel.getScales(), value) ||
          llvm::is_contained(kernel.getOffsets(), value));
}

void FoldConstants::analyze(Operation *op) {
  if (constants.add(op))
    return;
  auto kernel = dyn_cast<KernelOp>(op);
  auto destinations = dyn_cast<DestinationStyleOpInterface>(op);
  for (OpOperand &operand : op->getOpOperands()) {
    Value value = operand.get();
    if (!destinations || !destinations.isDpsInit(&operand))
      request(value, kernel && isPackedWeight(kernel, value));
  }
}

void FoldConstants::runOnOperation() {
  getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
    analyze(op);
    return op->getNumResults() && constants.contains(op->getResult(0))
               ? WalkResult::skip()
               : WalkResult::advance();
  });

  Interpreter::Options options;
  options.readsEmptyAsZeros = true;
  SmallVector<std::optional<HostTensor>> results(toFold.size());
  parallelFor(&getContext(), 0, toFold.size(), [&](size_t i) {
    results[i] = Interpreter(options).evaluate(toFold[i]);
  });
  // Resources are numbered as they are made, so this part is not parallel.
  for (auto [value, result] : llvm::zip(toFold, results)) {
    if (!result)
      continue;
    OpBuilder b(value.getDefiningOp());
    TypedAttr constant =
        getConstantAttr(cast<ShapedType>(value.getType()), std::move(*result),
                        /*allowResource=*/true);
    Value(value).replaceAllUsesWith(
        arith::ConstantOp::create(b, value.getLoc(), constant));
  }
  constants = {};
  visited.clear();
  toFold.clear();
}
