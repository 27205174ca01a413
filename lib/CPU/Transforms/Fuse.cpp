//===- Fuse.cpp - Fusing element-wise work --------------------------------===//

#include "Builder/Generics.h"
#include "CPU/IR/Kernel.h"
#include "CPU/Passes.h"
#include "CPU/Vectorization/Vectorize.h"
#include "Eval/ScalarOps.h"
#include "Transforms/CleanUp/CleanUp.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_FUSEPASS
#include "CPU/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;
using linalg::GenericOp;

/// Longer bodies would spill, and make fusion quadratic.
static constexpr size_t kMaxBodySize = 96;

static size_t getBodySize(Operation *op) {
  return op->getRegion(0).front().getOperations().size();
}

static unsigned getElementWidth(Value value) {
  Type element = getElementTypeOrSelf(value);
  return element.isIntOrIndexOrFloat() ? getScalarWidth(element) : 64;
}

/// Whether `op` may use a buffer, and so cannot run later than it does.
static bool usesBuffers(Operation *op) {
  auto effects = getEffectsRecursively(op);
  return !effects || llvm::any_of(*effects, [](const auto &effect) {
    return bool(effect.getValue());
  });
}

/// Whether `op` is a few steps that make more bytes than they read, such as a
/// dequantize or a broadcast. Each user is better off repeating it.
static bool isCheapExpansion(GenericOp op) {
  constexpr size_t kMaxSteps = 8;
  if (op.getNumResults() != 1 || !linalg::isElementwise(op) ||
      getBodySize(op) > kMaxSteps || usesBuffers(op))
    return false;
  unsigned bitsRead = 0;
  for (OpOperand *input : op.getDpsInputOperands())
    if (op.getMatchingIndexingMap(input).dropZeroResults().isPermutation())
      bitsRead += getElementWidth(input->get());
  return bitsRead < getElementWidth(op.getResult(0));
}

/// Whether fusing the producer of `use` computes none of its elements twice,
/// or costs nothing to repeat.
static bool isWorthFusing(OpOperand *use) {
  auto producer = use->get().getDefiningOp<GenericOp>();
  auto consumer = dyn_cast<GenericOp>(use->getOwner());
  if (!producer || !consumer)
    return true;
  if (!llvm::all_of(producer->getUsers(),
                    [&](Operation *user) { return user == consumer; }) ||
      producer->getBlock() != consumer->getBlock() ||
      getBodySize(producer) + getBodySize(consumer) > kMaxBodySize ||
      usesBuffers(producer))
    return false;
  AffineMap map = consumer.getMatchingIndexingMap(use);
  for (auto [loop, size] : llvm::enumerate(consumer.getStaticLoopRanges()))
    if (size != 1 && !map.isFunctionOfDim(loop))
      return getBodySize(producer) == 1;
  return map.isProjectedPermutation(/*allowZeroInResults=*/true) ||
         getBodySize(producer) == 1;
}

/// Whether `op` reads each `outs` that it writes only in part. Upstream's
/// fusion drops any other, and so loses the elements that were to be kept.
static bool readsKeptOutputs(Operation *op) {
  auto generic = cast<GenericOp>(op);
  return llvm::all_of(generic.getDpsInitsMutable(), [&](OpOperand &init) {
    return generic.payloadUsesValueFromOperand(&init) ||
           writesEveryElement(init);
  });
}

static LogicalResult fuseGenerics(Operation *root,
                                  const linalg::ControlFusionFn &control) {
  RewritePatternSet patterns(root->getContext());
  linalg::populateElementwiseOpsFusionPatterns(patterns, control);
  for (std::unique_ptr<RewritePattern> &pattern : patterns.getNativePatterns())
    restrictPattern(pattern, readsKeptOutputs);
  return applyPatternsGreedily(root, std::move(patterns),
                               GreedyRewriteConfig().setUseTopDownTraversal());
}

/// Gives each user of a cheap expansion its own copy.
static void duplicateExpansions(Operation *root) {
  root->walk([](GenericOp op) {
    if (!isCheapExpansion(op))
      return;
    for (OpOperand &use : llvm::make_early_inc_range(op->getUses()))
      if (!op->hasOneUse() && isa<GenericOp>(use.getOwner()))
        use.set(OpBuilder(use.getOwner()).clone(*op)->getResult(0));
  });
}

static bool canBeEpilogue(GenericOp op) {
  return op.getNumResults() == 1 && !op.hasIndexSemantics() &&
         linalg::isElementwise(op) &&
         !op.payloadUsesValueFromOperand(op.getDpsInitOperand(0)) &&
         BodyVectorizer::canVectorize(*op.getBody()) && !usesBuffers(op);
}

/// Returns the only user of the kernel's result, if it can join the epilogue.
static GenericOp findEpilogueUser(KernelOp kernel) {
  Value result = kernel.getResult();
  auto user = result.use_empty() ? GenericOp()
                                 : dyn_cast<GenericOp>(*result.user_begin());
  if (!user || user->getBlock() != kernel->getBlock() || !canBeEpilogue(user) ||
      getBodySize(kernel) + getBodySize(user) > kMaxBodySize)
    return {};
  AffineMap resultMap = user.getIndexingMapsArray().back();
  for (OpOperand &use : result.getUses())
    if (use.getOwner() != user || user.isDpsInit(&use) ||
        user.getMatchingIndexingMap(&use) != resultMap)
      return {};
  ArrayRef<int64_t> shape = cast<ShapedType>(result.getType()).getShape();
  return shape == user.getShape(user.getDpsInitOperand(0)) ? user : GenericOp();
}

/// Appends the body of `user` to the epilogue, and puts the kernel in its
/// place.
static void absorb(KernelOp kernel, GenericOp user) {
  Block &epilogue = kernel.getEpilogue().front();
  Operation *yield = epilogue.getTerminator();
  AffineMap toLoops = inversePermutation(user.getIndexingMapsArray().back());
  auto maps = llvm::to_vector(kernel.getExtraMaps().getValue());
  IRMapping mapping;
  for (OpOperand *input : user.getDpsInputOperands()) {
    Value argument = user.getMatchingBlockArgument(input);
    if (input->get() == kernel.getResult()) {
      mapping.map(argument, yield->getOperand(0));
      continue;
    }
    kernel.getExtrasMutable().append(input->get());
    maps.push_back(AffineMapAttr::get(
        user.getMatchingIndexingMap(input).compose(toLoops)));
    mapping.map(argument,
                epilogue.addArgument(argument.getType(), argument.getLoc()));
  }
  OpBuilder b(yield);
  for (Operation &op : user.getBody()->without_terminator())
    b.clone(op, mapping);
  yield->setOperand(0, mapping.lookupOrDefault(
                           user.getBody()->getTerminator()->getOperand(0)));
  kernel.setExtraMapsAttr(b.getArrayAttr(maps));

  // The destination is new, as the user's may be one of the kernel's inputs.
  ImplicitLocOpBuilder before(kernel.getLoc(), user);
  Value init = createEmpty(before, getSizes(before, kernel.getInit()),
                           yield->getOperand(0).getType());
  kernel->moveBefore(user);
  kernel.getInitMutable().assign(init);
  kernel.getResult().setType(cast<RankedTensorType>(init.getType()));
  user.getResult(0).replaceAllUsesWith(kernel.getResult());
  user.erase();
}

/// Whether `value` is the result of a kernel, or will be once it has absorbed
/// its users.
static bool comesFromKernel(Value value, unsigned depth = 4) {
  auto op = value.getDefiningOp<GenericOp>();
  if (op && depth && canBeEpilogue(op))
    return llvm::any_of(op.getInputs(), [&](Value input) {
      return input.hasOneUse() && comesFromKernel(input, depth - 1);
    });
  return value.getDefiningOp<KernelOp>();
}

/// Returns the insertions that make `value` from the results of kernels alone,
/// as for the phases of a transposed convolution. The first comes last.
static SmallVector<tensor::InsertSliceOp> getKernelInsertions(Value value) {
  SmallVector<tensor::InsertSliceOp> insertions;
  while (auto op = value.getDefiningOp<tensor::InsertSliceOp>()) {
    if (!op->hasOneUse() || !comesFromKernel(op.getSource()) ||
        op.getSourceType().getRank() != op.getType().getRank())
      return {};
    insertions.push_back(op);
    value = op.getDest();
  }
  if (!value.getDefiningOp<tensor::EmptyOp>())
    insertions.clear();
  return insertions;
}

/// Builds `user` for the part of its input `use` that `insertion` writes. Its
/// other inputs must be the same for all parts.
static Value applyToPart(ImplicitLocOpBuilder &b, GenericOp user,
                         OpOperand *use, tensor::InsertSliceOp insertion) {
  SmallVector<Value> inputs = user.getInputs();
  inputs[use->getOperandNumber()] = insertion.getSource();
  Value init = createEmptyLike(b, insertion.getSource(),
                               getElementTypeOrSelf(user.getResult(0)));
  inputs.push_back(init);
  return clone(b, user, init.getType(), inputs)->getResult(0);
}

/// Moves `user` before the insertions that make an input, so that a copy of it
/// can join each kernel.
static void distributeOverInsertions(GenericOp user) {
  if (!canBeEpilogue(user))
    return;
  AffineMap loops = user.getIndexingMapsArray().back();
  for (OpOperand *use : user.getDpsInputOperands()) {
    SmallVector<tensor::InsertSliceOp> insertions =
        getKernelInsertions(use->get());
    auto isWhole = [&](unsigned dim) {
      return llvm::all_of(insertions, [&](tensor::InsertSliceOp op) {
        return !op.getType().isDynamicDim(dim) &&
               op.getSourceType().getDimSize(dim) ==
                   op.getType().getDimSize(dim);
      });
    };
    auto isShared = [&](OpOperand *other) {
      return other == use ||
             llvm::all_of(llvm::seq(loops.getNumResults()), [&](unsigned dim) {
               return isWhole(dim) ||
                      !user.getMatchingIndexingMap(other).isFunctionOfDim(
                          loops.getDimPosition(dim));
             });
    };
    if (insertions.empty() || user.getMatchingIndexingMap(use) != loops ||
        !llvm::all_of(user.getDpsInputOperands(), isShared))
      continue;
    ImplicitLocOpBuilder b(user.getLoc(), user);
    Value result = createEmptyLike(b, insertions.back().getDest(),
                                   getElementTypeOrSelf(user.getResult(0)));
    for (tensor::InsertSliceOp op : llvm::reverse(insertions))
      result = tensor::InsertSliceOp::create(
          b, applyToPart(b, user, use, op), result, op.getMixedOffsets(),
          op.getMixedSizes(), op.getMixedStrides());
    IRRewriter rewriter(user);
    rewriter.replaceOp(user, castTensor(b, result, user.getType(0)));
    for (tensor::InsertSliceOp op : insertions)
      rewriter.eraseOp(op);
    return;
  }
}

/// Starts from the last kernel, so that the sum of two branches joins the later
/// one.
static void extendEpilogues(Operation *root) {
  root->walk(distributeOverInsertions);
  SmallVector<KernelOp> kernels;
  root->walk([&](KernelOp kernel) { kernels.push_back(kernel); });
  for (KernelOp kernel : llvm::reverse(kernels))
    while (GenericOp user = findEpilogueUser(kernel))
      absorb(kernel, user);
}

namespace {
struct Fuse : cpu::impl::FusePassBase<Fuse> {
  void runOnOperation() override {
    Operation *root = getOperation();
    duplicateExpansions(root);
    (void)fuseGenerics(root, [](OpOperand *use) {
      auto producer = use->get().getDefiningOp<GenericOp>();
      return (!producer || isCheapExpansion(producer)) && isWorthFusing(use);
    });

    extendEpilogues(root);
    (void)fuseGenerics(root, isWorthFusing);
    // The users of a result, as in `x * sigmoid(x)`, may now be one op.
    extendEpilogues(root);
  }
};
} // namespace
