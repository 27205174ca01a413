//===- ShareQParams.cpp - Run ops on storage ------------------------------===//

#include "Dialect/Shapes.h"
#include "Transforms/Rewrites.h"
#include "Transforms/Support/Elements.h"
#include "Transforms/Support/Moves.h"
#include "quant-ops/Transforms/Passes.h"

namespace mlir::quant_ops {
#define GEN_PASS_DEF_SHAREQPARAMSPASS
#include "quant-ops/Transforms/Passes.h.inc"
} // namespace mlir::quant_ops

using namespace mlir;
using namespace mlir::quant_ops;

static bool readsWideStorage(StorageOpInterface op) {
  return llvm::any_of(getStorageInputs(op), [](const StorageInput &input) {
    Value source = getDequantizedSource(input.value);
    return source && getQuantizedType(source).getStorageWidth() > 16;
  });
}

static bool isQuantizedNext(Operation *op) {
  return llvm::any_of(op->getUsers(), llvm::IsaPred<QuantizeOp>);
}

/// Gives a remark for each op that still computes on dequantized values.
static void
explainLeftovers(Sweep &sweep,
                 const DenseMap<Operation *, std::string> &reasons) {
  Origins origins(sweep.getRoot());
  sweep.forEach([&](Operation *op) {
    bool computes = isa<linalg::LinalgOp, linalg::SoftmaxOp>(op) ||
                    op->hasTrait<OpTrait::Elementwise>();
    bool moves = !getStorageInputs(op).empty();
    if ((!computes && !moves) || llvm::none_of(op->getOperands(), [&](Value v) {
          return origins.isDequantized(v);
        }))
      return;
    (void)sweep.refuse(moves ? reasons.lookup(op)
                             : "it computes new values, which need rescaling; "
                               "see --quant-ops-integer-only");
    sweep.remarkLeftInFloat(op, "share-qparams");
  });
}

/// Whether an op is moved depends only on the ops before it, or only on those
/// after it, so the result does not depend on their order in the block.
void quant_ops::shareParameters(Sweep &sweep, bool explain) {
  DenseMap<Operation *, std::string> reasons;
  sweep.forEach<StorageOpInterface>([&](StorageOpInterface op) {
    if (getStorageInputs(op).empty())
      return;
    // Sums are better narrowed first, by the quantize that follows.
    if (readsWideStorage(op))
      reasons[op] = "its input has more than 16 bits";
    else if (failed(sinkDequantize(sweep, op)))
      reasons[op] = sweep.getReason();
  });

  Origins origins(sweep.getRoot());
  sweep.forEach<StorageOpInterface>(
      [&](StorageOpInterface op) {
        if (getStorageInputs(op).empty() ||
            !origins.isDequantized(op->getResult(0)) ||
            succeeded(hoistQuantize(sweep, op, origins)))
          return;
        if (std::string &reason = reasons[op]; reason != sweep.getReason())
          reason += (", and " + sweep.getReason()).str();
      },
      Sweep::Order::Backward);

  sweep.forEach<StorageOpInterface>([&](StorageOpInterface op) {
    if (readsWideStorage(op) && isQuantizedNext(op))
      (void)sinkDequantize(sweep, op);
  });
  sweep.forEach<QuantizeOp>(
      [&](QuantizeOp op) { (void)foldToRequantize(sweep, op); });
  if (explain && sweep.getContext()->getRemarkEngine())
    explainLeftovers(sweep, reasons);
}

namespace {
struct ShareQParams : quant_ops::impl::ShareQParamsPassBase<ShareQParams> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    addRewriteDependencies(registry);
  }

  void runOnOperation() override {
    Sweep sweep(getOperation());
    if (unify)
      unifyParameters(sweep);
    shareParameters(sweep, /*explain=*/true);
  }
};
} // namespace
