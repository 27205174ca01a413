//===- FuseQDQ.cpp - Fold dequantize and quantize into products -----------===//

#include "Dialect/Constants.h"
#include "Dialect/Shapes.h"
#include "Transforms/Rewrites.h"
#include "Transforms/Support/Elements.h"
#include "Transforms/Support/Evaluate.h"
#include "Transforms/Support/Moves.h"
#include "quant-ops/Transforms/Passes.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::quant_ops {
#define GEN_PASS_DEF_FUSEQDQPASS
#include "quant-ops/Transforms/Passes.h.inc"
} // namespace mlir::quant_ops

using namespace mlir;
using namespace mlir::quant_ops;

static constexpr StringLiteral kPassName = "fuse-qdq";

//===----------------------------------------------------------------------===//
// Operands
//===----------------------------------------------------------------------===//

/// Makes `operand` the result of a `dequantize`, if it is moved from one.
static LogicalResult sinkInto(Sweep &sweep, OpOperand &operand) {
  auto moves = traceMoves(operand.get());
  if (failed(moves))
    return sweep.refuse("it is not quantized");
  for (StorageOpInterface move : llvm::reverse(*moves))
    if (failed(sinkDequantize(sweep, move)))
      return sweep.refuse("it comes through " + move->getName().getStringRef() +
                          ", where " + sweep.getReason());
  if (getQuantizedType(getDequantizedSource(operand.get())).getStorageWidth() >
          16 &&
      operand.getOperandNumber() < 2)
    return sweep.refuse("it has more than 16 bits");
  if (!getElementTypeOrSelf(operand.get()).isF32())
    return sweep.refuse("it is rounded to less than f32 after dequantizing");
  return success();
}

/// Moves zero padding of the spatial dimensions into the attribute of `op`.
static void foldPadding(Sweep &sweep, ConvOp op) {
  auto pad = op.getLhs().getDefiningOp<tensor::PadOp>();
  Value value = pad ? pad.getConstantPaddingValue() : Value();
  if (!value || getSplatFloat(value) != 0.0 || pad->getNumOperands() != 1 ||
      failed(traceMoves(pad.getSource())))
    return;
  ConvGeometry geometry(op);
  llvm::SmallBitVector padded = pad.getPaddedDims();
  if (padded[0] || padded[geometry.getChannelDim()])
    return;
  auto padding = geometry.padBegin;
  padding.append(geometry.padEnd);
  for (auto [i, amount] : llvm::enumerate(padding)) {
    unsigned dim = geometry.getSpatialDim(i % geometry.spatialRank);
    int64_t more = i < geometry.spatialRank ? pad.getStaticLow()[dim]
                                            : pad.getStaticHigh()[dim];
    if (more < 0 || more > INT32_MAX - amount)
      return;
    amount += more;
  }
  sweep.modifyOpInPlace(op, [&] { op.setPadding(padding); });
  sweep.setOperand(op.getLhsMutable(), pad.getSource());
  foldPadding(sweep, op);
}

/// Reads a transposed weight where it is, which keeps a packed one packed.
static void foldTranspose(Sweep &sweep, MatmulOp op) {
  if (!isFloatTensor(op.getRhs()))
    return;
  Element source = Element::of(op.getRhs()).skipCopies();
  auto swap = llvm::to_vector(llvm::seq(source.map.getNumDims()));
  std::swap(swap.back(), swap.end()[-2]);
  if (source.map != AffineMap::getPermutationMap(swap, op.getContext()) ||
      failed(traceMoves(source.value)))
    return;
  sweep.modifyOpInPlace(op, [&] { op.setTransposeB(!op.getTransposeB()); });
  sweep.setOperand(op.getRhsMutable(), source.value);
}

static void foldOperands(Sweep &sweep, ProductOpInterface op, bool explain) {
  if (auto conv = dyn_cast<ConvOp>(*op))
    foldPadding(sweep, conv);
  if (auto matmul = dyn_cast<MatmulOp>(*op))
    foldTranspose(sweep, matmul);
  std::string reasons;
  for (OpOperand &operand : op->getOpOperands().take_front(2)) {
    if (getQuantizedType(operand.get()))
      continue;
    if (succeeded(sinkInto(sweep, operand)))
      sweep.setOperand(operand, getDequantizedSource(operand.get()));
    else
      reasons += llvm::formatv(
          "{0}the {1} is float: {2}", reasons.empty() ? "" : "; ",
          operand.getOperandNumber() ? "weight" : "input", sweep.getReason());
  }
  if (explain && !reasons.empty() && failed(sweep.refuse(reasons)))
    sweep.remarkLeftInFloat(op, kPassName);
}

static bool hasQuantizedOperand(ProductOpInterface op) {
  return getQuantizedType(op.getLhs()) || getQuantizedType(op.getRhs());
}

//===----------------------------------------------------------------------===//
// Bias
//===----------------------------------------------------------------------===//

/// Makes a bias of the vector that the one user of `op` adds to it.
static void foldBiasAdd(Sweep &sweep, ProductOpInterface op) {
  Value result = op->getResult(0);
  SmallVector<Operation *> users = getElementUsers(result);
  if (op.getBias() || users.size() != 1 || users[0]->getNumResults() != 1 ||
      users[0]->getResult(0).getType() != result.getType() ||
      !getElementTypeOrSelf(result).isF32())
    return;
  Element sum = Element::of(users[0]->getResult(0));
  if (!isa_and_present<arith::AddFOp>(sum.getOp()))
    return;
  unsigned axis = op.getResultChannelAxis();
  for (unsigned side : {0, 1}) {
    Element product = sum.getOperand(side);
    if (product.value != result || !product.isInOrder())
      continue;
    ImplicitLocOpBuilder b = sweep.at(users[0]->getLoc());
    Element addend = sum.getOperand(1 - side).skipCopies();
    if (!addend.isTensor() || addend.getVaryingAxes().size() > 1)
      return;
    addend.value = sweep.makeAvailable(addend.value, op);
    b.setInsertionPoint(op);
    Value bias = addend.value && addend.value != result
                     ? getVectorAlong(b, addend, axis)
                     : Value();
    if (!bias)
      return;
    sweep.modifyOpInPlace(op, [&] { op->insertOperands(2, bias); });
    return sweep.replace(users[0], result);
  }
}

/// The codes of a bias that is i32 at exactly the scales of the sums.
static FailureOr<SmallVector<double>>
getIntegerBias(Sweep &sweep, const Accumulation &accumulation) {
  ProductOpInterface op = accumulation.op;
  if (!op.getBias())
    return SmallVector<double>();
  if (failed(sinkInto(sweep, op->getOpOperand(2))))
    return failure();
  Value bias = getDequantizedSource(op.getBias());
  auto parameters = getConstantParameters(bias);
  auto make = bias.getDefiningOp<ParameterizedOpInterface>();
  if (!parameters || !isa<MakePerTensorOp, MakePerChannelOp>(make))
    return failure();
  auto codes = evaluateElements(make.getInput());
  if (!codes || codes->size() != accumulation.numChannels)
    return failure();
  SmallVector<double> values;
  for (auto [channel, code] : llvm::enumerate(*codes)) {
    Parameter parameter = (*parameters)[channel % parameters->size()];
    if (parameter.scale != accumulation.getScale(channel))
      return failure();
    APInt bits = cast<IntegerAttr>(code).getValue();
    int64_t value = getQuantizedType(bias).isUnsigned() ? bits.getZExtValue()
                                                        : bits.getSExtValue();
    values.push_back(value - parameter.zeroPoint);
  }
  return values;
}

static void useAccumulators(Sweep &sweep, ProductOpInterface op) {
  FailureOr<Accumulation> accumulation = Accumulation::analyze(sweep, op);
  if (failed(accumulation))
    return;
  FailureOr<SmallVector<double>> bias = getIntegerBias(sweep, *accumulation);
  if (succeeded(bias))
    (void)accumulation->apply(sweep, *bias);
}

//===----------------------------------------------------------------------===//
// Pass
//===----------------------------------------------------------------------===//

void quant_ops::fuseQDQ(Sweep &sweep, bool explain) {
  sweep.forEach<ProductOpInterface>([&](ProductOpInterface op) {
    if (isFloatTensor(op->getResult(0)))
      foldOperands(sweep, op, explain);
  });
  sweep.forEach<ProductOpInterface>([&](ProductOpInterface op) {
    if (!isFloatTensor(op->getResult(0)) || !hasQuantizedOperand(op))
      return;
    foldBiasAdd(sweep, op);
    useAccumulators(sweep, op);
  });
  Origins origins(sweep.getRoot());
  sweep.forEach<QuantizeOp>(
      [&](QuantizeOp op) { (void)foldClamp(sweep, op, origins); });
  sweep.forEach<QuantizeOp>([&](QuantizeOp op) {
    if (getDequantizedSource(op.getInput()) &&
        failed(foldToRequantize(sweep, op)) && explain)
      sweep.remarkLeftInFloat(op, kPassName);
  });
}

namespace {
struct FuseQDQ : quant_ops::impl::FuseQDQPassBase<FuseQDQ> {
  void getDependentDialects(DialectRegistry &registry) const override {
    addRewriteDependencies(registry);
  }

  void runOnOperation() override {
    Sweep sweep(getOperation());
    fuseQDQ(sweep, /*explain=*/true);
  }
};
} // namespace
