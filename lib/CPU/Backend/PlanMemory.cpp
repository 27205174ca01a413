//===- PlanMemory.cpp - One workspace for all buffers ---------------------===//

#include "CPU/Backend/Passes.h"
#include "Support/Limits.h"
#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_PLANMEMORYPASS
#include "CPU/Backend/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops;

static bool isStaticAndDense(MemRefType type) {
  return type && type.hasStaticShape() && type.getLayout().isIdentity() &&
         !type.getMemorySpace() && type.getElementType().isIntOrIndexOrFloat();
}

static int64_t getSizeInBytes(MemRefType type) {
  unsigned bits = type.getElementType().isIndex()
                      ? IndexType::kInternalStorageBitWidth
                      : type.getElementTypeBitWidth();
  return type.getNumElements() *
         static_cast<int64_t>(llvm::PowerOf2Ceil(llvm::divideCeil(bits, 8)));
}

//===----------------------------------------------------------------------===//
// Results
//===----------------------------------------------------------------------===//

/// Returns the allocation of which `value` is the whole, in the same order.
static memref::AllocOp findAllocation(Value value) {
  while (isa_and_nonnull<memref::CastOp, memref::ExpandShapeOp,
                         memref::CollapseShapeOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  auto alloc = value.getDefiningOp<memref::AllocOp>();
  return alloc && isStaticAndDense(alloc.getType()) ? alloc : nullptr;
}

/// Makes the function compute `result` in `destination`, or else copy it there.
static void writeTo(IRRewriter &rewriter, Value result, Value destination,
                    func::ReturnOp terminator) {
  // There is nothing to write, and upstream gives such a type no static
  // strides.
  if (cast<MemRefType>(destination.getType()).getNumElements() == 0)
    return;
  memref::AllocOp alloc = findAllocation(result);
  if (!alloc) {
    rewriter.setInsertionPoint(terminator);
    memref::CopyOp::create(rewriter, result.getLoc(), result, destination);
    return;
  }
  MemRefType type = alloc.getType();
  rewriter.setInsertionPoint(alloc);
  if (type != destination.getType())
    destination = memref::ReinterpretCastOp::create(
        rewriter, alloc.getLoc(), type, destination, /*offset=*/0,
        type.getShape(), type.getStridesAndOffset().first);
  rewriter.replaceOp(alloc, destination);
}

static Value appendArgument(func::FuncOp function, Type type,
                            DictionaryAttr attributes = {}) {
  unsigned position = function.getNumArguments();
  std::ignore =
      function.insertArgument(position, type, attributes, function.getLoc());
  return function.getArgument(position);
}

static void moveStaticResultsToArguments(func::FuncOp function) {
  auto terminator = cast<func::ReturnOp>(function.front().getTerminator());
  IRRewriter rewriter(function);
  BitVector moved(function.getNumResults());
  for (unsigned i = 0, e = moved.size(); i < e; ++i) {
    Value result = terminator.getOperand(i);
    while (auto cast = result.getDefiningOp<memref::CastOp>()) {
      if (cast.getType().hasStaticShape())
        break;
      result = cast.getSource();
    }
    auto type = dyn_cast<MemRefType>(result.getType());
    if (!type || !type.hasStaticShape())
      continue;
    Value destination = appendArgument(
        function, MemRefType::get(type.getShape(), type.getElementType()),
        rewriter.getDictionaryAttr(rewriter.getNamedAttr(
            cpu::resultAttrName, rewriter.getI64IntegerAttr(i))));
    writeTo(rewriter, result, destination, terminator);
    moved.set(i);
  }
  terminator->eraseOperands(moved);
  std::ignore = function.eraseResults(moved);
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

static Value allocateCopy(OpBuilder &b, Value source) {
  Value copy = memref::AllocOp::create(b, source.getLoc(),
                                       cast<MemRefType>(source.getType()));
  memref::CopyOp::create(b, source.getLoc(), source, copy);
  return copy;
}

/// A buffer that one iteration hands to the next cannot have a fixed place.
/// Keeps such a value in a buffer from outside the loop instead.
static void carryByCopying(scf::ForOp loop) {
  Operation *yield = loop.getBody()->getTerminator();
  SmallVector<std::pair<Value, Value>> updates;
  OpBuilder before(loop), atEnd(yield);
  for (auto [i, carried] : llvm::enumerate(loop.getRegionIterArgs())) {
    if (!isStaticAndDense(dyn_cast<MemRefType>(carried.getType())) ||
        yield->getOperand(i) == carried)
      continue;
    Value home = allocateCopy(before, loop.getInitArgs()[i]);
    // The next value may be another carried one, so all are read first.
    updates.emplace_back(allocateCopy(atEnd, yield->getOperand(i)), home);
    loop.getInitArgsMutable()[i].set(home);
    yield->setOperand(i, carried);
  }
  for (auto [next, home] : updates)
    memref::CopyOp::create(atEnd, loop.getLoc(), next, home);
}

//===----------------------------------------------------------------------===//
// The workspace
//===----------------------------------------------------------------------===//

namespace {
struct Buffer {
  memref::AllocOp alloc;
  /// Breaks ties, so that the plan is the same in every run.
  size_t number;
  int64_t size;
  /// The positions of the first and last top-level ops that use it.
  unsigned first, last;
  std::optional<int64_t> offset;
  /// The buffers that are live at the same time.
  SmallVector<unsigned> rivals;
};
} // namespace

/// Whether one place can serve every execution of `alloc`: none overlaps
/// another, in a parallel loop or by outliving its iteration or the function.
static bool canHaveFixedPlace(memref::AllocOp alloc,
                              ArrayRef<Operation *> users) {
  for (Operation *parent = alloc->getParentOp(); !isa<func::FuncOp>(parent);
       parent = parent->getParentOp())
    if (!isa<scf::ForOp, scf::WhileOp, scf::IfOp, scf::IndexSwitchOp,
             scf::ExecuteRegionOp>(parent))
      return false;
  return llvm::none_of(users, [&](Operation *user) {
    Operation *parent = user->getParentOp();
    return isa<memref::DeallocOp, func::ReturnOp>(user) ||
           (user->hasTrait<OpTrait::IsTerminator>() &&
            isa<LoopLikeOpInterface>(parent) && parent->isAncestor(alloc));
  });
}

static SmallVector<Buffer, 0> collectBuffers(func::FuncOp function) {
  DenseMap<Operation *, unsigned> positions;
  for (auto [position, op] : llvm::enumerate(function.front()))
    positions[&op] = position;

  BufferViewFlowAnalysis aliases(function);
  SmallVector<Buffer, 0> buffers;
  function.walk([&](memref::AllocOp alloc) {
    if (!isStaticAndDense(alloc.getType()))
      return;
    SmallVector<Operation *> users;
    for (Value alias : aliases.resolve(alloc))
      llvm::append_range(users, alias.getUsers());
    if (users.empty() || !canHaveFixedPlace(alloc, users))
      return;
    auto size = static_cast<int64_t>(
        llvm::alignTo(getSizeInBytes(alloc.getType()), cpu::bufferAlignment));
    Buffer buffer{alloc, buffers.size(), size, ~0U, 0, std::nullopt, {}};
    for (Operation *user : users) {
      unsigned at = positions[function.front().findAncestorOpInBlock(*user)];
      // Taking a view does not touch the bytes.
      if (!isMemoryEffectFree(user) || user->getNumRegions())
        buffer.first = std::min(buffer.first, at);
      buffer.last = std::max(buffer.last, at);
    }
    buffer.first = std::min(buffer.first, buffer.last);
    buffers.push_back(buffer);
  });
  return buffers;
}

static void findRivals(MutableArrayRef<Buffer> buffers) {
  llvm::sort(buffers, [](const Buffer &a, const Buffer &b) {
    return std::pair(a.first, a.number) < std::pair(b.first, b.number);
  });
  for (unsigned i = 0, e = buffers.size(); i < e; ++i) {
    for (unsigned j = i + 1; j < e && buffers[j].first <= buffers[i].last;
         ++j) {
      buffers[i].rivals.push_back(j);
      buffers[j].rivals.push_back(i);
    }
  }
}

/// Puts each buffer, largest first, in the lowest gap that its rivals leave.
/// Returns the size of the workspace.
static int64_t assignOffsets(MutableArrayRef<Buffer> buffers) {
  findRivals(buffers);
  auto bySize = llvm::to_vector(llvm::make_pointer_range(buffers));
  llvm::sort(bySize, [](Buffer *a, Buffer *b) {
    return std::pair(-a->size, a) < std::pair(-b->size, b);
  });
  int64_t total = 0;
  for (Buffer *buffer : bySize) {
    SmallVector<std::pair<int64_t, int64_t>> taken;
    for (unsigned rival : buffer->rivals)
      if (std::optional<int64_t> begin = buffers[rival].offset)
        taken.emplace_back(*begin, *begin + buffers[rival].size);
    llvm::sort(taken);
    int64_t offset = 0;
    for (auto [begin, end] : taken)
      if (begin < offset + buffer->size)
        offset = std::max(offset, end);
    buffer->offset = offset;
    total = std::max(total, offset + buffer->size);
  }
  return total;
}

namespace {
struct PlanMemoryPass : cpu::impl::PlanMemoryPassBase<PlanMemoryPass> {
  using Base::Base;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    bool isEntry = function->hasAttr(cpu::entryAttrName);
    bool isStructured = function.getBody().hasOneBlock() &&
                        isa<func::ReturnOp>(function.front().back());
    if (isEntry && isStructured)
      moveStaticResultsToArguments(function);

    SmallVector<Buffer, 0> buffers;
    if (share && isStructured) {
      function.walk(carryByCopying);
      buffers = collectBuffers(function);
    }
    if (buffers.empty() && !isEntry)
      return;
    int64_t size = assignOffsets(buffers);
    if (static_cast<uint64_t>(size) > limits::maxBytes) {
      emitError(function.getLoc())
          << "the workspace (" << size << " bytes) is over the limit of "
          << limits::maxBytes;
      return signalPassFailure();
    }

    IRRewriter rewriter(&function.front().front());
    auto type = MemRefType::get({size}, rewriter.getI8Type());
    Value workspace =
        isEntry ? appendArgument(function, type)
                : memref::AllocOp::create(
                      rewriter, function.getLoc(), type,
                      rewriter.getI64IntegerAttr(cpu::bufferAlignment));
    for (Buffer &buffer : buffers) {
      rewriter.setInsertionPoint(buffer.alloc);
      Value offset = arith::ConstantIndexOp::create(
          rewriter, buffer.alloc.getLoc(), buffer.offset.value_or(0));
      rewriter.replaceOpWithNewOp<memref::ViewOp>(
          buffer.alloc, buffer.alloc.getType(), workspace, offset,
          ValueRange());
    }
  }
};
} // namespace
