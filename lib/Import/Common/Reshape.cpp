//===- Reshape.cpp - Reshaping tensors of dynamic shape -------------------===//
//
// The types do not say which dynamic dimensions of two shapes belong together,
// but their formulas do. So a reshape is a `collapse_shape` of the dimensions
// that have to merge and an `expand_shape` of the result, which passes can see
// through, and never a `tensor.reshape`.
//
//===----------------------------------------------------------------------===//

#include "Import/Common/LayerBuilder.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::importer;

namespace {
/// Where one group of dimensions ends and the next starts, in the source and in
/// the result.
struct Cut {
  size_t from, to;
};
} // namespace

/// Finds as many groups with equal products as it can. A dimension of size 1
/// forms no group of its own, unless the other shape has one there too.
static SmallVector<Cut> findCuts(SizeSolver &solver, ArrayRef<Index> from,
                                 ArrayRef<Index> to) {
  SmallVector<Cut> cuts{{0, 0}};
  auto isCut = [&](Cut cut) {
    Cut last = cuts.back();
    // Since the totals agree, equal fronts mean equal backs and the reverse,
    // unless the tensor is empty.
    return solver.isEqual(
               getProduct(from.slice(last.from, cut.from - last.from)),
               getProduct(to.slice(last.to, cut.to - last.to))) ||
           solver.isEqual(getProduct(from.drop_front(cut.from)),
                          getProduct(to.drop_front(cut.to)));
  };
  for (size_t i = 1; i < from.size(); ++i) {
    for (size_t j = cuts.back().to + 1; j < to.size(); ++j) {
      if (isCut({i, j})) {
        cuts.push_back({i, j});
        break;
      }
    }
  }
  cuts.push_back({from.size(), to.size()});
  return cuts;
}

SmallVector<std::pair<Index, Index>>
LayerBuilder::matchDimensions(ArrayRef<Index> from, ArrayRef<Index> to) {
  SmallVector<std::pair<Index, Index>> products;
  SmallVector<Cut> cuts = findCuts(solver, from, to);
  for (auto [begin, end] : llvm::zip(cuts, llvm::drop_begin(cuts)))
    products.emplace_back(
        getProduct(from.slice(begin.from, end.from - begin.from)),
        getProduct(to.slice(begin.to, end.to - begin.to)));
  return products;
}

Tensor LayerBuilder::reshape(Tensor tensor, ArrayRef<Index> wanted) {
  tensor = refine(tensor);
  Sizes from = sizes(tensor), to = solver.simplify(wanted);
  RankedTensorType type = tensor.type().clone(getStaticShape(to));
  // Passes could not tell that the two reshapes cancel.
  if (auto earlier = tensor.getDefiningOp<tensor::CollapseShapeOp>();
      earlier && earlier.getSrcType() == type &&
      llvm::all_of_zip(sizes(earlier.getSrc()), to,
                       [&](Index x, Index y) { return solver.isEqual(x, y); }))
    return tensor.with(earlier.getSrc());
  if (tensor.isStatic() && type.hasStaticShape())
    return tensor.with(reshapeTensor(*this, tensor, to));
  if (getProduct(from).is(0) || getProduct(to).is(0))
    return tensor.with(createEmpty(*this, to, tensor.scalarType()));
  if (from.empty())
    return reshape(reshape(tensor, {1}), to);
  if (to.empty()) {
    RankedTensorType ones = type.clone(Shape(from.size(), 1));
    return reshape(tensor.with(castTensor(*this, tensor, ones)), to);
  }

  SmallVector<ReassociationIndices> merged, split;
  Shape between;
  SmallVector<Cut> cuts = findCuts(solver, from, to);
  for (auto [begin, end] : llvm::zip(cuts, llvm::drop_begin(cuts))) {
    merged.push_back(llvm::to_vector(llvm::seq<int64_t>(begin.from, end.from)));
    split.push_back(llvm::to_vector(llvm::seq<int64_t>(begin.to, end.to)));
    ArrayRef<int64_t> parts =
        type.getShape().slice(begin.to, end.to - begin.to);
    between.push_back(ShapedType::isStaticShape(parts) ? llvm::product_of(parts)
                                                       : ShapedType::kDynamic);
  }
  Value result = tensor;
  if (merged.size() != from.size())
    result = op<tensor::CollapseShapeOp>(result, merged);
  result = castTensor(*this, result, type.clone(between));
  if (split.size() != to.size())
    result = op<tensor::ExpandShapeOp>(type, result, split,
                                       getFoldResults(*this, to));
  return tensor.with(result);
}
