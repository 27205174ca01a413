//===- OutlineLayers.cpp - A function for each loop nest ------------------===//

#include "Analysis/Elements.h"
#include "CPU/Backend/Buffers.h"
#include "CPU/IR/Kernel.h"
#include "CPU/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

#include <unordered_map>

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_OUTLINELAYERSPASS
#include "CPU/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops;

static constexpr StringLiteral layerPrefix = "__quant_ops_layer";

/// Assertions stay behind, where a failure can become a returned status.
static bool isLayer(Operation &op) {
  return op.getNumRegions() != 0 && op.getNumResults() == 0 &&
         !containsOp(&op, llvm::IsaPred<cf::AssertOp>);
}

/// Whether `op` is control flow around enough code that LLVM would take long
/// over it, and a call costs nothing beside it.
static bool holdsLayers(Operation &op) {
  constexpr unsigned kMaxOps = 1000;
  unsigned count = 0;
  return isa<scf::ForOp, scf::IfOp, scf::IndexSwitchOp, scf::WhileOp>(op) &&
         containsOp(&op, [&](Operation *) { return ++count > kMaxOps; });
}

static void collectLayers(Operation &parent,
                          SmallVectorImpl<Operation *> &layers) {
  for (Region &region : parent.getRegions()) {
    for (Operation &op : region.getOps()) {
      if (holdsLayers(op))
        collectLayers(op, layers);
      else if (isLayer(op))
        layers.push_back(&op);
    }
  }
}

/// Collects the ops that will become loop nests, unless they are in a loop.
static void collectStructuredOps(func::FuncOp function,
                                 SmallVectorImpl<Operation *> &layers) {
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<DestinationStyleOpInterface>(op) && isLayer(*op))
      layers.push_back(op);
    return isa<func::FuncOp, scf::IfOp, scf::IndexSwitchOp>(op)
               ? WalkResult::advance()
               : WalkResult::skip();
  });
}

/// Whether `op` gives a value that code is better for knowing: a constant, or
/// pure arithmetic on vectors that was hoisted out of the layer.
static bool shouldSink(Operation *op) {
  return op && (op->hasTrait<OpTrait::ConstantLike>() ||
                (isPure(op) && op->getNumRegions() == 0 &&
                 op->getNumOperands() == 1 && op->getNumResults() == 1 &&
                 isa<VectorType>(op->getResult(0).getType())));
}

/// Makes `value` available in the body that `b` builds.
static void capture(OpBuilder &b, Value value, IRMapping &mapping,
                    SmallVectorImpl<Value> &arguments) {
  if (mapping.contains(value))
    return;
  if (Operation *producer = value.getDefiningOp(); shouldSink(producer)) {
    for (Value operand : producer->getOperands())
      capture(b, operand, mapping, arguments);
    b.clone(*producer, mapping);
    return;
  }
  mapping.map(value,
              b.getBlock()->addArgument(value.getType(), value.getLoc()));
  arguments.push_back(value);
}

func::FuncOp cpu::cloneIntoFunction(Operation *layer,
                                    SmallVectorImpl<Value> &arguments) {
  OpBuilder b(layer->getContext());
  auto function = func::FuncOp::create(layer->getLoc(), layerPrefix,
                                       b.getFunctionType({}, {}));
  function.setPrivate();
  function.setNoInline(true);
  b.setInsertionPointToStart(function.addEntryBlock());

  SetVector<Value> used(layer->operand_begin(), layer->operand_end());
  getUsedValuesDefinedAbove(layer->getRegions(), used);
  IRMapping mapping;
  for (Value value : used)
    capture(b, value, mapping, arguments);
  b.clone(*layer, mapping);
  func::ReturnOp::create(b, layer->getLoc());
  function.setType(b.getFunctionType(function.front().getArgumentTypes(), {}));
  return function;
}

/// Whether a kernel is no slower for not knowing `constant`: a
/// float or a zero point, unlike the bounds of a code or the amount of a shift.
static bool isParameter(arith::ConstantOp constant) {
  auto takesZeroPoint =
      llvm::IsaPred<arith::AddIOp, arith::SubIOp, cpu::KernelOp>;
  return constant.getType().isF32() ||
         (constant.getType().isInteger(32) &&
          llvm::all_of(constant->getUsers(), takesZeroPoint));
}

/// Makes arguments of the scales and the zero points of a kernel, so that all
/// layers of one shape share its function. LLVM puts back those that are equal
/// in all calls.
static void passParameters(func::FuncOp function, Operation *layer,
                           SmallVectorImpl<Value> &arguments) {
  OpBuilder b(layer);
  function.walk([&](arith::ConstantOp constant) {
    if (!isParameter(constant))
      return;
    arguments.push_back(b.clone(*constant)->getResult(0));
    constant.replaceAllUsesWith(
        function.front().addArgument(constant.getType(), constant.getLoc()));
    constant.erase();
  });
  function.setType(b.getFunctionType(function.front().getArgumentTypes(), {}));
}

static size_t hashBody(func::FuncOp function) {
  llvm::hash_code hash = hash_value(function.getFunctionType());
  function.getBody().walk([&](Operation *op) {
    hash = llvm::hash_combine(hash, op->getName(), op->hashProperties());
  });
  return hash;
}

namespace {
struct OutlineLayersPass : cpu::impl::OutlineLayersPassBase<OutlineLayersPass> {
  using Base::Base;

  void runOnOperation() override {
    SmallVector<Operation *> layers;
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      if (beforeLoops)
        collectStructuredOps(function, layers);
      else if (!function.getName().starts_with(layerPrefix))
        collectLayers(*function, layers);
    }

    SymbolTable symbols(getOperation());
    std::unordered_map<size_t, SmallVector<func::FuncOp>> outlined;
    for (auto [number, layer] : llvm::enumerate(layers)) {
      SmallVector<Value> arguments;
      func::FuncOp function = cpu::cloneIntoFunction(layer, arguments);
      if (isa<cpu::KernelOp>(layer))
        passParameters(function, layer, arguments);
      SmallVector<func::FuncOp> &similar = outlined[hashBody(function)];
      auto *same = llvm::find_if(similar, [&](func::FuncOp other) {
        return OperationEquivalence::isRegionEquivalentTo(
            &other.getBody(), &function.getBody(),
            OperationEquivalence::IgnoreLocations);
      });
      if (same != similar.end()) {
        function.erase();
        function = *same;
      } else {
        function.setName((function.getName() + Twine(number)).str());
        symbols.insert(function);
        similar.push_back(function);
      }
      OpBuilder b(layer);
      func::CallOp::create(b, layer->getLoc(), function, arguments);
      layer->erase();
    }
  }
};
} // namespace
