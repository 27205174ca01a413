//===- Lookups.cpp - Decoding only the elements that are read -------------===//

#include "Conversion/QuantOpsToLinalg/Lookups.h"

#include "Conversion/QuantOpsToLinalg/PartsPattern.h"
#include "Dialect/Constraints.h"
#include "Dialect/Shapes.h"
#include "Numerics/Scalars.h"
#include "Transforms/Sweep.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::quant_ops;

/// A `tensor.dim` counts as a lookup, since it needs no element at all.
static bool isLookup(OpOperand &use) {
  if (auto dim = dyn_cast<tensor::DimOp>(use.getOwner()))
    return uint64_t(dim.getConstantIndex().value_or(-1)) <
           getShapeOf(use.get()).size();
  return isa<tensor::ExtractOp, tensor::ExtractSliceOp, tensor::GatherOp>(
             use.getOwner()) &&
         use.getOperandNumber() == 0;
}

static Value buildSlice(ImplicitLocOpBuilder &b, tensor::ExtractSliceOp op,
                        ReadElementFn element) {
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
                         ArrayRef<Index> sourceSizes, ReadElementFn element) {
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

static void replaceLookup(RewriterBase &rewriter, ImplicitLocOpBuilder &b,
                          Operation *lookup, ArrayRef<Index> sizes,
                          ReadElementFn element) {
  OpBuilder::InsertionGuard guard(b);
  Location loc = b.getLoc();
  b.setInsertionPoint(lookup);
  b.setLoc(lookup->getLoc());
  Value result =
      TypeSwitch<Operation *, Value>(lookup)
          .Case([&](tensor::DimOp op) {
            return sizes[*op.getConstantIndex()].get(b);
          })
          .Case([&](tensor::ExtractOp op) {
            return element(llvm::map_to_vector(
                op.getIndices(), [&](Value i) { return Index(b, i); }));
          })
          .Case([&](tensor::ExtractSliceOp op) {
            return withHostAttributes(op, buildSlice(b, op, element));
          })
          .Case([&](tensor::GatherOp op) {
            return withHostAttributes(op, buildGather(b, op, sizes, element));
          });
  rewriter.replaceOp(lookup,
                     castTensor(b, result, lookup->getResult(0).getType()));
  b.setLoc(loc);
}

/// Whether `op` is a `dequantize` with only lookups after it. If another user
/// needs the whole table, it is cheaper for the lookups to read that too.
static bool isOnlyLookedUp(Operation *op) {
  auto dequantize = dyn_cast<DequantizeOp>(op);
  if (!dequantize || op->use_empty() || !llvm::all_of(op->getUses(), isLookup))
    return false;
  QuantizedTensorType type = dequantize.getInput().getType();
  // In a graph region, the driver may have been through the users already.
  return type.getIndexMap() &&
         !cast<QuantOpsDialect>(op->getDialect())
              ->getHandler(type.getGranularity()) &&
         !mayReachCycle(op);
}

static void replaceDequantized(RewriterBase &rewriter, ImplicitLocOpBuilder &b,
                               DequantizeOp op, const Operand &table,
                               ArrayRef<Index> sizes, ReadElementFn readCode) {
  for (Operation *lookup : llvm::to_vector(op->getUsers()))
    replaceLookup(rewriter, b, lookup, sizes, [&](ArrayRef<Index> indices) {
      return narrowFromF32(b, table.decode(b, readCode(indices), indices),
                           op.getType().getElementType());
    });
  rewriter.eraseOp(op);
}

LogicalResult
LookUpDequantized::matchAndRewrite(DequantizeOp op, OneToNOpAdaptor adaptor,
                                   ConversionPatternRewriter &rewriter) const {
  if (!isOnlyLookedUp(op))
    return rewriter.notifyMatchFailure(op, "its users are not all lookups");
  if (failed(checkOperands(op, adaptor.getOperands(), rewriter)))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Operand table(op.getInput(), adaptor.getInput());
  replaceDequantized(rewriter, b, op, table, getSizes(b, table.storage),
                     [&](ArrayRef<Index> indices) {
                       return extractElement(b, table.storage, indices);
                     });
  return success();
}

/// Replaces the lookups in what `make` is dequantized to. Returns whether that
/// has left it without users, and erases it if so.
static bool replaceMade(RewriterBase &rewriter, ImplicitLocOpBuilder &b,
                        ParameterizedOpInterface make, ArrayRef<Index> sizes,
                        ReadElementFn readCode) {
  auto tables = llvm::filter_to_vector(make->getUsers(), isOnlyLookedUp);
  // The op's own pattern is to report constants that are not valid.
  if (tables.empty() ||
      llvm::any_of(getOpenValueRules(make),
                   [](const ValueRule &rule) { return rule.violation; }))
    return false;
  bool areAllUsers = llvm::hasNItems(make->getUsers(), tables.size());
  {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPoint(make);
    Value zeroPoint = widenZeroPoint(b, make, make.getZeroPoint());
    Operand table(make->getResult(0),
                  {make.getInput(), make.getScale(), zeroPoint});
    for (Operation *op : tables)
      replaceDequantized(rewriter, b, cast<DequantizeOp>(op), table, sizes,
                         readCode);
  }
  if (areAllUsers)
    rewriter.eraseOp(make);
  return areAllUsers;
}

bool quant_ops::replacePackedLookups(RewriterBase &rewriter,
                                     ImplicitLocOpBuilder &b, UnpackOp op,
                                     ArrayRef<Index> sizes,
                                     ReadElementFn readCode) {
  bool areAllUsers = true, mayBeInCycle = mayReachCycle(op);
  for (OpOperand *use :
       llvm::to_vector(llvm::make_pointer_range(op->getUses()))) {
    Operation *user = use->getOwner();
    if (isLookup(*use) && !mayBeInCycle)
      replaceLookup(rewriter, b, user, sizes, readCode);
    else if (isa<ParameterizedOpInterface>(user) &&
             use->getOperandNumber() == 0 &&
             !llvm::is_contained(user->getOperands().drop_front(),
                                 op.getResult()))
      areAllUsers &= replaceMade(
          rewriter, b, cast<ParameterizedOpInterface>(user), sizes, readCode);
    else
      areAllUsers = false;
  }
  return areAllUsers;
}
