//===- Dialect.cpp - What the ops of the kernels have in common -----------===//

#include "CPU/IR/Kernel.h"

#include "mlir/Dialect/Bufferization/IR/DstBufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectImplementation.h"

using namespace mlir;
using namespace mlir::quant_ops::cpu;

#include "CPU/IR/KernelDialect.cpp.inc"
#include "CPU/IR/KernelEnums.cpp.inc"

#define GET_OP_CLASSES
#include "CPU/IR/Kernel.cpp.inc"

using Effects = SmallVectorImpl<MemoryEffects::EffectInstance>;

/// Only scratch comes after the destination `init`.
static void addEffects(OpOperand &init, Effects &effects) {
  for (OpOperand &operand : init.getOwner()->getOpOperands()) {
    if (!isa<MemRefType>(operand.get().getType()))
      continue;
    if (operand.getOperandNumber() >= init.getOperandNumber())
      effects.emplace_back(MemoryEffects::Write::get(), &operand);
    else
      effects.emplace_back(MemoryEffects::Read::get(), &operand);
  }
}

void KernelOp::getEffects(Effects &effects) {
  addEffects(getInitMutable(), effects);
}

void AttentionOp::getEffects(Effects &effects) {
  addEffects(getInitMutable(), effects);
}

namespace {
/// Upstream has this pattern for any op with a destination, but it rebuilds the
/// op without its properties. This one goes first.
template <typename OpTy>
struct FoldOperandCasts : OpRewritePattern<OpTy> {
  explicit FoldOperandCasts(MLIRContext *context)
      : OpRewritePattern<OpTy>(context, /*benefit=*/2) {}

  LogicalResult matchAndRewrite(OpTy op,
                                PatternRewriter &rewriter) const override {
    if (!tensor::hasFoldableTensorCastOperand(op))
      return failure();
    auto folded = cast<OpTy>(rewriter.clone(*op));
    rewriter.modifyOpInPlace(folded, [&] {
      std::ignore = tensor::foldTensorCast(folded);
      folded->getResult(0).setType(folded.getInit().getType());
    });
    rewriter.replaceOpWithNewOp<tensor::CastOp>(op, op.getResult().getType(),
                                                folded.getResult());
    return success();
  }
};
} // namespace

void KernelOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                           MLIRContext *context) {
  patterns.add<FoldOperandCasts<KernelOp>>(context);
}

void AttentionOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                              MLIRContext *context) {
  patterns.add<FoldOperandCasts<AttentionOp>>(context);
}

/// Keeps the workers' parts two pages apart. Any closer, a processor's
/// prefetcher would keep taking the lines that the next worker is writing.
static Value allocateScratch(OpBuilder &b, Location loc, MemRefType type) {
  constexpr int64_t kGapBits = int64_t(8) * 8192;
  IntegerAttr alignment = b.getI64IntegerAttr(64);
  int64_t workers = type.getDimSize(0), width = type.getElementTypeBitWidth();
  if (workers == 1)
    return memref::AllocOp::create(b, loc, type, alignment);
  SmallVector<int64_t> strides = type.getStridesAndOffset().first;
  strides[0] = llvm::alignTo(strides[0], 512 / width) + kGapBits / width;
  Value all = memref::AllocOp::create(
      b, loc, MemRefType::get(workers * strides[0], type.getElementType()),
      alignment);
  auto spaced = MemRefType::get(type.getShape(), type.getElementType(),
                                b.getAttr<StridedLayoutAttr>(0, strides));
  return memref::ReinterpretCastOp::create(b, loc, spaced, all, /*offset=*/0,
                                           type.getShape(), strides);
}

static SmallVector<Type> getScratchTypes(KernelOp op) {
  return llvm::to_vector(op.getScratchTypes().getAsValueRange<TypeAttr>());
}

static SmallVector<Type> getScratchTypes(AttentionOp op) {
  return {op.getScratchType()};
}

namespace {
template <typename OpTy>
struct Bufferization : bufferization::DstBufferizableOpInterfaceExternalModel<
                           Bufferization<OpTy>, OpTy> {
  bool bufferizesToMemoryRead(Operation *op, OpOperand &operand,
                              const bufferization::AnalysisState &) const {
    return !cast<OpTy>(op).isDpsInit(&operand);
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const bufferization::BufferizationOptions &options,
                          bufferization::BufferizationState &state) const {
    auto kernel = cast<OpTy>(op);
    SmallVector<Value> operands = op->getOperands(), scratch;
    for (Value &operand : operands) {
      if (!isa<TensorType>(operand.getType()))
        continue;
      FailureOr<Value> buffer =
          bufferization::getBuffer(rewriter, operand, options, state);
      if (failed(buffer))
        return failure();
      operand = *buffer;
    }
    for (Type type : getScratchTypes(kernel))
      scratch.push_back(
          allocateScratch(rewriter, op->getLoc(), cast<MemRefType>(type)));

    auto onBuffers = OpTy::create(rewriter, op->getLoc(), TypeRange(), operands,
                                  kernel.getProperties());
    onBuffers.getScratchMutable().assign(scratch);
    onBuffers->getRegion(0).takeBody(op->getRegion(0));
    bufferization::replaceOpWithBufferizedValues(rewriter, op,
                                                 onBuffers.getInit());
    return success();
  }
};
} // namespace

void QuantCPUDialect::initialize() {
  addOperations<AttentionOp, KernelOp, YieldOp>();
  AttentionOp::attachInterface<Bufferization<AttentionOp>>(*getContext());
  KernelOp::attachInterface<Bufferization<KernelOp>>(*getContext());
}
