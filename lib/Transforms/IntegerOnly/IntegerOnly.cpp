//===- IntegerOnly.cpp - Leave no float arithmetic ------------------------===//

#include "Dialect/Constants.h"
#include "Dialect/Shapes.h"
#include "Transforms/IntegerOnly/Converter.h"
#include "Transforms/Rewrites.h"
#include "Transforms/Support/Elements.h"
#include "Transforms/Support/Evaluate.h"
#include "Transforms/Support/Moves.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "quant-ops/Transforms/Passes.h"

#include <cmath>

namespace mlir::quant_ops {
#define GEN_PASS_DEF_INTEGERONLYPASS
#include "quant-ops/Transforms/Passes.h.inc"
} // namespace mlir::quant_ops

using namespace mlir;
using namespace mlir::quant_ops;

static LogicalResult report(Sweep &sweep, Operation *op) {
  return op->emitOpError("cannot be made integer: ") << sweep.getReason();
}

//===----------------------------------------------------------------------===//
// Preparation
//===----------------------------------------------------------------------===//

/// Moves the bias of `op` into an add of its own, which any bias fits.
static void splitBias(Sweep &sweep, ProductOpInterface op) {
  sweep.setInsertionPointAfter(op);
  ImplicitLocOpBuilder b = sweep.at(op.getLoc());
  Value result = op->getResult(0), bias = op.getBias();
  Type element = getElementTypeOrSelf(result);
  AffineMap all = Element::of(result).map;
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(result.getUses()));
  Value sum = createGeneric(
      b, {result, bias}, createEmptyLike(b, result, element),
      {all, all.getSubMap(op.getResultChannelAxis()), all},
      SmallVector(all.getNumDims(), utils::IteratorType::parallel),
      [&](ImplicitLocOpBuilder &inner, ValueRange v) -> Value {
        Value addend =
            convertScalarToDtype(inner, inner.getLoc(), v[1], element,
                                 /*isUnsignedCast=*/false);
        return arith::AddFOp::create(inner, v[0], addend);
      });
  for (OpOperand *use : uses)
    use->set(sum);
  sweep.modifyOpInPlace(op, [&] { op->eraseOperand(2); });
}

/// The values of a constant bias, be it float or quantized.
static std::optional<SmallVector<double>> getRealBias(Value bias) {
  Value source = getDequantizedSource(bias);
  if (!source)
    return evaluateFloats(bias);
  auto parameters = getConstantParameters(source);
  Operation *make = source.getDefiningOp();
  if (!parameters || !isa<MakePerTensorOp, MakePerChannelOp>(make))
    return std::nullopt;
  std::optional<ConstantData> codes = ConstantData::get(make->getOperand(0));
  if (!codes)
    return std::nullopt;
  bool isUnsigned = getQuantizedType(source).isUnsigned();
  return llvm::map_to_vector(llvm::seq(codes->size()), [&](int64_t i) {
    Parameter p = (*parameters)[i % parameters->size()];
    return double(codes->getInteger(i, isUnsigned) - p.zeroPoint) * p.scale;
  });
}

static LogicalResult useAccumulators(Sweep &sweep, ProductOpInterface op) {
  FailureOr<Accumulation> accumulation = Accumulation::analyze(sweep, op);
  if (failed(accumulation))
    return failure();
  if (!op.getBias())
    return accumulation->apply(sweep, {});
  if (auto bias = getRealBias(op.getBias());
      bias && bias->size() == accumulation->scales.size()) {
    for (auto [value, scale] : llvm::zip(*bias, accumulation->scales))
      value = std::isnan(value) ? INFINITY : std::nearbyint(value / scale);
    if (succeeded(accumulation->apply(sweep, *bias)))
      return success();
  }
  splitBias(sweep, op);
  return accumulation->apply(sweep, {});
}

/// Rewrites arith or math on tensors as the generic that the rest here reads.
static void generalize(Sweep &sweep, Operation *op) {
  ImplicitLocOpBuilder b = sweep.at(op->getLoc());
  Value shaped = op->getOperands().back();
  Type element = getElementTypeOrSelf(op->getResult(0));
  AffineMap all = Element::of(shaped).map;
  auto maps = llvm::map_to_vector(op->getOperandTypes(), [&](Type type) {
    return isa<TensorType>(type)
               ? all
               : AffineMap::get(all.getNumDims(), 0, b.getContext());
  });
  maps.push_back(all);
  auto body = [&](ImplicitLocOpBuilder &inner, ValueRange arguments) {
    Operation *scalar = inner.clone(*op);
    scalar->setOperands(arguments.drop_back());
    scalar->getResult(0).setType(element);
    return scalar->getResult(0);
  };
  sweep.replace(op, createGeneric(b, op->getOperands(),
                                  createEmptyLike(b, shaped, element), maps,
                                  SmallVector(all.getNumDims(),
                                              utils::IteratorType::parallel),
                                  body));
}

/// Quantizes float weights now, rather than on each run.
static void foldConstants(Operation *root) {
  SmallVector<Operation *> ops;
  root->walk([&](QuantizeOp op) {
    if (ConstantData::get(op.getInput()))
      ops.push_back(op);
  });
  RewritePatternSet patterns(root->getContext());
  QuantizeOp::getCanonicalizationPatterns(patterns, root->getContext());
  (void)applyOpPatternsGreedily(ops, std::move(patterns),
                                GreedyRewriteConfig().setStrictness(
                                    GreedyRewriteStrictness::ExistingOps));
}

/// The ops that some later op of quant_ops gets elements from.
static DenseSet<Operation *> findFeeders(Operation *root) {
  DenseSet<Operation *> feeders;
  SmallVector<Operation *> worklist;
  auto add = [&](Operation *op) {
    if (op && !isa<tensor::DimOp>(op) && feeders.insert(op).second)
      worklist.push_back(op);
  };
  root->walk([&](Operation *op) {
    if (isa<QuantizeOp, QuantizeDynamicOp, DequantizeOp, RequantizeOp,
            ProductOpInterface>(op))
      add(op);
  });
  while (!worklist.empty()) {
    Operation *op = worklist.pop_back_val();
    for (Value operand : op->getOperands()) {
      add(operand.getDefiningOp());
      if (auto argument = dyn_cast<BlockArgument>(operand)) {
        Block *block = argument.getOwner();
        for (Block *predecessor : block->getPredecessors())
          add(predecessor->getTerminator());
        if (!isa<FunctionOpInterface>(block->getParentOp()))
          add(block->getParentOp());
      }
    }
    for (Region &region : op->getRegions())
      for (Block &block : region)
        if (block.mightHaveTerminator())
          add(block.getTerminator());
  }
  return feeders;
}

//===----------------------------------------------------------------------===//
// Pass
//===----------------------------------------------------------------------===//

/// Whether `op` itself, or the body of a linalg op, reads a dequantized value.
static bool readsDequantized(Operation *op, const Origins &origins) {
  auto reads = [&](Operation *reader) {
    return llvm::any_of(reader->getOperands(), [&](Value operand) {
      return origins.isDequantized(operand);
    });
  };
  auto linalgOp = dyn_cast<linalg::LinalgOp>(op);
  return reads(op) ||
         (linalgOp &&
          llvm::any_of(llvm::make_pointer_range(*linalgOp.getBlock()), reads));
}

static LogicalResult convertProducts(Sweep &sweep) {
  Origins origins(sweep.getRoot());
  DenseSet<Operation *> products;
  sweep.forEach([&](Operation *op) {
    if (isa<ProductOpInterface>(op) && origins.isDequantized(op->getResult(0)))
      products.insert(op);
  });
  bool converted = true;
  sweep.forEach<ProductOpInterface>([&](ProductOpInterface op) {
    if (products.contains(op) && failed(useAccumulators(sweep, op)))
      converted = succeeded(report(sweep, op));
  });
  return success(converted);
}

/// The float ops on a path from a dequantize to another op of quant_ops.
static SmallVector<Operation *> findFloatOps(Sweep &sweep) {
  Origins origins(sweep.getRoot());
  DenseSet<Operation *> feeders = findFeeders(sweep.getRoot());
  SmallVector<Operation *> ops;
  sweep.forEach([&](Operation *op) {
    auto quantize = dyn_cast<QuantizeOp>(op);
    bool quantizesConstant =
        quantize &&
        evaluateFloats(Element::of(quantize.getInput()).skipCopies().value);
    if (quantizesConstant ||
        (feeders.contains(op) && readsDequantized(op, origins)))
      ops.push_back(op);
  });
  return ops;
}

static LogicalResult convertFloatOps(Sweep &sweep, Rounding rounding) {
  for (Operation *op : findFloatOps(sweep))
    if (op->hasTrait<OpTrait::Elementwise>() && op->getNumResults() == 1 &&
        isa<RankedTensorType>(op->getResult(0).getType())) {
      sweep.setInsertionPoint(op);
      generalize(sweep, op);
    }

  DenseSet<Operation *> between(llvm::from_range, findFloatOps(sweep));
  sweep.forEach([&](Operation *op) {
    if (between.contains(op))
      recomposeSoftmax(sweep, op);
  });

  Converter converter(sweep, rounding);
  // An op that only follows a failure is not reported again.
  DenseSet<Operation *> failures;
  for (Operation *op : findFloatOps(sweep)) {
    bool follows = llvm::any_of(op->getOperands(), [&](Value operand) {
      return isFloatTensor(operand) &&
             failures.contains(operand.getDefiningOp());
    });
    if (!follows && !failures.contains(op->getParentOp())) {
      if (succeeded(converter.convert(op)))
        continue;
      (void)report(sweep, op);
    }
    failures.insert(op);
    if (op->hasTrait<OpTrait::IsTerminator>())
      failures.insert(op->getParentOp());
  }
  if (failures.empty())
    converter.commit();
  return success(failures.empty());
}

static LogicalResult useFixedPoint(Sweep &sweep, Rounding rounding) {
  bool converted = true;
  sweep.forEach<RequantizeOp>([&](RequantizeOp op) {
    if (failed(checkParameters(sweep, op.getInput())) ||
        failed(checkParameters(sweep, op)))
      converted = succeeded(report(sweep, op));
    else if (!op.getRounding())
      sweep.modifyOpInPlace(op, [&] { op.setRounding(rounding); });
  });
  return success(converted);
}

namespace {
struct IntegerOnly : quant_ops::impl::IntegerOnlyPassBase<IntegerOnly> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    addRewriteDependencies(registry);
    registry.insert<math::MathDialect>();
  }

  void runOnOperation() override {
    Sweep sweep(getOperation());
    fuseQDQ(sweep, /*explain=*/false);
    shareParameters(sweep, /*explain=*/false);
    foldConstants(getOperation());
    fuseQDQ(sweep, /*explain=*/false);
    if (failed(convertProducts(sweep)) ||
        failed(convertFloatOps(sweep, rounding)) ||
        failed(useFixedPoint(sweep, rounding)))
      signalPassFailure();
  }
};
} // namespace
