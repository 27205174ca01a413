//===- InsertCopies.cpp - Deciding which writes are in place --------------===//
//
// An op may write its destination in place if no tensor in the same memory is
// read afterwards. One walk in program order decides that for every op:
//
//   %a = linalg.fill ... outs(%empty)     in place: %empty is never read
//   %b = tensor.insert %x into %a[%i]     into a copy: %a is read below
//   %c = tensor.insert %y into %a[%j]     in place
//
// The walk needs no fixed point, because memory belongs to the body of one
// function or loop, and only that body writes it. A function only reads its
// arguments. What a body returns or yields, and what a loop starts from, is
// handed over: it is dense, and shares memory with nothing else.
//
// This takes the place of upstream's one-shot analysis, which is quadratic in
// the users of a tensor, and lets two results of a call or a loop share memory.
//
//===----------------------------------------------------------------------===//

#include "Builder/Generics.h"
#include "CPU/Backend/Buffers.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/VectorInterfaces.h"

#include <deque>
#include <set>

using namespace mlir;
using namespace mlir::quant_ops;

static bool isAnyTensor(Value value) {
  return isa<TensorType>(value.getType());
}

static auto getTensorOperands(Operation *op) {
  return llvm::make_filter_range(op->getOpOperands(), [](OpOperand &use) {
    return isAnyTensor(use.get());
  });
}

/// These have the source and the destination as their first two operands.
static bool isInsertion(Operation *op) {
  return isa<tensor::InsertSliceOp, tensor::ParallelInsertSliceOp>(op);
}

/// Whether `op` inserts into just the elements that `slice` takes.
static bool insertsAt(Operation *op, tensor::ExtractSliceOp slice) {
  return isInsertion(op) && op->getOperand(1) == slice.getSource() &&
         cast<OffsetSizeAndStrideOpInterface>(op).isSameAs(
             slice, isEqualConstantIntOrValue);
}

namespace {
/// The memory of some tensors, or all the memory that they might be in.
struct Memory {
  /// The body that may write it, or null if none may.
  Block *owner;
  /// The uses that read those tensors, by their position in the program.
  std::set<std::pair<unsigned, OpOperand *>> reads = {};
  /// Set once this has become a part of another.
  Memory *whole = nullptr;
};

/// Where the elements of a tensor are.
struct Place {
  Memory *memory = nullptr;
  bool isDense = true;
  /// The innermost slice that is known to hold them, if any.
  tensor::ExtractSliceOp slice = {};
  /// Whether they are the elements of that slice, in the same order.
  bool isSlice = false;
};

class CopyInserter {
public:
  explicit CopyInserter(const bufferization::AnalysisState &state)
      : state(state) {}
  LogicalResult run(ModuleOp module);

private:
  Place getPlace(Value tensor);
  Memory *createMemory(Block *owner) {
    return &memories.emplace_back(Memory{owner});
  }
  void define(Value tensor, Place place);
  void defineNew(ValueRange values, Block *owner);
  Place findPlace(OpResult result, Block *body);

  bool isRead(OpOperand &use);
  bool isHarmless(OpOperand &read, OpOperand &write);
  bool canWrite(OpOperand &use, Block *body);
  void copy(OpOperand &use, Block *body);

  void visit(Operation *op, Block *body);
  void visitRegions(Operation *op, Block *body);
  void visitInsertion(Operation *op, Block *body);
  void visitCall(func::CallOp call, Block *body);
  void visitWrites(Operation *op, Block *body);
  void handOver(Operation *op, Block *body);

  const bufferization::AnalysisState &state;
  SymbolTableCollection symbols;
  DenseMap<Operation *, unsigned> positions;
  DenseMap<Value, Place> places;
  std::deque<Memory> memories;
  /// The insertions of a slice into the place where it already is.
  SmallVector<Operation *> redundant;
  bool hasFailed = false;
};
} // namespace

//===----------------------------------------------------------------------===//
// Places
//===----------------------------------------------------------------------===//

static Memory *unite(Memory *a, Memory *b) {
  if (!a || a == b)
    return b;
  if (a->reads.size() < b->reads.size())
    std::swap(a, b);
  a->reads.merge(b->reads);
  if (a->owner != b->owner)
    a->owner = nullptr;
  return b->whole = a;
}

Place CopyInserter::getPlace(Value tensor) {
  Place &place = places[tensor];
  // Among branches, a use may come before its definition in the text.
  if (!place.memory)
    place = {createMemory(nullptr), /*isDense=*/false};
  while (place.memory->whole)
    place.memory = place.memory->whole;
  return place;
}

void CopyInserter::define(Value tensor, Place place) {
  places[tensor] = place;
  for (OpOperand &use : tensor.getUses())
    if (isRead(use))
      place.memory->reads.emplace(positions.lookup(use.getOwner()), &use);
}

void CopyInserter::defineNew(ValueRange values, Block *owner) {
  for (Value tensor : llvm::make_filter_range(values, isAnyTensor))
    define(tensor, {createMemory(owner)});
}

Place CopyInserter::findPlace(OpResult result, Block *body) {
  Operation *op = result.getOwner();
  auto aliases = state.getAliasingOpOperands(result).getAliases().vec();
  if (aliases.empty()) {
    auto bufferizable = state.getOptions().dynCastBufferizableOp(op);
    bool isWritable = bufferizable && bufferizable.isWritable(result, state);
    return {createMemory(isWritable ? body : nullptr),
            /*isDense=*/!isa<bufferization::ToTensorOp>(op)};
  }
  Place place = getPlace(aliases.front().opOperand->get());
  if (auto slice = dyn_cast<tensor::ExtractSliceOp>(op))
    return {place.memory, /*isDense=*/false, slice, /*isSlice=*/true};
  place.isSlice &= isa<DestinationStyleOpInterface>(op);
  for (const auto &alias : llvm::drop_begin(aliases)) {
    Place other = getPlace(alias.opOperand->get());
    place = {unite(place.memory, other.memory), place.isDense && other.isDense};
  }
  return place;
}

//===----------------------------------------------------------------------===//
// Conflicts
//===----------------------------------------------------------------------===//

bool CopyInserter::isRead(OpOperand &use) {
  Operation *op = use.getOwner();
  if (isa<func::CallOp, LoopLikeOpInterface, VectorTransferOpInterface>(op) ||
      isInsertion(op))
    return true;
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    if (structured.isDpsInit(&use) && !writesEveryElement(use))
      return true;
  // A view counts, as the reads of its result are not yet known.
  return state.bufferizesToMemoryRead(use) || state.bufferizesToAliasOnly(use);
}

/// Whether `read` gets its elements even if `write` is in place.
bool CopyInserter::isHarmless(OpOperand &read, OpOperand &write) {
  Operation *reader = read.getOwner(), *writer = write.getOwner();
  if (reader == writer)
    return &read == &write ||
           (read.get() == write.get() && isa<linalg::LinalgOp>(reader) &&
            cast<bufferization::BufferizableOpInterface>(reader)
                .bufferizesToElementwiseAccess(state, {&read, &write}));
  // An insertion does not read the slice that it replaces.
  for (tensor::ExtractSliceOp slice = getPlace(write.get()).slice; slice;
       slice = getPlace(slice.getSource()).slice)
    if (read.getOperandNumber() == 1 && insertsAt(reader, slice))
      return true;
  return insideMutuallyExclusiveRegions(reader, writer);
}

bool CopyInserter::canWrite(OpOperand &use, Block *body) {
  Memory *memory = getPlace(use.get()).memory;
  if (!body || memory->owner != body)
    return false;
  return std::all_of(
      memory->reads.lower_bound({positions.lookup(use.getOwner()), nullptr}),
      memory->reads.end(),
      [&](auto read) { return isHarmless(*read.second, use); });
}

/// Gives `use` a tensor of its own, with the old elements if it reads them.
void CopyInserter::copy(OpOperand &use, Block *body) {
  Operation *op = use.getOwner();
  Value tensor = use.get();
  if (auto cast = tensor.getDefiningOp<tensor::CastOp>();
      cast && !cast.getType().hasRank())
    tensor = cast.getSource();
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  if (!type) {
    emitError(op->getLoc()) << "'" << op->getName() << "' needs a copy of a "
                            << tensor.getType() << ", which must have a rank";
    hasFailed = true;
    return;
  }
  getPlace(tensor).memory->reads.erase({positions.lookup(op), &use});
  OpBuilder b(isa<tensor::ParallelInsertSliceOp>(op) ? op->getParentOp() : op);
  SmallVector<Value> sizes;
  bool needsElements = isRead(use);
  if (!needsElements)
    bufferization::populateDynamicDimSizes(b, op->getLoc(), tensor, sizes);
  Value own = bufferization::AllocTensorOp::create(
      b, op->getLoc(), type, sizes, needsElements ? tensor : Value());
  use.set(
      b.createOrFold<tensor::CastOp>(op->getLoc(), use.get().getType(), own));
  places[use.get()] = {createMemory(body)};
}

//===----------------------------------------------------------------------===//
// The walk
//===----------------------------------------------------------------------===//

/// Gives the operands of `op` away, so that `body` writes them no more.
void CopyInserter::handOver(Operation *op, Block *body) {
  for (OpOperand &use : getTensorOperands(op)) {
    if (!getPlace(use.get()).isDense || !canWrite(use, body))
      copy(use, body);
    getPlace(use.get()).memory->owner = nullptr;
  }
}

void CopyInserter::visitCall(func::CallOp call, Block *body) {
  // Foreign code may write its arguments, and may return any memory.
  if (symbols.lookupNearestSymbolFrom<func::FuncOp>(call, call.getCalleeAttr())
          .isExternal()) {
    handOver(call, body);
    return defineNew(call.getResults(), /*owner=*/nullptr);
  }
  for (OpOperand &use : getTensorOperands(call))
    if (!getPlace(use.get()).isDense)
      copy(use, body);
  defineNew(call.getResults(), body);
}

void CopyInserter::visitInsertion(Operation *op, Block *body) {
  OpOperand &source = op->getOpOperand(0), &dest = op->getOpOperand(1);
  Place place = getPlace(source.get());
  if (place.isSlice && insertsAt(op, place.slice))
    return redundant.push_back(op);
  // The insertions that end an `scf.forall` all read before any writes.
  ValueRange written = op->getOperands().slice(1, 1);
  if (isa<tensor::ParallelInsertSliceOp>(op))
    written = op->getParentOfType<scf::ForallOp>().getRegionOutArgs();
  if (llvm::any_of(written, [&](Value tensor) {
        return getPlace(tensor).memory == place.memory;
      }))
    copy(source, body);
  if (isa<tensor::InsertSliceOp>(op) && !canWrite(dest, body))
    copy(dest, body);
}

void CopyInserter::visitWrites(Operation *op, Block *body) {
  SmallPtrSet<Memory *, 2> written;
  bool losesTrack =
      op->getNumSuccessors() || isa<bufferization::ToBufferOp>(op);
  for (OpOperand &use : getTensorOperands(op)) {
    if (state.bufferizesToMemoryWrite(use) &&
        !(canWrite(use, body) &&
          written.insert(getPlace(use.get()).memory).second))
      copy(use, body);
    if (losesTrack)
      getPlace(use.get()).memory->owner = nullptr;
  }
}

/// Whether the regions of `op` run at most once, and so belong to its body.
static bool isConditional(Operation *op) {
  return isa<scf::ExecuteRegionOp, scf::IfOp, scf::InParallelOp,
             scf::IndexSwitchOp>(op);
}

void CopyInserter::visitRegions(Operation *op, Block *body) {
  for (Region &region : op->getRegions()) {
    for (Block &block : region) {
      // Among branches, the order of the text says nothing of what comes later.
      Block *owner = !region.hasOneBlock() ? nullptr
                     : isConditional(op)   ? body
                                           : &block;
      defineNew(block.getArguments(),
                isa<LoopLikeOpInterface>(op) ? owner : nullptr);
      // A shared output that gets no insertion is a result as it is.
      if (auto forall = dyn_cast<scf::ForallOp>(op))
        for (BlockArgument output : forall.getRegionOutArgs())
          if (forall.getCombiningOps(output).empty())
            getPlace(output).memory->owner = nullptr;
      for (Operation &nested : block)
        visit(&nested, owner);
    }
  }
}

void CopyInserter::visit(Operation *op, Block *body) {
  if (auto call = dyn_cast<func::CallOp>(op))
    return visitCall(call, body);
  if (isa<LoopLikeOpInterface>(op)) {
    handOver(op, body);
    visitRegions(op, body);
    return defineNew(op->getResults(), body);
  }
  if (op->hasTrait<OpTrait::IsTerminator>() && !op->getNumSuccessors() &&
      isa<func::FuncOp, LoopLikeOpInterface>(op->getParentOp()))
    handOver(op, body);
  else if (isInsertion(op))
    visitInsertion(op, body);
  else
    visitWrites(op, body);
  visitRegions(op, body);
  for (OpResult result : llvm::make_filter_range(op->getResults(), isAnyTensor))
    define(result, findPlace(result, body));
}

LogicalResult CopyInserter::run(ModuleOp module) {
  module.walk<WalkOrder::PreOrder>(
      [&](Operation *op) { positions.try_emplace(op, positions.size()); });
  visitRegions(module, /*body=*/nullptr);
  for (Operation *op : redundant) {
    if (isa<tensor::InsertSliceOp>(op))
      op->getResult(0).replaceAllUsesWith(op->getOperand(1));
    op->erase();
  }
  return failure(hasFailed);
}

LogicalResult cpu::insertCopies(ModuleOp module) {
  bufferization::BufferizationOptions options;
  options.bufferizeFunctionBoundaries = true;
  bufferization::AnalysisState state(options);
  return CopyInserter(state).run(module);
}
