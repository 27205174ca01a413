//===- IndexWidth.cpp - Targets whose index is narrower than MLIR's -------===//

#include "CPU/Backend/Buffers.h"

#include "CPU/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::quant_ops;

/// Sizes and offsets are signed, so a buffer has half of the address space.
static LogicalResult checkBuffer(Location loc, Type type, unsigned width,
                                 bool isWorkspace = false) {
  auto buffer = dyn_cast<MemRefType>(type);
  if (!buffer || !buffer.getElementType().isIntOrIndexOrFloat())
    return success();
  uint64_t bytes = llvm::divideCeil(buffer.getElementType().isIndex()
                                        ? width
                                        : buffer.getElementTypeBitWidth(),
                                    8);
  for (int64_t size : buffer.getShape())
    if (ShapedType::isStatic(size))
      bytes = llvm::SaturatingMultiply<uint64_t>(bytes, size);
  if (llvm::isUIntN(width - 1, bytes))
    return success();
  InFlightDiagnostic error = emitError(loc);
  if (isWorkspace)
    error << "the workspace";
  else
    error << RankedTensorType::get(buffer.getShape(), buffer.getElementType());
  return error << " takes " << bytes << " bytes, over the limit of "
               << llvm::maxIntN(width) << " on a " << width << "-bit target";
}

static LogicalResult checkBuffers(Operation *op, unsigned width) {
  for (Type type : op->getResultTypes())
    if (failed(checkBuffer(op->getLoc(), type, width)))
      return failure();
  auto function = dyn_cast<func::FuncOp>(op);
  if (!function)
    return success();
  bool isEntry = function->hasAttr(cpu::entryAttrName);
  for (auto [i, type] : llvm::enumerate(function.getArgumentTypes()))
    if (failed(checkBuffer(op->getLoc(), type, width,
                           isEntry && i + 1 == function.getNumArguments())))
      return failure();
  return success();
}

static LogicalResult checkIndex(Location loc, const APInt &value,
                                unsigned width) {
  if (value.isSignedIntN(width))
    return success();
  return emitError(loc) << "an index (" << value.getSExtValue()
                        << ") must be from " << llvm::minIntN(width) << " to "
                        << llvm::maxIntN(width) << " on a " << width
                        << "-bit target";
}

static LogicalResult checkConstant(Operation *op, unsigned width) {
  Attribute value;
  if (auto global = dyn_cast<memref::GlobalOp>(op))
    value = global.getInitialValueAttr();
  else
    matchPattern(op, m_Constant(&value));
  if (auto scalar = dyn_cast_if_present<IntegerAttr>(value);
      scalar && scalar.getType().isIndex())
    return checkIndex(op->getLoc(), scalar.getValue(), width);
  auto elements = dyn_cast_if_present<DenseIntElementsAttr>(value);
  if (!elements || !elements.getElementType().isIndex())
    return success();
  for (const APInt &element : elements) {
    if (failed(checkIndex(op->getLoc(), element, width)))
      return failure();
    if (elements.isSplat())
      break;
  }
  return success();
}

/// A resource would reach the object as it is, with 64 bits to an element.
/// Upstream narrows the elements of a dense attribute.
static void inlineIndexResource(memref::GlobalOp global) {
  auto resource = dyn_cast_if_present<DenseResourceElementsAttr>(
      global.getInitialValueAttr());
  if (resource && resource.getElementType().isIndex() &&
      resource.getRawHandle().getBlob())
    global.setInitialValueAttr(DenseElementsAttr::getFromRawBuffer(
        resource.getType(), resource.getData()));
}

LogicalResult cpu::fitIndexWidth(ModuleOp module, unsigned width) {
  if (width == IndexType::kInternalStorageBitWidth)
    return success();
  llvm::for_each(module.getOps<memref::GlobalOp>(), inlineIndexResource);
  // A buffer comes first, since it explains the constants that count to its
  // end.
  for (auto check : {checkBuffers, checkConstant}) {
    WalkResult result = module.walk<WalkOrder::PreOrder>(
        [&](Operation *op) -> WalkResult { return check(op, width); });
    if (result.wasInterrupted())
      return failure();
  }
  return success();
}
