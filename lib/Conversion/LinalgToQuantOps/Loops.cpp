//===- Loops.cpp - Tensors whose dimensions are loops ---------------------===//

#include "Conversion/LinalgToQuantOps/Loops.h"

#include "Builder/Generics.h"
#include "Dialect/Shapes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::quant_ops;

std::optional<LoopTensor> LoopTensor::of(Element element) {
  if (!element.isTensor() ||
      cast<RankedTensorType>(element.value.getType()).getEncoding())
    return std::nullopt;
  LoopTensor result{element.value, {}};
  for (auto [expr, size] :
       llvm::zip(element.map.getResults(), getShapeOf(element.value))) {
    auto dim = dyn_cast<AffineDimExpr>(expr);
    if (dim ? result.has(dim.getPosition()) : expr != 0 || size != 1)
      return std::nullopt;
    result.loops.push_back(dim ? dim.getPosition() : kNone);
  }
  if (llvm::all_of(result.loops, [](unsigned loop) { return loop == kNone; }))
    return std::nullopt;
  return result;
}

int64_t LoopTensor::getSize(unsigned loop) const {
  return has(loop) ? getShapeOf(tensor)[llvm::find(loops, loop) - loops.begin()]
                   : 1;
}

namespace {
/// The steps of `arrange`: transpose, collapse, and add unit dimensions.
struct Plan {
  Plan(ArrayRef<unsigned> loops, ArrayRef<Loops> groups);

  SmallVector<int64_t> order;
  SmallVector<ReassociationIndices> merged, spread;
  /// Whether each group has a loop of the tensor.
  SmallVector<bool> isPresent;
};
} // namespace

Plan::Plan(ArrayRef<unsigned> loops, ArrayRef<Loops> groups) {
  for (auto [index, group] : llvm::enumerate(groups)) {
    ReassociationIndices dims;
    for (unsigned loop : group) {
      size_t dim = llvm::find(loops, loop) - loops.begin(), end = dim + 1;
      if (dim == loops.size())
        continue;
      // Unit dimensions go with their neighbor, so as not to be transposed.
      while (end < loops.size() && loops[end] == LoopTensor::kNone)
        ++end;
      if (llvm::count(loops.take_front(dim), LoopTensor::kNone) ==
          ptrdiff_t(dim))
        dim = 0;
      for (; dim < end; ++dim) {
        dims.push_back(order.size());
        order.push_back(dim);
      }
    }
    isPresent.push_back(!dims.empty());
    if (spread.empty() || (!dims.empty() && !merged.empty()))
      spread.emplace_back();
    spread.back().push_back(index);
    if (!dims.empty())
      merged.push_back(dims);
  }
}

static Value collapse(ImplicitLocOpBuilder &b, Value tensor,
                      ArrayRef<ReassociationIndices> groups) {
  if (groups.size() == getShapeOf(tensor).size())
    return tensor;
  return b.createOrFold<tensor::CollapseShapeOp>(tensor, groups);
}

static Value expand(ImplicitLocOpBuilder &b, Value tensor,
                    ArrayRef<ReassociationIndices> groups,
                    ArrayRef<OpFoldResult> sizes) {
  if (groups.size() == sizes.size())
    return tensor;
  Type type = cast<ShapedType>(tensor.getType())
                  .clone(decomposeMixedValues(sizes).first);
  return b.createOrFold<tensor::ExpandShapeOp>(type, tensor, groups, sizes);
}

Value LoopTensor::arrange(ImplicitLocOpBuilder &b,
                          ArrayRef<Loops> groups) const {
  Plan plan(loops, groups);
  Value result = collapse(
      b, permuteDims(b, tensor, plan.order, /*isNamed=*/true), plan.merged);
  SmallVector<OpFoldResult> sizes;
  unsigned dim = 0;
  for (bool isPresent : plan.isPresent)
    sizes.push_back(isPresent
                        ? tensor::getMixedSize(b, b.getLoc(), result, dim++)
                        : b.getIndexAttr(1));
  return expand(b, result, plan.spread, sizes);
}

Value LoopTensor::restore(ImplicitLocOpBuilder &b, Value arranged,
                          ArrayRef<Loops> groups) const {
  Plan plan(loops, groups);
  auto sizes = applyPermutation(
      tensor::getMixedSizes(b, b.getLoc(),
                            createEmptyLike(b, tensor, b.getF32Type())),
      plan.order);
  Value result =
      expand(b, collapse(b, arranged, plan.spread), plan.merged, sizes);
  return permuteDims(b, result, invertPermutationVector(plan.order),
                     /*isNamed=*/true);
}
