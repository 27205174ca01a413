//===- ShortenBodies.cpp - Fewer instructions for the same codes ----------===//

#include "CPU/Transforms/ShortenBodies.h"

#include "CPU/IR/Kernel.h"
#include "CPU/Passes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_SHORTENBODIESPASS
#include "CPU/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops::cpu;

namespace {
struct ShortenBodies
    : quant_ops::cpu::impl::ShortenBodiesPassBase<ShortenBodies> {
  using Base::Base;

  void runOnOperation() override {
    const Target *chosen = Target::lookup(
        target, [&] { return emitError(getOperation().getLoc()); });
    if (!chosen)
      return signalPassFailure();
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](Operation *op) {
      if (!isa<KernelOp, AttentionOp, linalg::GenericOp>(op))
        return;
      Block &body = op->getRegion(0).front();
      if (op->getNumResults())
        tabulate(body, *chosen);
      (void)runRegionDCE(rewriter, op->getRegions());
      shortenRounding(body, *chosen);
      (void)runRegionDCE(rewriter, op->getRegions());
    });
  }
};
} // namespace
