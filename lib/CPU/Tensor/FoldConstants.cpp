//===- FoldConstants.cpp - Packing weights at compile time ----------------===//

#include "CPU/IR/Kernel.h"
#include "CPU/Passes.h"
#include "CPU/Tensor/Interpreter.h"
#include "CPU/Tensor/ScalarOps.h"
#include "Dialect/Constants.h"
#include "Support/Blobs.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/Threading.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_FOLDCONSTANTSPASS
#include "CPU/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// A result this small is folded even if its sources are smaller still.
static constexpr int64_t kSmallBytes = int64_t(1) << 12;
/// A splat can describe more than memory holds, so the work of folding an op is
/// at most a constant plus a multiple of the bytes that it starts from.
static constexpr int64_t kMaxGrowth = 64;
static constexpr int64_t kLargeBytes = int64_t(1) << 24;

/// The operands of `op`, and what its regions use from outside.
static SetVector<Value> getSources(Operation *op) {
  SetVector<Value> sources(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), sources);
  return sources;
}

static bool isSupported(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  Type element = tensor ? tensor.getElementType() : type;
  if (!element.isIntOrIndexOrFloat() || (tensor && !tensor.hasStaticShape()))
    return false;
  unsigned width = getScalarWidth(element);
  return width <= 64 && llvm::isPowerOf2_32(width) && (!tensor || width > 1);
}

static bool canEvaluate(Operation *op) {
  if (op->getNumResults() != 1 || !isSupported(op->getResult(0).getType()))
    return false;
  return TypeSwitch<Operation *, bool>(op)
      .Case([](arith::ConstantOp op) { return bool(ConstantData::get(op)); })
      .Case([](linalg::GenericOp op) { return canInterpret(op); })
      .Case([](linalg::FillOp op) {
        return op.value().getType() == getElementTypeOrSelf(op.getResult(0));
      })
      .Case([](tensor::PadOp op) {
        auto isAmount = [](int64_t n) { return n >= 0; };
        return op.getConstantPaddingValue() &&
               op.getRegion().front().without_terminator().empty() &&
               llvm::all_of(op.getStaticLow(), isAmount) &&
               llvm::all_of(op.getStaticHigh(), isAmount);
      })
      .Case([](tensor::ExtractSliceOp op) { return op->getNumOperands() == 1; })
      .Default(llvm::IsaPred<tensor::EmptyOp, tensor::ExpandShapeOp,
                             tensor::CollapseShapeOp, tensor::CastOp>);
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

static HostTensor pad(tensor::PadOp op, const HostTensor &source,
                      uint64_t fill) {
  int64_t bytes = getElementBytes(op.getType());
  fill &= llvm::maskTrailingOnes<uint64_t>(getScalarWidth(source.elementType));
  HostTensor result = HostTensor::getSplat(op.getType(), fill).copy();
  HostTensor dense = source.isSplat() ? source.copy() : source;
  SmallVector<int64_t> from = computeStrides(source.shape);
  SmallVector<int64_t> to = computeStrides(result.shape);
  int64_t count = llvm::product_of(source.shape);
  int64_t run = source.shape.empty() ? 1 : source.shape.back();
  for (int64_t i = 0; i < count; i += run) {
    int64_t offset = 0;
    for (auto [dim, low] : llvm::enumerate(op.getStaticLow()))
      offset += (i / from[dim] % source.shape[dim] + low) * to[dim];
    std::memcpy(result.storage.get() + offset * bytes, dense.data + i * bytes,
                run * bytes);
  }
  return result;
}

static HostTensor slice(tensor::ExtractSliceOp op, const HostTensor &source) {
  if (source.isSplat())
    return HostTensor::getSplat(op.getType(), source.splatBits);
  int64_t bytes = getElementBytes(op.getType());
  HostTensor result = HostTensor::allocate(op.getType());
  ArrayRef<int64_t> sizes = op.getStaticSizes(), steps = op.getStaticStrides();
  SmallVector<int64_t> from = computeStrides(source.shape);
  SmallVector<int64_t> to = computeStrides(sizes);
  int64_t run = sizes.empty() || steps.back() != 1 ? 1 : sizes.back();
  for (int64_t i = 0, count = llvm::product_of(sizes); i < count; i += run) {
    int64_t offset = 0;
    for (auto [dim, first] : llvm::enumerate(op.getStaticOffsets()))
      offset += (first + i / to[dim] % sizes[dim] * steps[dim]) * from[dim];
    std::memcpy(result.storage.get() + i * bytes, source.data + offset * bytes,
                run * bytes);
  }
  return result;
}

static std::optional<HostTensor>
evaluateOp(Operation *op, function_ref<HostTensor(Value)> lookup) {
  Type type = op->getResult(0).getType();
  HostTensor result = HostTensor::getSplat(type, 0);
  if (auto generic = dyn_cast<linalg::GenericOp>(op))
    return interpret(generic, lookup);
  if (auto part = dyn_cast<tensor::ExtractSliceOp>(op))
    return slice(part, lookup(part.getSource()));
  if (auto padding = dyn_cast<tensor::PadOp>(op))
    return pad(padding, lookup(padding.getSource()),
               lookup(padding.getConstantPaddingValue()).splatBits);
  if (std::optional<ConstantData> data =
          isa<arith::ConstantOp>(op) ? ConstantData::get(op->getResult(0))
                                     : std::nullopt) {
    result.data = data->isSplat() ? nullptr : data->getBytes().data();
    result.splatBits = data->isSplat() ? data->getBits(0) : 0;
  } else if (!isa<tensor::EmptyOp>(op)) {
    // A fill or a reshape: the same elements in another shape.
    HostTensor source = lookup(op->getOperand(0));
    source.shape = result.shape;
    return source;
  }
  return result;
}

/// Evaluates `root` from its constants, freeing each step after its last use.
static std::optional<HostTensor> evaluate(Value root) {
  DenseMap<Value, unsigned> remainingUses;
  SmallVector<Operation *> order;
  SmallVector<std::pair<Value, bool>> stack = {{root, false}};
  while (!stack.empty()) {
    auto [value, isReady] = stack.pop_back_val();
    if (isReady) {
      order.push_back(value.getDefiningOp());
    } else if (remainingUses[value]++ == 0) {
      stack.emplace_back(value, true);
      for (Value source : getSources(value.getDefiningOp()))
        stack.emplace_back(source, false);
    }
  }
  DenseMap<Value, HostTensor> values;
  for (Operation *op : order) {
    std::optional<HostTensor> result =
        evaluateOp(op, [&](Value value) { return values.at(value); });
    if (!result)
      return std::nullopt;
    values[op->getResult(0)] = *result;
    for (Value source : getSources(op))
      if (--remainingUses[source] == 0)
        values.erase(source);
  }
  return values.at(root);
}

static TypedAttr getAttribute(ShapedType type, HostTensor tensor) {
  if (!tensor.storage)
    tensor = tensor.copy();
  ArrayRef<char> bytes(tensor.data, getTotalBytes(type));
  if (getTotalBytes(type) <= kSmallBytes || type.getElementType().isIndex())
    return cast<TypedAttr>(DenseElementsAttr::getFromRawBuffer(type, bytes));
  return cast<TypedAttr>(
      DenseResourceElementsAttr::get(type, "packed", copyToBlob(bytes)));
}

namespace {
struct FoldConstants : cpu::impl::FoldConstantsPassBase<FoldConstants> {
  void runOnOperation() override;

private:
  void analyze(Operation *op);
  void request(Value value, bool isWeight);

  /// For each value that depends only on constants, the bytes of the largest.
  DenseMap<Value, int64_t> sourceBytes;
  DenseSet<Value> visited;
  SetVector<Value> toFold;
};
} // namespace

/// Decides whether to fold `value` for a user that runs, or else its sources.
void FoldConstants::request(Value value, bool isWeight) {
  Operation *op = value.getDefiningOp();
  if (!sourceBytes.contains(value) ||
      isa<arith::ConstantOp, tensor::EmptyOp, linalg::FillOp>(op))
    return;
  if (isWeight || getTotalBytes(value.getType()) <=
                      std::max(kSmallBytes, sourceBytes[value]))
    toFold.insert(value);
  else if (visited.insert(value).second)
    for (Value source : getSources(op))
      request(source, /*isWeight=*/false);
}

void FoldConstants::analyze(Operation *op) {
  if (canEvaluate(op)) {
    SetVector<Value> sources = getSources(op);
    if (llvm::all_of(sources,
                     [&](Value v) { return sourceBytes.contains(v); })) {
      Value result = op->getResult(0);
      bool holdsData = isa<arith::ConstantOp>(op) &&
                       !ConstantData::get(result).value().isSplat();
      int64_t bytes = holdsData ? getTotalBytes(result.getType()) : 0;
      for (Value source : sources)
        bytes = std::max(bytes, sourceBytes[source]);
      if (isAffordable(op, bytes)) {
        sourceBytes[result] = bytes;
        return;
      }
    }
  }
  auto kernel = dyn_cast<KernelOp>(op);
  auto destinations = dyn_cast<DestinationStyleOpInterface>(op);
  for (OpOperand &operand : op->getOpOperands()) {
    Value value = operand.get();
    if (!destinations || !destinations.isDpsInit(&operand))
      request(value,
              kernel && llvm::is_contained<Value>(
                            {kernel.getWeights(), kernel.getWeightScales(),
                             kernel.getWeightZeroPoints()},
                            value));
  }
}

void FoldConstants::runOnOperation() {
  getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
    analyze(op);
    return op->getNumResults() && sourceBytes.contains(op->getResult(0))
               ? WalkResult::skip()
               : WalkResult::advance();
  });

  SmallVector<std::optional<HostTensor>> results(toFold.size());
  parallelFor(&getContext(), 0, toFold.size(),
              [&](size_t i) { results[i] = evaluate(toFold[i]); });
  // Resources are numbered as they are made, so this part is not parallel.
  for (auto [value, result] : llvm::zip(toFold, results)) {
    if (!result)
      continue;
    OpBuilder b(value.getDefiningOp());
    TypedAttr constant =
        getAttribute(cast<ShapedType>(value.getType()), std::move(*result));
    Value(value).replaceAllUsesWith(
        arith::ConstantOp::create(b, value.getLoc(), constant));
  }
  sourceBytes.clear();
  visited.clear();
  toFold.clear();
}
