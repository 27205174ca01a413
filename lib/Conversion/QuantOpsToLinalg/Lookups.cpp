//===- Lookups.cpp - Decoding only the elements that are read -------------===//

#include "Conversion/QuantOpsToLinalg/Lowering.h"
#include "Utils/Arithmetic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::quant_ops;

/// Builds the element at the given indices of the tensor that is looked up.
using ElementFn = function_ref<Value(ArrayRef<Index>)>;

static bool isLookup(OpOperand &use) {
  return isa<tensor::ExtractOp, tensor::ExtractSliceOp, tensor::GatherOp>(
             use.getOwner()) &&
         use.getOperandNumber() == 0;
}

static Value buildSlice(ImplicitLocOpBuilder &b, tensor::ExtractSliceOp op,
                        ElementFn element) {
  llvm::SmallBitVector dropped = op.getDroppedDims();
  SmallVector<Index> offsets =
      getIndices(b, op.getStaticOffsets(), op.getOffsets());
  SmallVector<Index> strides =
      getIndices(b, op.getStaticStrides(), op.getStrides());
  SmallVector<Index> sizes =
      getIndices(b, op.getType().getShape(), op.getSizes());
  return buildElementwise(b, sizes, [&](GenericBody &body) {
    SmallVector<Index> indices = offsets;
    unsigned loop = 0;
    for (auto [dim, index] : llvm::enumerate(indices))
      if (!dropped[dim])
        index = index + body.getIndex(loop++) * strides[dim];
    return element(indices);
  });
}

static Value buildGather(ImplicitLocOpBuilder &b, tensor::GatherOp op,
                         ArrayRef<Index> sourceSizes, ElementFn element) {
  ArrayRef<int64_t> gathered = op.getGatherDims();
  SmallVector<Index> sizes = getSizes(b, op.getIndices());
  sizes.pop_back();
  size_t outerRank = sizes.size();
  bool keepsUnitDims =
      getShapeOf(op.getResult()).size() == outerRank + sourceSizes.size();
  SmallVector<unsigned> loops;
  for (auto [dim, size] : llvm::enumerate(sourceSizes)) {
    loops.push_back(sizes.size());
    if (!llvm::is_contained(gathered, dim))
      sizes.push_back(size);
    else if (keepsUnitDims)
      sizes.push_back(1);
  }

  return buildElementwise(b, sizes, [&](GenericBody &body) {
    SmallVector<Index> position = body.getIndices(), indices;
    position.resize(outerRank);
    position.push_back(0);
    for (auto [dim, loop] : llvm::enumerate(loops)) {
      if (!llvm::is_contained(gathered, dim)) {
        indices.push_back(body.getIndex(loop));
        continue;
      }
      Value index = extractElement(b, op.getIndices(), position);
      if (!index.getType().isIndex())
        index = arith::IndexCastOp::create(b, b.getIndexType(), index);
      indices.emplace_back(b, index);
      position.back() = position.back() + 1;
    }
    return element(indices);
  });
}

/// Replaces the lookups in `table` with `element`.
static void replaceLookups(ImplicitLocOpBuilder &b, Value table,
                           ArrayRef<Index> sizes, ElementFn element) {
  for (OpOperand &use : llvm::make_early_inc_range(table.getUses())) {
    if (!isLookup(use))
      continue;
    Operation *lookup = use.getOwner();
    b.setInsertionPoint(lookup);
    b.setLoc(lookup->getLoc());
    Value result =
        TypeSwitch<Operation *, Value>(lookup)
            .Case([&](tensor::ExtractOp op) {
              return element(llvm::map_to_vector(
                  op.getIndices(), [&](Value i) { return Index(b, i); }));
            })
            .Case([&](tensor::ExtractSliceOp op) {
              return buildSlice(b, op, element);
            })
            .Case([&](tensor::GatherOp op) {
              return buildGather(b, op, sizes, element);
            });
    lookup->getResult(0).replaceAllUsesWith(
        castTensor(b, result, lookup->getResult(0).getType()));
    lookup->erase();
  }
}

static void inlineDequantize(DequantizeOp op) {
  QuantizedTensorType type = op.getInput().getType();
  auto *dialect = cast<QuantOpsDialect>(op->getDialect());
  // Another user needs the whole table, and then reading it is cheaper.
  auto needsNoOtherElement = [](OpOperand &use) {
    return isLookup(use) || isa<tensor::DimOp>(use.getOwner());
  };
  if (op->use_empty() || !llvm::all_of(op->getUses(), needsNoOtherElement) ||
      !type.getIndexMap() || dialect->getHandler(type.getGranularity()))
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Operand table(b, op.getInput());
  replaceLookups(b, op, getSizes(b, table.storage),
                 [&](ArrayRef<Index> indices) {
                   Value code = extractElement(b, table.storage, indices);
                   return narrowFromF32(b, table.decode(b, code, indices),
                                        op.getType().getElementType());
                 });
  op.getResult().replaceAllUsesWith(table.storage);
  op.erase();
}

static void inlineUnpack(UnpackOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  SmallVector<Index> sizes =
      getIndices(b, op.getType().getShape(), op.getDynamicSizes());
  replaceLookups(b, op, sizes, [&](ArrayRef<Index> indices) {
    return extractPacked(b, op.getInput(), linearize(indices, sizes),
                         op.getType().getElementType());
  });
}

void quant_ops::inlineLookups(Operation *root) {
  SmallVector<DequantizeOp> dequantizes;
  SmallVector<UnpackOp> unpacks;
  root->walk([&](DequantizeOp op) { dequantizes.push_back(op); });
  root->walk([&](UnpackOp op) { unpacks.push_back(op); });
  llvm::for_each(dequantizes, inlineDequantize);
  llvm::for_each(unpacks, inlineUnpack);
}
