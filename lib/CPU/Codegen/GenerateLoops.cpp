//===- GenerateLoops.cpp - Ops on buffers to vector code ------------------===//

#include "CPU/Codegen/Generate.h"
#include "CPU/Passes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_GENERATELOOPSPASS
#include "CPU/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops::cpu;

static void generateKernel(Emitter &e, KernelOp op) {
  switch (op.getPlan().getAlgorithm()) {
  case Algorithm::Gemm:
    return generateGemm(e, op);
  case Algorithm::Winograd:
    return generateWinograd(e, op);
  case Algorithm::Channelwise:
    return generateChannelwise(e, op);
  }
}

namespace {
struct GenerateLoops
    : quant_ops::cpu::impl::GenerateLoopsPassBase<GenerateLoops> {
  using Base::Base;

  void runOnOperation() override {
    const Target *description = Target::lookup(target, getOperation());
    if (!description)
      return signalPassFailure();
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      auto kernel = dyn_cast<KernelOp>(op);
      auto structured = dyn_cast<linalg::LinalgOp>(op);
      if (op->getNumResults() ||
          !(kernel || (structured && canGenerateLoops(structured))))
        return WalkResult::advance();

      shortenRounding(op, *description);

      // One op for each layer, which is what gets outlined and timed.
      Emitter e(op, *description);
      auto layer = scf::ExecuteRegionOp::create(e, TypeRange());
      layer.setNoInline(true);
      e.createBlock(&layer.getRegion());
      if (kernel)
        generateKernel(e, kernel);
      else
        generateLoops(e, structured, std::max<unsigned>(threads, 1));
      scf::YieldOp::create(e);
      op->erase();
      return WalkResult::skip();
    });
  }
};
} // namespace
