//===- FuseAttention.cpp - Two products and a softmax to one op -----------===//

#include "Builder/Generics.h"
#include "Builder/Tensors.h"
#include "CPU/Kernels/Attention/Attention.h"
#include "CPU/Passes.h"
#include "CPU/Transforms/Attention/ScoreFormula.h"
#include "CPU/Transforms/Attention/Widening.h"
#include "Transforms/CleanUp/CleanUp.h"
#include "Transforms/Report/Report.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_FUSEATTENTIONPASS
#include "CPU/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// The elements of the operands of `op` in the term at `depth` of the sum that
/// `result` selects.
static std::pair<Element, Element> getFactors(MatmulOp op, AffineMap result,
                                              AffineExpr depth) {
  SmallVector<AffineExpr> lhs(result.getResults()), rhs = lhs;
  lhs.back() = rhs.end()[-2] = depth;
  if (op.getTransposeB())
    std::swap(rhs.end()[-2], rhs.back());
  return {getElementAt(op.getLhs(), lhs, result.getNumDims()),
          getElementAt(op.getRhs(), rhs, result.getNumDims())};
}

/// The sizes of the result of `op`, which do not keep it alive.
static SmallVector<Index> getResultSizes(ImplicitLocOpBuilder &b, MatmulOp op) {
  ReifiedRankedShapedTypeDims sizes;
  std::ignore = reifyResultShapes(b, op, sizes);
  return getIndices(b, sizes[0]);
}

/// Multiplies the product in `body` by the `scale` that its factors have lost.
/// A division by a constant joins that, as it would take longer than the rest.
static void scaleProduct(Block &body, double scale) {
  Value product = body.getArgument(0);
  auto division = product.hasOneUse()
                      ? dyn_cast<arith::DivFOp>(*product.user_begin())
                      : nullptr;
  std::optional<double> divisor =
      division ? getSplatFloat(division.getRhs()) : std::nullopt;
  // The codes of rounded scores must stay as they are.
  if (divisor && std::isnormal(static_cast<float>(scale / *divisor)) &&
      body.getOps<math::RoundEvenOp>().empty()) {
    scale /= *divisor;
    IRRewriter(division).replaceOp(division, product);
  }
  if (scale == 1)
    return;
  auto b = ImplicitLocOpBuilder::atBlockBegin(product.getLoc(), &body);
  auto scaled = arith::MulFOp::create(b, product,
                                      createFloat(b, product.getType(), scale));
  product.replaceAllUsesExcept(scaled, scaled);
}

/// Like `findSource`, but it also moves a conversion to f32 before the copies.
static Element convertSource(ImplicitLocOpBuilder &b, Element element,
                             double *scale = nullptr) {
  element = findSource(element, scale);
  auto op = element.value.getDefiningOp<linalg::GenericOp>();
  if (!op || !isElementwise(op) || op.hasIndexSemantics() ||
      op.getNumDpsInputs() == 0 ||
      llvm::any_of(op.getInputs().drop_front(), isTensor) ||
      !isTensor(op.getInputs()[0]) ||
      getElementTypeOrSelf(op.getInputs()[0]).isF32())
    return element;
  OpOperand *input = op.getDpsInputOperand(0);
  Element source = findSource(
      {input->get(), getMapFromResult(op, input).compose(element.map)});
  if (source.value == input->get())
    return element;
  source.value = mapElements(b, source.value, [&](ValueRange x) {
    IRMapping mapping;
    mapping.map(op.getRegionInputArgs(), op.getInputs());
    mapping.map(op.getRegionInputArgs()[0], x[0]);
    for (Operation &inner : op.getBody()->without_terminator())
      b.clone(inner, mapping);
    return mapping.lookupOrDefault(op.getBody()->back().getOperand(0));
  });
  return source;
}

/// Matches a formula that reads nothing but one weight of a softmax.
static std::optional<ScoreFormula>
matchRounding(Element weights, const SetVector<Value> &scores) {
  std::optional<ScoreFormula> formula =
      ScoreFormula::match(weights, llvm::IsaPred<linalg::SoftmaxOp>, scores);
  if (!formula || !formula->extras.empty() ||
      !llvm::all_of(formula->body->getArguments().drop_front(),
                    std::mem_fn(&Value::use_empty)))
    return std::nullopt;
  return formula;
}

/// Makes `body` take a weight, and yield what `rounding` makes of it.
static void appendRounding(Block &body, Block &rounding) {
  Value weight = rounding.getArgument(0);
  IRMapping mapping;
  mapping.map(weight, body.addArgument(weight.getType(), weight.getLoc()));
  auto yield = cast<YieldOp>(body.back());
  OpBuilder b(yield);
  for (Operation &op : llvm::drop_end(rounding))
    b.clone(op, mapping);
  yield.getWeightMutable().assign(
      mapping.lookupOrDefault(rounding.back().getOperand(0)));
}

/// Fuses `product` if it is that of attention's query and keys. Returns the
/// product of the weights and the values then, and otherwise null.
static MatmulOp fuse(MatmulOp product, const Target &target, int64_t threads) {
  SetVector<Value> scores;
  MatmulOp op = followScores(product, scores);
  if (!isPlainMatmul(product) || !isPlainMatmul(op) ||
      !hasShortHeads(product, op))
    return {};
  ImplicitLocOpBuilder b(op.getLoc(), op);
  ArrayRef<int64_t> shape = getShapeOf(op->getResult(0));
  unsigned numLoops = shape.size() + 1;
  AffineMap loops = b.getMultiDimIdentityMap(numLoops).dropResult(numLoops - 2);
  auto [weights, values] =
      getFactors(op, loops, b.getAffineDimExpr(numLoops - 2));
  std::optional<ScoreFormula> rounding, formula;
  std::optional<Softmax> softmax = Softmax::match(weights);
  if (!softmax && (rounding = matchRounding(weights, scores)))
    softmax = Softmax::match(rounding->start);
  auto isProduct = [&](Operation *other) { return other == product; };
  if (!softmax ||
      !(formula = ScoreFormula::match(softmax->scores, isProduct, scores)))
    return {};

  auto [query, keys] =
      getFactors(product, formula->start.map, b.getAffineDimExpr(numLoops - 1));
  if (query.map.isFunctionOfDim(numLoops - 2) ||
      keys.map.isFunctionOfDim(numLoops - 3))
    return {};
  double scale = 1;
  query = convertSource(b, query, &scale);
  keys = convertSource(b, keys, &scale);
  values = convertSource(b, values);

  SmallVector<Value> extras;
  SmallVector<AffineMap> maps = {query.map, keys.map, values.map};
  for (Element extra : formula->extras) {
    extras.push_back(extra.value);
    maps.push_back(extra.map);
  }
  SmallVector<Index> sizes = getResultSizes(b, op);
  sizes.back() = shape.back();
  Value init = createEmpty(b, sizes, b.getF32Type());
  int64_t depth = getShapeOf(product.getRhs())[getRhsDim(product, true)];
  Index keyCount = getSize(b, op.getRhs(), getRhsDim(op, true));
  int64_t blockKeys = rounding ? AttentionLayout::getKeptKeys(keyCount)
                               : AttentionLayout::kBlockKeys;
  auto scratch = MemRefType::get(
      {threads, AttentionLayout(target, depth, shape.back(), blockKeys).size},
      b.getF32Type());
  auto attention = AttentionOp::create(
      b, init.getType(), query.value, keys.value, values.value, extras,
      keyCount.get(b), init, /*scratch=*/Value(), b.getAffineMapArrayAttr(maps),
      depth, blockKeys, softmax->zeroesNaN, bool(rounding), target.name,
      scratch);
  attention.getScore().push_back(formula->body.release());
  if (rounding)
    appendRounding(attention.getScore().front(), *rounding->body);
  scaleProduct(attention.getScore().front(), scale);
  op->getResult(0).replaceAllUsesWith(
      castTensor(b, attention.getResult(), op->getResult(0).getType()));
  return op;
}

namespace {
struct FuseAttention : cpu::impl::FuseAttentionPassBase<FuseAttention> {
  using Base::Base;

  void runOnOperation() override {
    const Target *chosen = Target::lookup(
        target, [&] { return emitError(getOperation().getLoc()); });
    if (!chosen)
      return signalPassFailure();
    // On a microcontroller, integer products are much faster than floats.
    if (chosen->hasCaches && failed(widenAttention(getOperation())))
      return signalPassFailure();
    bool hasFused = false;
    getOperation().walk([&](MatmulOp op) {
      MatmulOp second = fuse(op, *chosen, std::max<unsigned>(threads, 1));
      hasFused |= bool(second);
      if (second && report)
        for (MatmulOp product : {op, second})
          report->setKernel(product, "attention");
    });
    if (!hasFused)
      return;
    // Ops that ask for the sizes of the scores would keep them alive.
    cleanUpAround(getOperation(), llvm::IsaPred<tensor::DimOp>,
                  populateSizePatterns);
    eraseDeadOps(getOperation(), /*kept=*/{});
  }

  Report *report = nullptr;
};
} // namespace

std::unique_ptr<Pass>
cpu::createFuseAttentionPass(FuseAttentionPassOptions options, Report *report) {
  auto pass = std::make_unique<FuseAttention>(std::move(options));
  pass->report = report;
  return pass;
}
