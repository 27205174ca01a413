//===- FuseAttention.cpp - Two products and a softmax to one op -----------===//

#include "Builder/Tensors.h"
#include "CPU/Kernels/Attention/Attention.h"
#include "CPU/Passes.h"
#include "CPU/Transforms/Attention/ScoreFormula.h"
#include "Transforms/CleanUp/CleanUp.h"
#include "Transforms/Report/Report.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_FUSEATTENTIONPASS
#include "CPU/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// With more channels in a head, a tile would not stay in the first-level
/// cache.
static constexpr int64_t kMaxChannels = 512;

/// The dimension of the second operand of `op` that it sums over, or the other.
static unsigned getRhsDim(MatmulOp op, bool isSummed) {
  return getShapeOf(op.getRhs()).size() -
         (op.getTransposeB() == isSummed ? 1 : 2);
}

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
static void scaleProduct(Block &body, double scale) {
  if (scale == 1)
    return;
  Value product = body.getArgument(0);
  auto b = ImplicitLocOpBuilder::atBlockBegin(product.getLoc(), &body);
  auto scaled = arith::MulFOp::create(b, product,
                                      createFloat(b, product.getType(), scale));
  product.replaceAllUsesExcept(scaled, scaled);
}

/// Replaces `op` if it is the product of attention's weights and values.
/// Returns the product of the query and the keys then, and otherwise null.
static MatmulOp fuse(MatmulOp op, const Target &target, int64_t threads) {
  if (!isPlainMatmul(op))
    return {};
  ImplicitLocOpBuilder b(op.getLoc(), op);
  ArrayRef<int64_t> shape = getShapeOf(op->getResult(0));
  unsigned numLoops = shape.size() + 1;
  AffineMap loops = b.getMultiDimIdentityMap(numLoops).dropResult(numLoops - 2);
  auto [weights, values] =
      getFactors(op, loops, b.getAffineDimExpr(numLoops - 2));
  std::optional<Softmax> softmax = Softmax::match(weights);
  std::optional<ScoreFormula> formula =
      softmax ? ScoreFormula::match(softmax->scores, op) : std::nullopt;
  if (!formula)
    return {};

  MatmulOp product = formula->product;
  auto [query, keys] = getFactors(product, formula->productMap,
                                  b.getAffineDimExpr(numLoops - 1));
  int64_t depth = getShapeOf(keys.value)[getRhsDim(product, true)];
  if (std::min(depth, shape.back()) < 1 ||
      std::max(depth, shape.back()) > kMaxChannels ||
      query.map.isFunctionOfDim(numLoops - 2) ||
      keys.map.isFunctionOfDim(numLoops - 3))
    return {};
  double scale = 1;
  query = findSource(query, &scale);
  keys = findSource(keys, &scale);
  values = findSource(values);
  scaleProduct(*formula->body, scale);

  SmallVector<Value> extras;
  SmallVector<AffineMap> maps = {query.map, keys.map, values.map};
  for (Element extra : formula->extras) {
    extras.push_back(extra.value);
    maps.push_back(extra.map);
  }
  SmallVector<Index> sizes = getResultSizes(b, op);
  sizes.back() = shape.back();
  Value init = createEmpty(b, sizes, b.getF32Type());
  Value keyCount = getSize(b, op.getRhs(), getRhsDim(op, true)).get(b);
  auto scratch = MemRefType::get(
      {threads, AttentionLayout(target, depth, shape.back()).size},
      b.getF32Type());
  auto attention = AttentionOp::create(
      b, init.getType(), query.value, keys.value, values.value, extras,
      keyCount, init, /*scratch=*/Value(), b.getAffineMapArrayAttr(maps), depth,
      softmax->zeroesNaN, target.name, scratch);
  attention.getScore().push_back(formula->body.release());
  op->getResult(0).replaceAllUsesWith(
      castTensor(b, attention.getResult(), op->getResult(0).getType()));
  return product;
}

namespace {
struct FuseAttention : cpu::impl::FuseAttentionPassBase<FuseAttention> {
  using Base::Base;

  void runOnOperation() override {
    const Target *chosen = Target::lookup(
        target, [&] { return emitError(getOperation().getLoc()); });
    if (!chosen)
      return signalPassFailure();
    bool hasFused = false;
    getOperation().walk([&](MatmulOp op) {
      MatmulOp first = fuse(op, *chosen, std::max<unsigned>(threads, 1));
      hasFused |= bool(first);
      if (first && report)
        for (MatmulOp product : {first, op})
          report->setKernel(product, "attention");
    });
    if (!hasFused)
      return;
    // Ops that ask for the sizes of the scores would keep them alive.
    cleanUpAround(getOperation(), llvm::IsaPred<tensor::DimOp>,
                  memref::populateResolveRankedShapedTypeResultDimsPatterns);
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
