//===- KeepRoundings.cpp - Rounding after each emulated op ----------------===//

#include "CPU/Backend/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_KEEPROUNDINGSPASS
#include "CPU/Backend/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops;

namespace {
struct KeepRoundingsPass : cpu::impl::KeepRoundingsPassBase<KeepRoundingsPass> {
  void runOnOperation() override {
    getOperation().walk([](arith::TruncFOp op) { op.removeFastmathAttr(); });
  }
};
} // namespace
