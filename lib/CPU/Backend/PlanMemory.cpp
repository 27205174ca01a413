//===- PlanMemory.cpp - One workspace for all buffers ---------------------===//

#include "Analysis/Limits.h"
#include "Builder/Index.h"
#include "CPU/Backend/Buffers.h"
#include "CPU/Passes.h"
#include "Eval/HostTensor.h"
#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/SCCIterator.h"

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_PLANMEMORYPASS
#include "CPU/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops;

//===----------------------------------------------------------------------===//
// Results
//===----------------------------------------------------------------------===//

Value cpu::skipReshapes(Value view) {
  while (isa_and_nonnull<memref::CastOp, memref::ExpandShapeOp,
                         memref::CollapseShapeOp>(view.getDefiningOp()))
    view = view.getDefiningOp()->getOperand(0);
  return view;
}

/// Returns the allocation of which `value` is the whole, in the same order.
static memref::AllocOp findAllocation(Value value) {
  auto alloc = cpu::skipReshapes(value).getDefiningOp<memref::AllocOp>();
  return alloc && cpu::isStaticAndDense(alloc.getType()) ? alloc : nullptr;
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

/// Makes `call` pass the buffers that have become arguments of `callee`.
static void provideBuffers(func::CallOp call, func::FuncOp callee) {
  ImplicitLocOpBuilder b(call.getLoc(), call);
  SmallVector<Value> operands = call.getOperands();
  SmallVector<Value> results(call.getNumResults());
  for (unsigned i :
       llvm::seq(call.getNumOperands(), callee.getNumArguments())) {
    operands.push_back(memref::AllocOp::create(
        b, cast<MemRefType>(callee.getArgumentTypes()[i]),
        b.getI64IntegerAttr(cpu::bufferAlignment)));
    if (auto number =
            callee.getArgAttrOfType<IntegerAttr>(i, cpu::resultAttrName))
      results[number.getInt()] = b.createOrFold<memref::CastOp>(
          call.getType(number.getInt()), operands.back());
  }
  for (Value returned : func::CallOp::create(b, callee, operands).getResults())
    *llvm::find(results, Value()) = returned;
  call.replaceAllUsesWith(results);
  call.erase();
}

//===----------------------------------------------------------------------===//
// The workspace
//===----------------------------------------------------------------------===//

/// Whether one place can serve every execution of `alloc`: none overlaps
/// another, in a parallel loop or by outliving its iteration or the function.
static bool canHaveFixedPlace(memref::AllocOp alloc,
                              ArrayRef<Operation *> users, bool threaded) {
  for (Operation *parent = alloc->getParentOp(); !isa<func::FuncOp>(parent);
       parent = parent->getParentOp())
    if (!isa<affine::AffineForOp, affine::AffineIfOp, scf::ForOp, scf::WhileOp,
             scf::IfOp, scf::IndexSwitchOp, scf::ExecuteRegionOp>(parent) &&
        (threaded || !isa<affine::AffineParallelOp, scf::ParallelOp>(parent)))
      return false;
  return llvm::none_of(users, [&](Operation *user) {
    Operation *parent = user->getParentOp();
    return isa<memref::DeallocOp, func::ReturnOp>(user) ||
           (user->hasTrait<OpTrait::IsTerminator>() &&
            isa<LoopLikeOpInterface>(parent) && parent->isAncestor(alloc));
  });
}

/// The times at which each op starts and ends, in the order of the text.
using Times = DenseMap<Operation *, std::pair<unsigned, unsigned>>;

static Times getTimes(func::FuncOp function) {
  Times times;
  unsigned now = 0;
  function.walk([&](Operation *op, const WalkStage &stage) {
    if (stage.isBeforeAllRegions())
      times[op].first = ++now;
    if (stage.isAfterAllRegions())
      times[op].second = now;
  });
  return times;
}

/// The type with 1 for each dynamic size.
static MemRefType getUnitType(MemRefType type) {
  auto shape = llvm::to_vector(type.getShape());
  llvm::replace(shape, ShapedType::kDynamic, int64_t(1));
  return MemRefType::Builder(type).setShape(shape);
}

static cpu::Placement getLifetime(memref::AllocOp alloc,
                                  ArrayRef<Operation *> users,
                                  const Times &times) {
  auto size = static_cast<int64_t>(getTotalBytes(getUnitType(alloc.getType())));
  if (alloc.getType().hasStaticShape())
    size = llvm::alignTo(size, cpu::bufferAlignment);
  cpu::Placement buffer{size, /*first=*/~0U, /*last=*/0};
  for (Operation *user : users) {
    // A use in a loop that the buffer is older than lasts as long as the loop.
    while (!user->getParentOp()->isAncestor(alloc))
      user = user->getParentOp();
    auto [start, end] = times.at(user);
    // Taking a view does not touch the bytes.
    if (!isa<ViewLikeOpInterface>(user))
      buffer.first = std::min(buffer.first, start);
    buffer.last = std::max(buffer.last, end);
  }
  buffer.first = std::min(buffer.first, buffer.last);
  return buffer;
}

namespace {
/// Buffers whose sizes are multiples of the same dynamic sizes, or static. They
/// are placed once, in bytes for each unit of those sizes.
struct Arena {
  /// Makes each buffer a view of `bytes`, which has room for `units`.
  void replaceBuffers(Value bytes, OpFoldResult units);
  /// Allocates an arena of dynamic size, before its first buffer.
  void allocate();

  SmallVector<memref::AllocOp> allocs;
  SmallVector<cpu::Placement> placements;
};

/// The arenas of a function, by their blocks and dynamic sizes. The workspace
/// has neither.
using Arenas = llvm::MapVector<SmallVector<const void *>, Arena,
                               std::map<SmallVector<const void *>, unsigned>>;
} // namespace

void Arena::replaceBuffers(Value bytes, OpFoldResult units) {
  for (auto [alloc, placement] : llvm::zip_equal(allocs, placements)) {
    ImplicitLocOpBuilder b(alloc.getLoc(), alloc);
    Value offset = (Index(b, units) * placement.offset).get(b);
    alloc.replaceAllUsesWith(memref::ViewOp::create(b, alloc.getType(), bytes,
                                                    offset,
                                                    alloc.getDynamicSizes())
                                 .getResult());
    alloc.erase();
  }
}

void Arena::allocate() {
  int64_t size = cpu::assignOffsets(placements);
  if (allocs.size() == 1 || static_cast<uint64_t>(size) > limits::maxBytes)
    return;
  ImplicitLocOpBuilder b(allocs[0].getLoc(), allocs[0]);
  SmallVector<Index> sizes =
      getIndices(b, getAsOpFoldResult(allocs[0].getDynamicSizes()));
  // With a multiple of this many units, each buffer is aligned.
  int64_t multiple = 1;
  for (const cpu::Placement &placement : placements)
    while (placement.offset * multiple % cpu::bufferAlignment != 0)
      multiple *= 2;
  if (multiple > 1) {
    // A size that wraps around stays as it is, and is too large.
    sizes.back() = sizes.back().roundUp(multiple).max(sizes.back());
  }
  SmallVector<int64_t> shape(sizes.size(), ShapedType::kDynamic);
  shape.push_back(size);
  Value bytes = memref::AllocOp::create(
      b, MemRefType::get(shape, b.getI8Type()), getValues(b, sizes),
      b.getI64IntegerAttr(cpu::bufferAlignment));
  auto all = llvm::to_vector_of<int64_t, 2>(llvm::seq(shape.size()));
  bytes = memref::CollapseShapeOp::create(b, bytes,
                                          ArrayRef<ReassociationIndices>(all));
  replaceBuffers(bytes, getProduct(sizes).getFoldResult(b));
}

static Arenas findArenas(func::FuncOp function, bool threaded) {
  Arenas arenas;
  Times times = getTimes(function);
  BufferViewFlowAnalysis aliases(function);
  function.walk([&](memref::AllocOp alloc) {
    if (!cpu::isStaticAndDense(getUnitType(alloc.getType())))
      return;
    SmallVector<Operation *> users;
    for (Value alias : aliases.resolve(alloc))
      llvm::append_range(users, alias.getUsers());
    if (users.empty() || !canHaveFixedPlace(alloc, users, threaded))
      return;
    SmallVector<const void *> key;
    for (Value size : alloc.getDynamicSizes())
      key.push_back(size.getAsOpaquePointer());
    if (!key.empty()) {
      if (llvm::any_of(
              users, std::mem_fn(&Operation::hasTrait<OpTrait::IsTerminator>)))
        return;
      key.push_back(alloc->getBlock());
    }
    arenas[key].allocs.push_back(alloc);
    arenas[key].placements.push_back(getLifetime(alloc, users, times));
  });
  return arenas;
}

static bool isStructured(func::FuncOp function) {
  return function.getBody().hasOneBlock() &&
         isa<func::ReturnOp>(function.front().back());
}

/// With `callerProvides`, results and the workspace become arguments.
static LogicalResult planMemory(func::FuncOp function,
                                cpu::PlanMemoryPassOptions options,
                                bool callerProvides) {
  if (callerProvides && isStructured(function))
    moveStaticResultsToArguments(function);
  Arenas arenas;
  if (options.share && isStructured(function))
    arenas = findArenas(function, options.threaded);
  for (auto &[key, arena] : arenas)
    if (!key.empty())
      arena.allocate();
  Arena &fixed = arenas[{}];
  if (fixed.allocs.empty() && !function->hasAttr(cpu::entryAttrName))
    return success();
  int64_t size = cpu::assignOffsets(fixed.placements);
  if (static_cast<uint64_t>(size) > limits::maxBytes)
    return emitError(function.getLoc())
           << "the workspace (" << size << " bytes) is over the limit of "
           << limits::maxBytes;

  OpBuilder b(&function.front().front());
  auto type = MemRefType::get({size}, b.getI8Type());
  Value workspace =
      callerProvides
          ? appendArgument(function, type)
          : memref::AllocOp::create(b, function.getLoc(), type,
                                    b.getI64IntegerAttr(cpu::bufferAlignment));
  fixed.replaceBuffers(workspace, b.getIndexAttr(1));
  return success();
}

namespace {
struct PlanMemoryPass : cpu::impl::PlanMemoryPassBase<PlanMemoryPass> {
  using Base::Base;

  void runOnOperation() override {
    SymbolTableCollection symbols;
    SymbolUserMap users(symbols, getOperation());
    const CallGraph &graph = getAnalysis<CallGraph>();
    // Callees come first, so that their memory becomes part of their callers'.
    for (auto group = llvm::scc_begin(&graph); !group.isAtEnd(); ++group) {
      for (CallGraphNode *node : *group) {
        auto function = node->isExternal()
                            ? nullptr
                            : dyn_cast<func::FuncOp>(
                                  node->getCallableRegion()->getParentOp());
        if (function &&
            failed(plan(function, users.getUsers(function), group.hasCycle())))
          return signalPassFailure();
      }
    }
  }

  LogicalResult plan(func::FuncOp function, ArrayRef<Operation *> users,
                     bool isRecursive) {
    if (function->hasAttr(cpu::entryAttrName))
      return planMemory(function, {share, threaded}, /*callerProvides=*/true);
    bool hasKnownCallers = share && function.isPrivate() && !isRecursive &&
                           !function->hasAttr(cpu::sharesResultsAttrName) &&
                           llvm::all_of(users, llvm::IsaPred<func::CallOp>);
    if (failed(planMemory(function, {share, threaded}, hasKnownCallers)))
      return failure();
    if (hasKnownCallers)
      for (Operation *call : users)
        provideBuffers(cast<func::CallOp>(call), function);
    return success();
  }
};
} // namespace
