//===- LowerViews.cpp - The views that upstream cannot lower --------------===//
//
// Upstream works out the sizes of an `expand_shape` by division, and crashes on
// a group with two dynamic ones. It works out which dimensions a `subview`
// drops from its strides, and crashes if those of size 1 could be confused.
// Both ops become a `reinterpret_cast`, which leaves nothing to work out.
//
//===----------------------------------------------------------------------===//

#include "Builder/Index.h"
#include "CPU/Backend/Buffers.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::quant_ops;

namespace {
struct Layout {
  Index offset;
  SmallVector<Index> sizes, strides;
};
} // namespace

static Layout getLayout(ImplicitLocOpBuilder &b, Value buffer) {
  auto metadata = memref::ExtractStridedMetadataOp::create(b, buffer);
  return {Index(b, metadata.getConstifiedMixedOffset()),
          getIndices(b, metadata.getConstifiedMixedSizes()),
          getIndices(b, metadata.getConstifiedMixedStrides())};
}

static Layout getLayout(ImplicitLocOpBuilder &b, memref::ExpandShapeOp op) {
  Layout source = getLayout(b, op.getSrc());
  Layout result{source.offset, getIndices(b, op.getMixedOutputShape()), {}};
  result.strides.resize(result.sizes.size());
  for (auto [group, stride] :
       llvm::zip_equal(op.getReassociationIndices(), source.strides)) {
    for (int64_t dim : llvm::reverse(group)) {
      result.strides[dim] = stride;
      stride = stride * result.sizes[dim];
    }
  }
  return result;
}

static Layout getLayout(ImplicitLocOpBuilder &b, memref::SubViewOp op) {
  Layout source = getLayout(b, op.getSource());
  Layout result{source.offset, {}, {}};
  // Any choice among dimensions of size 1 gives the same elements.
  ArrayRef<int64_t> kept = op.getType().getShape();
  for (auto [offset, size, step, stride] :
       llvm::zip_equal(getIndices(b, op.getMixedOffsets()),
                       getIndices(b, op.getMixedSizes()),
                       getIndices(b, op.getMixedStrides()), source.strides)) {
    result.offset = result.offset + offset * stride;
    if (size.is(1) && (kept.empty() || kept.front() != 1))
      continue;
    kept = kept.drop_front();
    result.sizes.push_back(size);
    result.strides.push_back(step * stride);
  }
  return result;
}

template <typename ViewOp>
static void reinterpret(ViewOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Layout layout = getLayout(b, op);
  // An operand must be static just where the type is.
  auto fit = [&](ArrayRef<int64_t> declared, ArrayRef<Index> values) {
    SmallVector<OpFoldResult> operands;
    for (auto [known, value] : llvm::zip_equal(declared, values))
      operands.push_back(ShapedType::isStatic(known)
                             ? b.getIndexAttr(known)
                             : OpFoldResult(value.get(b)));
    return operands;
  };
  MemRefType type = op.getType();
  auto [strides, offset] = type.getStridesAndOffset();
  OpFoldResult start = fit(offset, layout.offset).front();
  SmallVector<OpFoldResult> sizes = fit(type.getShape(), layout.sizes);
  op.replaceAllUsesWith(
      memref::ReinterpretCastOp::create(b, type, op.getViewSource(), start,
                                        sizes, fit(strides, layout.strides))
          .getResult());
  op.erase();
}

void cpu::lowerViews(ModuleOp module) {
  module.walk([](Operation *op) {
    if (auto expansion = dyn_cast<memref::ExpandShapeOp>(op)) {
      if (!expansion.getType().hasStaticShape())
        reinterpret(expansion);
    } else if (auto slice = dyn_cast<memref::SubViewOp>(op)) {
      if (slice.getType().getRank() != slice.getSourceType().getRank())
        reinterpret(slice);
    }
  });
}
