//===- RuntimeChecks.cpp - Asserting what the verifier cannot see ---------===//

#include "Builder/Generics.h"
#include "Runtime/Entry.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "mlir/Interfaces/RuntimeVerifiableOpInterface.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;
using arith::CmpIPredicate;

static bool needsCheck(Operation *op, bool isImported) {
  if (op->getName().getDialectNamespace() == "quant_ops")
    return true;
  if (isImported || op->getParentOfType<linalg::LinalgOp>() ||
      isa<tensor::GenerateOp, tensor::PadOp>(op->getParentOp()))
    return false;
  if (isa<tensor::PadOp, tensor::ReshapeOp>(op))
    return true;
  // The verifier has checked everything else.
  return llvm::any_of(op->getOperandTypes(), [](Type type) {
    auto shaped = dyn_cast<ShapedType>(type);
    return type.isIndex() || (shaped && !shaped.hasStaticShape());
  });
}

static std::string describeFailure(Operation *op, StringRef rule) {
  // Most buffers stand for a tensor, whose op is no longer known.
  if (isa<memref::AllocOp>(op))
    return llvm::formatv("{0}: the result {1}", describeLocation(op->getLoc()),
                         rule);
  return llvm::formatv("{0}: '{1}' {2}", describeLocation(op->getLoc()),
                       op->getName(), rule);
}

namespace {
/// Builds the assertions on sizes that upstream's run-time verification lacks.
class SizeChecker {
public:
  explicit SizeChecker(Operation *op) : b(op->getLoc(), op), op(op) {}

  void run();
  void checkLoops(linalg::LinalgOp structured);
  /// Asserts that the product of `sizes` fits an index, and returns it.
  Value multiply(ArrayRef<Index> sizes, const Twine &rule);

  ImplicitLocOpBuilder b;

private:
  void require(Value holds, const Twine &rule) {
    if (!matchPattern(holds, m_One()))
      cf::AssertOp::create(b, holds, describeFailure(op, rule.str()));
  }
  Value compare(CmpIPredicate predicate, Index lhs, Index rhs) {
    Value left = lhs.get(b);
    return b.createOrFold<arith::CmpIOp>(predicate, left, rhs.get(b));
  }
  void requireNotNegative(ArrayRef<OpFoldResult> values, StringRef what);
  void requireOneShape(std::optional<uint64_t> exceptDim = std::nullopt);
  void requireCount(ArrayRef<Index> sizes, Index count, const Twine &rule);
  void checkSlice(OffsetSizeAndStrideOpInterface slice);
  template <typename InsertOp>
  void checkInsertion(InsertOp insertion);
  void checkPadding(tensor::PadOp pad);
  void checkExpansion(tensor::ExpandShapeOp expansion);
  void checkReshape(tensor::ReshapeOp reshape);

  Operation *op;
};
} // namespace

Value SizeChecker::multiply(ArrayRef<Index> sizes, const Twine &rule) {
  Value product = Index(1).get(b);
  Value fits = arith::ConstantOp::create(b, b.getBoolAttr(true));
  for (Index size : sizes) {
    auto wide = arith::MulUIExtendedOp::create(b, product, size.get(b));
    product = wide.getLow();
    for (Value part : {compare(CmpIPredicate::eq, {b, wide.getHigh()}, 0),
                       compare(CmpIPredicate::sge, {b, product}, 0)})
      fits = b.createOrFold<arith::AndIOp>(part, fits);
  }
  require(fits, rule);
  return product;
}

void SizeChecker::requireNotNegative(ArrayRef<OpFoldResult> values,
                                     StringRef what) {
  for (Index value : getIndices(b, values))
    require(compare(CmpIPredicate::sge, value, 0),
            "needs " + what + " that are not negative");
}

void SizeChecker::requireOneShape(std::optional<uint64_t> exceptDim) {
  auto tensors = llvm::filter_to_vector(op->getOperands(), [](Value operand) {
    return isa<RankedTensorType>(operand.getType());
  });
  if (tensors.size() < 2)
    return;
  SmallVector<Index> sizes = getSizes(b, tensors.front());
  for (Value other : llvm::drop_begin(tensors))
    for (auto [dim, size] : llvm::enumerate(sizes))
      if (dim != exceptDim)
        require(compare(CmpIPredicate::eq, size, getSize(b, other, dim)),
                "needs operands of one size in dimension " + Twine(dim));
}

void SizeChecker::requireCount(ArrayRef<Index> sizes, Index count,
                               const Twine &rule) {
  require(compare(CmpIPredicate::eq, {b, multiply(sizes, rule)}, count), rule);
}

/// Upstream compares the first and the last element with the bounds, which says
/// nothing of those between if the last one has wrapped around.
void SizeChecker::checkSlice(OffsetSizeAndStrideOpInterface slice) {
  requireNotNegative(slice.getMixedSizes(), "sizes");
  for (auto [size, stride] : llvm::zip(getIndices(b, slice.getMixedSizes()),
                                       getIndices(b, slice.getMixedStrides())))
    if (!stride.is(1))
      multiply({(size - 1).max(0), stride.max(Index(0) - stride)},
               "needs a slice whose length fits an index");
}

template <typename InsertOp>
void SizeChecker::checkInsertion(InsertOp insertion) {
  if (isa<tensor::ParallelInsertSliceOp>(op))
    b.setInsertionPoint(op->getParentOp());
  checkSlice(insertion);
  llvm::SmallBitVector dropped = insertion.getDroppedDims();
  unsigned next = 0;
  for (auto [dim, offset, size, stride] :
       llvm::enumerate(getIndices(b, insertion.getMixedOffsets()),
                       getIndices(b, insertion.getMixedSizes()),
                       getIndices(b, insertion.getMixedStrides()))) {
    if (!dropped[dim])
      require(compare(CmpIPredicate::eq, size,
                      getSize(b, insertion.getSource(), next++)),
              "needs a source of the slice's size in dimension " + Twine(dim));
    Index bound = getSize(b, insertion.getDest(), dim);
    Value isEmpty = compare(CmpIPredicate::eq, size, 0);
    // As unsigned, a position that is negative or has wrapped is too large.
    for (Index position : {offset, offset + (size - 1) * stride})
      require(b.createOrFold<arith::OrIOp>(
                  compare(CmpIPredicate::ult, position, bound), isEmpty),
              "needs a slice that is within its destination in dimension " +
                  Twine(dim));
  }
}

void SizeChecker::checkPadding(tensor::PadOp pad) {
  SmallVector<Index> low = getIndices(b, pad.getMixedLowPad());
  SmallVector<Index> high = getIndices(b, pad.getMixedHighPad());
  for (auto [dim, declared] : llvm::enumerate(pad.getType().getShape())) {
    // A sum of two that are not negative is negative just if it overflows.
    Index added = low[dim] + high[dim];
    Index size = getSize(b, pad.getSource(), dim) + added;
    require(compare(CmpIPredicate::sge,
                    low[dim].min(high[dim]).min(added).min(size), 0),
            "needs amounts that are not negative, and a size that fits an "
            "index, in dimension " +
                Twine(dim));
    if (ShapedType::isStatic(declared))
      require(compare(CmpIPredicate::eq, size, declared),
              "needs amounts that give dimension " + Twine(dim) + " the size " +
                  Twine(declared));
  }
}

void SizeChecker::checkExpansion(tensor::ExpandShapeOp expansion) {
  requireNotNegative(expansion.getMixedOutputShape(), "sizes");
  SmallVector<Index> sizes = getIndices(b, expansion.getMixedOutputShape());
  for (auto [dim, group] : llvm::enumerate(expansion.getReassociationIndices()))
    requireCount(ArrayRef(sizes).slice(group.front(), group.size()),
                 getSize(b, expansion.getSrc(), dim),
                 "needs sizes whose product is that of dimension " +
                     Twine(dim));
}

void SizeChecker::checkReshape(tensor::ReshapeOp reshape) {
  auto type = dyn_cast<RankedTensorType>(reshape.getType());
  if (!type || !reshape.getSource().getType().hasRank())
    return;
  SmallVector<OpFoldResult> sizes;
  for (auto [dim, size] : llvm::enumerate(type.getShape())) {
    if (ShapedType::isStatic(size))
      sizes.push_back(b.getIndexAttr(size));
    else
      sizes.push_back(getValueOrCreateCastToIndexLike(
          b, b.getLoc(), b.getIndexType(),
          extractElement(b, reshape.getShape(), Index(dim))));
  }
  requireNotNegative(sizes, "sizes");
  requireCount(getIndices(b, sizes),
               getProduct(getSizes(b, reshape.getSource())),
               "needs a shape with as many elements as its source");
}

/// Does what upstream's check does for maps that only pick loops, but without
/// the branch that keeps it from folding where sizes are one value.
void SizeChecker::checkLoops(linalg::LinalgOp structured) {
  SmallVector<Index> loops = getIndices(
      b, llvm::map_to_vector(structured.createLoopRanges(b, b.getLoc()),
                             std::mem_fn(&Range::size)));
  Index least = 1;
  for (Index size : loops)
    least = least.min(size);
  Value isEmpty = compare(CmpIPredicate::eq, least, 0);
  for (OpOperand &operand : op->getOpOperands()) {
    AffineMap map = structured.getMatchingIndexingMap(&operand);
    for (unsigned dim : llvm::seq(map.getNumResults())) {
      Value fits = compare(CmpIPredicate::eq, getSize(b, operand.get(), dim),
                           loops[map.getDimPosition(dim)]);
      require(b.createOrFold<arith::OrIOp>(isEmpty, fits),
              "dimension #" + Twine(dim) + " of input/output operand #" +
                  Twine(operand.getOperandNumber()) +
                  " is incompatible with inferred dimension size");
    }
  }
}

void SizeChecker::run() {
  TypeSwitch<Operation *>(op)
      .Case<bufferization::AllocTensorOp, memref::AllocOp, memref::AllocaOp,
            tensor::EmptyOp, tensor::SplatOp>([&](auto created) {
        requireNotNegative(getAsOpFoldResult(created.getDynamicSizes()),
                           "sizes");
      })
      .Case([&](tensor::GenerateOp generate) {
        requireNotNegative(getAsOpFoldResult(generate.getDynamicExtents()),
                           "sizes");
      })
      .Case([&](tensor::PadOp pad) { checkPadding(pad); })
      .Case([&](tensor::ExtractSliceOp slice) { checkSlice(slice); })
      .Case<tensor::InsertSliceOp, tensor::ParallelInsertSliceOp>(
          [&](auto insertion) { checkInsertion(insertion); })
      .Case([&](tensor::ExpandShapeOp expansion) { checkExpansion(expansion); })
      .Case([&](tensor::ReshapeOp reshape) { checkReshape(reshape); })
      .Case([&](tensor::ConcatOp concat) { requireOneShape(concat.getDim()); })
      .Default([&](Operation *) {
        if (op->hasTrait<OpTrait::Elementwise>() ||
            isa<bufferization::MaterializeInDestinationOp>(op))
          requireOneShape();
      });
}

void quant_ops::insertRuntimeChecks(ModuleOp module, bool isImported) {
  module.getContext()
      ->loadDialect<affine::AffineDialect, arith::ArithDialect,
                    cf::ControlFlowDialect, scf::SCFDialect,
                    tensor::TensorDialect>();
  SmallVector<Operation *> ops;
  module.getBodyRegion().walk([&](Operation *op) {
    if (needsCheck(op, isImported))
      ops.push_back(op);
  });
  for (Operation *op : ops) {
    SizeChecker(op).run();
    OpBuilder b(op);
    auto structured = dyn_cast<linalg::LinalgOp>(op);
    if (structured && structured.hasOnlyProjectedPermutations())
      SizeChecker(op).checkLoops(structured);
    else if (auto verifiable = dyn_cast<RuntimeVerifiableOpInterface>(op))
      verifiable.generateRuntimeVerification(b, op->getLoc(), describeFailure);
  }
}

void quant_ops::checkAllocationSizes(ModuleOp module) {
  module.walk([](memref::AllocOp alloc) {
    MemRefType type = alloc.getType();
    if (type.hasStaticShape())
      return;
    SizeChecker checker(alloc);
    SmallVector<Index> factors =
        getIndices(checker.b, type.getShape(), alloc.getDynamicSizes());
    // An empty dimension counts as 1, so that no stride can overflow either.
    for (Index &size : factors)
      size = size.max(1);
    factors.push_back(static_cast<int64_t>(
        DataLayout::closest(alloc).getTypeSize(type.getElementType())));
    checker.multiply(factors, "needs a size in bytes that fits an index");
  });
}

std::optional<std::string> quant_ops::findCertainFailure(ModuleOp module) {
  for (auto assertion : getEntry(module).front().getOps<cf::AssertOp>())
    if (matchPattern(assertion.getArg(), m_Zero()))
      return assertion.getMsg().str();
  return std::nullopt;
}
