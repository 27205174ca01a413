//===- Kernel.cpp - The kernel op -----------------------------------------===//

#include "CPU/IR/Kernel.h"

#include "mlir/Dialect/Bufferization/IR/DstBufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::quant_ops::cpu;

#include "CPU/IR/KernelDialect.cpp.inc"
#include "CPU/IR/KernelEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "CPU/IR/KernelAttrs.cpp.inc"

#define GET_OP_CLASSES
#include "CPU/IR/Kernel.cpp.inc"

int64_t quant_ops::cpu::getDepth(Step step) {
  if (step == Step::Quads)
    return 4;
  return step == Step::Pairs ? 2 : 1;
}

Type quant_ops::cpu::getFactorType(MLIRContext *context, Step step) {
  if (step == Step::Float)
    return Float32Type::get(context);
  return IntegerType::get(context, 32 / getDepth(step));
}

Type quant_ops::cpu::getSumType(MLIRContext *context, Step step) {
  return getFactorType(context, step == Step::Float ? step : Step::Word);
}

int64_t quant_ops::cpu::getWeightsPerLoad(Step step, Type weightType) {
  int64_t width = weightType.getIntOrFloatBitWidth();
  return width < 8 ? 32 / width : getDepth(step);
}

void KernelOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  for (OpOperand &operand : (*this)->getOpOperands()) {
    if (!isa<MemRefType>(operand.get().getType()))
      continue;
    if (operand.getOperandNumber() >= getInitMutable().getOperandNumber())
      effects.emplace_back(MemoryEffects::Write::get(), &operand);
    else
      effects.emplace_back(MemoryEffects::Read::get(), &operand);
  }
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

namespace {
struct KernelBufferization
    : bufferization::DstBufferizableOpInterfaceExternalModel<
          KernelBufferization, KernelOp> {
  bool bufferizesToMemoryRead(Operation *op, OpOperand &operand,
                              const bufferization::AnalysisState &) const {
    return !cast<KernelOp>(op).isDpsInit(&operand);
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const bufferization::BufferizationOptions &options,
                          bufferization::BufferizationState &state) const {
    auto kernel = cast<KernelOp>(op);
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
    for (Type type : kernel.getScratchTypes().getAsValueRange<TypeAttr>())
      scratch.push_back(
          allocateScratch(rewriter, op->getLoc(), cast<MemRefType>(type)));

    auto onBuffers = KernelOp::create(rewriter, op->getLoc(), TypeRange(),
                                      operands, kernel.getProperties());
    onBuffers.getScratchMutable().assign(scratch);
    rewriter.inlineRegionBefore(kernel.getEpilogue(), onBuffers.getEpilogue(),
                                onBuffers.getEpilogue().end());
    bufferization::replaceOpWithBufferizedValues(rewriter, op,
                                                 onBuffers.getInit());
    return success();
  }
};
} // namespace

void QuantCPUDialect::initialize() {
  addAttributes<PlanAttr>();
  addOperations<KernelOp, YieldOp>();
  KernelOp::attachInterface<KernelBufferization>(*getContext());
}
