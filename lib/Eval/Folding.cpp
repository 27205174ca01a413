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
  // Only these widths take as many bytes in an attribute as on the host.
  Type type = op->getResult(0).getType();
  unsigned width = getScalarWidth(getElementTypeOrSelf(type));
  if (width == 0 || width > 64 || (width > 8 && !llvm::isPowerOf2_32(width)))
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

/// Whether `op` computes a tensor that is larger than each one that it reads:
/// in the bits of its elements, or in the bytes that an attribute gives them.
static bool expands(Operation *op) {
  auto measure = [](Value value) {
    HostTensor tensor(value.getType());
    int64_t bits = tensor.size() * tensor.width;
    return std::pair(bits, tensor.width == 1 ? bits / 8
                                             : getTotalBytes(value.getType()));
  };
  std::pair<int64_t, int64_t> own = measure(op->getResult(0));
  return isa<linalg::GenericOp>(op) &&
         llvm::all_of(getValuesRead(op), [&](Value value) {
           auto [bits, bytes] = measure(value);
           return own.first > bits || own.second > bytes;
         });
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
    all.isExpanded |= known->second.isExpanded;
    all.hasResource |= known->second.hasResource;
  }
  if (!isAffordable(op, all.largestBytes))
    return false;
  all.isExpanded |= all.largestBytes && expands(op);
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
  if (tensor.width == 1)
    return cast<TypedAttr>(DenseElementsAttr::get(
        type, ArrayRef<bool>(SmallVector<bool>(bytes.begin(), bytes.end()))));
  // Tools disagree on how a resource holds elements narrower than a byte.
  if (!allowResource || getTotalBytes(type) <= kSmallBytes ||
      tensor.width < 8 || type.getElementType().isIndex())
    return cast<TypedAttr>(DenseElementsAttr::getFromRawBuffer(type, bytes));
  return cast<TypedAttr>(
      DenseResourceElementsAttr::get(type, "packed", copyToBlob(bytes)));
}

bool quant_ops::isExpandedConstant(Value value) {
  ConstantExpressions constants;
  return constants.addWithSources(value) && constants.isExpanded(value);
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
  return arith::ConstantOp::create(
      b, getConstantAttr(type, std::move(*result),
                         constants.comesFromResource(tensor)));
}
