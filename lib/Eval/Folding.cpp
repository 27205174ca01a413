//===- Folding.cpp - Computing weights at compile time --------------------===//

#include "Eval/Folding.h"

#include "Builder/Tensors.h"
#include "Dialect/Constants.h"
#include "Dialect/Shapes.h"
#include "Eval/ScalarOps.h"
#include "Numerics/Scalars.h"
#include "mlir/IR/AsmState.h"

using namespace mlir;
using namespace mlir::quant_ops;

/// A result this small is folded even if its sources are smaller still.
static constexpr int64_t kSmallBytes = int64_t(1) << 12;
/// A splat can describe more than memory holds, so the work of folding an op is
/// at most a constant plus a multiple of the bytes that it starts from.
static constexpr int64_t kMaxGrowth = 64;
static constexpr int64_t kLargeBytes = int64_t(1) << 24;
/// This bounds the work on what turns out not to be a constant.
static constexpr unsigned kMaxDepth = 24;

/// Whether to consider folding `op`. Ops that need their folders are left to
/// run, since those are slow and may round a math function differently.
static bool isFoldable(Operation *op) {
  if (!canInterpret(op))
    return false;
  // Only these widths have the same bytes in an attribute as on the host.
  Type type = op->getResult(0).getType();
  unsigned width = getScalarWidth(getElementTypeOrSelf(type));
  if (width > 64 || !llvm::isPowerOf2_32(width) || width == 1)
    return false;
  if (isa<linalg::GenericOp, linalg::TransposeOp>(op))
    return runsOnLanes(cast<linalg::LinalgOp>(op));
  if (auto fill = dyn_cast<linalg::FillOp>(op))
    return fill.value().getType() == getElementTypeOrSelf(type);
  if (isa<arith::ConstantOp>(op))
    return ConstantData::get(op->getResult(0)).has_value();
  return isa<tensor::CastOp, tensor::CollapseShapeOp, tensor::EmptyOp,
             tensor::ExpandShapeOp, tensor::ExtractSliceOp, tensor::PadOp>(op);
}

/// Whether the work of evaluating `op` is in proportion to the constants that
/// the program holds, of which it depends on `sourceBytes`.
static bool isAffordable(Operation *op, int64_t sourceBytes) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (isa<arith::ConstantOp, tensor::EmptyOp, linalg::FillOp>(op))
    return true;
  auto work = static_cast<double>(getTotalBytes(op->getResult(0).getType()));
  if (generic)
    work = std::max(work, llvm::product_of(generic.getStaticLoopRanges(), 1.0));
  return work <= static_cast<double>(kLargeBytes + kMaxGrowth * sourceBytes);
}

bool ConstantExpressions::add(Operation *op) {
  if (!isFoldable(op))
    return false;
  Value result = op->getResult(0);
  Sources all;
  if (std::optional<ConstantData> data = ConstantData::get(result))
    all.largestBytes = llvm::size(data->getBytes());
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    all.hasResource = isa<DenseResourceElementsAttr>(constant.getValue());
  for (Value value : getValuesRead(op)) {
    auto known = sources.find(value);
    if (known == sources.end())
      return false;
    all.largestBytes = std::max(all.largestBytes, known->second.largestBytes);
    all.hasResource |= known->second.hasResource;
  }
  if (!isAffordable(op, all.largestBytes))
    return false;
  sources[result] = all;
  return true;
}

bool ConstantExpressions::addWithSources(Value value, unsigned depth) {
  Operation *op = value.getDefiningOp();
  return contains(value) ||
         (op && depth <= kMaxDepth && isFoldable(op) &&
          llvm::all_of(getValuesRead(op),
                       [&](Value v) { return addWithSources(v, depth + 1); }) &&
          add(op));
}

bool ConstantExpressions::isCompact(Value value) const {
  return getTotalBytes(value.getType()) <=
         std::max(kSmallBytes, sources.lookup(value).largestBytes);
}

TypedAttr quant_ops::getConstantAttr(ShapedType type, HostTensor tensor,
                                     bool allowResource) {
  if (!tensor.storage)
    tensor = tensor.clone();
  ArrayRef<char> bytes(tensor.data, getTotalBytes(type));
  if (!allowResource || getTotalBytes(type) <= kSmallBytes ||
      type.getElementType().isIndex())
    return cast<TypedAttr>(DenseElementsAttr::getFromRawBuffer(type, bytes));
  return cast<TypedAttr>(
      DenseResourceElementsAttr::get(type, "packed", copyToBlob(bytes)));
}

Value quant_ops::foldTensor(ImplicitLocOpBuilder &b, Value tensor) {
  ConstantExpressions constants;
  if (!isTensor(tensor) || tensor.getDefiningOp<arith::ConstantOp>() ||
      !constants.addWithSources(tensor))
    return tensor;
  auto type = cast<ShapedType>(tensor.getType());
  std::optional<HostTensor> result = Interpreter({}).evaluate(tensor);
  if (!result)
    return tensor;
  if (result->isSplat())
    return arith::ConstantOp::create(
        b,
        DenseElementsAttr::get(
            type, Attribute(fromLane(type.getElementType(), result->splat))));
  // Tools disagree on how a resource holds elements narrower than a byte.
  bool isResource = constants.comesFromResource(tensor) && result->width >= 8;
  return arith::ConstantOp::create(
      b, getConstantAttr(type, std::move(*result), isResource));
}
