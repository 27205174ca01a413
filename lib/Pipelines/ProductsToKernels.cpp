//===- ProductsToKernels.cpp - The CPU kernels, for a host's pipeline -----===//
//
// The passes of the CPU pipeline expect a whole program. So each product goes,
// with its epilogue and its constants, into a function of a scratch module.
// They run on that, and the code then returns to where the product was.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Elements.h"
#include "Builder/Tensors.h"
#include "CPU/IR/Kernel.h"
#include "CPU/Passes.h"
#include "CPU/Target/Intrinsics.h"
#include "CPU/Target/Target.h"
#include "Dialect/Constraints.h"
#include "Dialect/Shapes.h"
#include "Transforms/CleanUp/CleanUp.h"
#include "Transforms/Sweep.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"
#include "quant-ops/Pipelines/Pipelines.h"

namespace mlir::quant_ops {
#define GEN_PASS_DEF_PRODUCTSTOKERNELSPASS
#include "quant-ops/Pipelines/Passes.h.inc"
} // namespace mlir::quant_ops

using namespace mlir;
using namespace mlir::quant_ops;

namespace {
/// A product with its epilogue, as a function of the scratch module.
struct Layer {
  func::FuncOp function;
  /// Stands in for the code, with the layer's operands and results.
  UnrealizedConversionCastOp placeholder;
};

/// Copies the ops of a layer, and the constant expressions that they read, into
/// a function. Whatever else they read becomes an argument.
class LayerOutliner {
public:
  LayerOutliner(func::FuncOp function, DenseMap<Operation *, bool> &constants)
      : b(OpBuilder::atBlockBegin(function.addEntryBlock())),
        constants(constants) {}

  void copy(Operation *op);

  OpBuilder b;
  IRMapping mapping;
  SmallVector<Value> operands;

private:
  bool isConstant(Operation *op, unsigned depth = 0);

  DenseMap<Operation *, bool> &constants;
};
} // namespace

static SetVector<Value> getValuesUsed(Operation *op) {
  SetVector<Value> used(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), used);
  return used;
}

bool LayerOutliner::isConstant(Operation *op, unsigned depth) {
  constexpr unsigned kMaxDepth = 32;
  if (!op || depth > kMaxDepth)
    return false;
  if (auto known = constants.find(op); known != constants.end())
    return known->second;
  bool result = isMemoryEffectFree(op) &&
                !isa<ProductOpInterface, cpu::KernelOp>(op) &&
                llvm::is_contained({"arith", "linalg", "quant_ops", "tensor"},
                                   op->getName().getDialectNamespace()) &&
                llvm::all_of(getValuesUsed(op), [&](Value value) {
                  return isConstant(value.getDefiningOp(), depth + 1);
                });
  return constants[op] = result;
}

void LayerOutliner::copy(Operation *op) {
  for (Value value : getValuesUsed(op)) {
    if (mapping.contains(value))
      continue;
    if (isConstant(value.getDefiningOp())) {
      copy(value.getDefiningOp());
      continue;
    }
    operands.push_back(value);
    mapping.map(value,
                b.getBlock()->addArgument(value.getType(), value.getLoc()));
  }
  b.clone(*op, mapping);
}

/// Returns the only user of `value`, if it belongs to an epilogue.
static Operation *getEpilogueUser(Value value) {
  Operation *user = value.hasOneUse() ? *value.user_begin() : nullptr;
  if (!isa_and_present<RequantizeOp, DequantizeOp, QuantizeOp>(user) ||
      user->getOperand(0) != value ||
      user->getBlock() != value.getParentBlock())
    return nullptr;
  // A host may have a handler for a granularity of its own.
  QuantizedTensorType type = getQuantizedType(user->getResult(0));
  return !type || isa<PerTensorAttr, PerChannelAttr, PerBlockAttr>(
                      type.getGranularity())
             ? user
             : nullptr;
}

/// Takes `ops`, whose last gives `result`, and their epilogue out to
/// `function`. Only builtin types cross the boundary, so the ops that take the
/// operands apart stay, and so does one that puts the result together.
static Layer outlineLayer(SmallVector<Operation *> ops, Value result,
                          func::FuncOp function,
                          DenseMap<Operation *, bool> &constants) {
  llvm::erase_if(ops, llvm::IsaPred<IntReprOp, ScaleOp, ZeroPointOp>);
  while (Operation *user = getEpilogueUser(result)) {
    ops.push_back(user);
    result = user->getResult(0);
  }
  LayerOutliner outliner(function, constants);
  for (Operation *op : ops)
    outliner.copy(op);

  // The scale of an accumulator is computed with it. Any other is an operand.
  Operation *last = result.getDefiningOp();
  Location loc = function.getLoc();
  SmallVector<Value> results = {outliner.mapping.lookup(result)};
  QuantizedTensorType type = getQuantizedType(result);
  if (type)
    results = {outliner.b.createOrFold<IntReprOp>(loc, results[0])};
  if (type && !isa<RequantizeOp, QuantizeOp>(last))
    results.push_back(outliner.mapping.lookup(last->getOperand(1)));
  func::ReturnOp::create(outliner.b, loc, results);
  OpBuilder b(last);
  function.setType(b.getFunctionType(function.front().getArgumentTypes(),
                                     ValueRange(results).getTypes()));

  auto placeholder = UnrealizedConversionCastOp::create(
      b, loc, function.getResultTypes(), outliner.operands);
  Value replacement = placeholder.getResult(0);
  if (type) {
    auto parameters = cast<ParameterizedOpInterface>(last);
    replacement = makeQuantized(
        b, last->getLoc(), type,
        {replacement,
         results.size() == 2 ? placeholder.getResult(1) : parameters.getScale(),
         parameters.getZeroPoint()});
  }
  result.replaceAllUsesWith(replacement);
  for (Operation *op : llvm::reverse(ops)) {
    constants.erase(op);
    op->erase();
  }
  return {function, placeholder};
}

static Value allocate(OpBuilder &b, Location loc, Type type) {
  return memref::AllocOp::create(b, loc, cast<MemRefType>(type),
                                 b.getI64IntegerAttr(cpu::bufferAlignment));
}

static Value toBuffer(OpBuilder &b, Value value, Type type) {
  if (!isTensor(value))
    return value;
  return bufferization::ToBufferOp::create(b, value.getLoc(), type, value,
                                           /*read_only=*/true);
}

/// The argument that memory planning gave `layer` for its scratch, or null.
static BlockArgument getWorkspace(Layer layer) {
  unsigned count = layer.function.getNumArguments();
  if (count == layer.placeholder.getNumOperands() ||
      layer.function.getArgAttr(count - 1, cpu::resultAttrName))
    return {};
  return layer.function.getArgument(count - 1);
}

/// Puts the compiled function in place of the placeholder. Its globals become
/// tensor constants again, for the host to place.
static void inlineLayer(Layer layer, SymbolTable &symbols, Value workspace) {
  Operation *placeholder = layer.placeholder;
  Location loc = placeholder->getLoc();
  ImplicitLocOpBuilder b(loc, placeholder);
  IRMapping mapping;
  SmallVector<Value> results(placeholder->getNumResults());
  for (BlockArgument argument : layer.function.getArguments()) {
    unsigned number = argument.getArgNumber();
    if (number < placeholder->getNumOperands())
      mapping.map(argument, toBuffer(b, placeholder->getOperand(number),
                                     argument.getType()));
    else if (auto result = layer.function.getArgAttrOfType<IntegerAttr>(
                 number, cpu::resultAttrName))
      mapping.map(argument, results[result.getInt()] =
                                allocate(b, loc, argument.getType()));
    else
      mapping.map(argument,
                  memref::ViewOp::create(
                      b, loc, argument.getType(), workspace,
                      arith::ConstantIndexOp::create(b, loc, 0), ValueRange()));
  }
  layer.function.walk([&](memref::GetGlobalOp op) {
    OpBuilder before(op);
    auto global = symbols.lookup<memref::GlobalOp>(op.getName());
    Value constant = arith::ConstantOp::create(
        before, op.getLoc(), cast<TypedAttr>(*global.getInitialValue()));
    IRRewriter(op).replaceOp(op, toBuffer(before, constant, op.getType()));
  });
  for (Operation &op : layer.function.front().without_terminator())
    b.clone(op, mapping);
  for (Value returned : layer.function.front().back().getOperands())
    *llvm::find(results, Value()) = mapping.lookup(returned);
  for (auto [result, type] : llvm::zip(results, placeholder->getResultTypes()))
    if (isa<TensorType>(type))
      result = castTensor(
          b,
          bufferization::ToTensorOp::create(
              b, memref::getTensorTypeFromMemRefType(result.getType()), result,
              /*restrict=*/true, /*writable=*/true),
          type);
  IRRewriter(b).replaceOp(placeholder, results);
}

/// The layers of a block run one after another, and so can share a workspace.
static void inlineLayers(ArrayRef<Layer> layers, ModuleOp scratch) {
  struct Workspace {
    Operation *firstUser = nullptr;
    int64_t bytes = 0;
    Value buffer;
  };
  llvm::MapVector<Block *, Workspace> workspaces;
  for (Layer layer : layers)
    if (Value own = getWorkspace(layer)) {
      Workspace &shared = workspaces[layer.placeholder->getBlock()];
      shared.bytes = std::max(shared.bytes,
                              cast<MemRefType>(own.getType()).getNumElements());
      if (!shared.firstUser ||
          layer.placeholder->isBeforeInBlock(shared.firstUser))
        shared.firstUser = layer.placeholder;
    }
  for (Workspace &shared : llvm::make_second_range(workspaces)) {
    OpBuilder b(shared.firstUser);
    shared.buffer = allocate(b, shared.firstUser->getLoc(),
                             MemRefType::get(shared.bytes, b.getI8Type()));
  }
  SymbolTable symbols(scratch);
  for (Layer layer : layers)
    inlineLayer(layer, symbols,
                workspaces.lookup(layer.placeholder->getBlock()).buffer);
}

static OpPassManager getLayerPipeline(const cpu::Machine &machine) {
  OpPassManager pm(ModuleOp::getOperationName());
  cpu::buildTensorPipeline(pm, machine);
  pm.addPass(cpu::createBufferizePass());
  pm.addPass(cpu::createPlanMemoryPass(
      {/*share=*/true, /*threaded=*/machine.threads > 1}));
  cpu::buildCodegenPipeline(pm, machine);
  return pm;
}

namespace {
struct ProductsToKernels
    : quant_ops::impl::ProductsToKernelsPassBase<ProductsToKernels> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    getLayerPipeline({}).getDependentDialects(registry);
  }

  void runOnOperation() override;
};
} // namespace

void ProductsToKernels::runOnOperation() {
  Operation *root = getOperation();
  llvm::Expected<cpu::Machine> machine =
      cpu::Machine::resolve(triple, processor, features, threads);
  if (!machine) {
    emitError(root->getLoc(), toString(machine.takeError()));
    return signalPassFailure();
  }
  SmallVector<ProductOpInterface> products;
  Sweep(root).forEach<ProductOpInterface>([&](ProductOpInterface op) {
    if (llvm::any_of(op->getOperands(), getQuantizedType))
      products.push_back(op);
  });
  if (products.empty())
    return markAllAnalysesPreserved();
  if (containsOp(root, [](Operation *op) {
        return isa_and_present<QuantOpsDialect>(op->getDialect()) &&
               failed(verifyConstantParameters(op));
      }))
    return signalPassFailure();

  DenseSet<Operation *> alreadyUnused = findUnusedOps(root);
  // A nested pipeline can only run on an op under the root.
  auto b = OpBuilder::atBlockBegin(products.front()->getBlock());
  OwningOpRef<ModuleOp> scratch = ModuleOp::create(b, root->getLoc());
  const cpu::Target &target = cpu::Target::select(*machine);
  DenseMap<Operation *, bool> constants;
  SmallVector<Layer> layers;
  for (ProductOpInterface op : products) {
    if (op->use_empty())
      continue;
    Operation *before = op->getPrevNode();
    Value result = cpu::buildKernels(op, target, machine->threads);
    if (!result) {
      op->emitRemark("left as it is: no kernel takes a weight of these sizes "
                     "and this format");
      continue;
    }
    SmallVector<Operation *> ops(llvm::make_pointer_range(llvm::make_range(
        before ? std::next(before->getIterator()) : op->getBlock()->begin(),
        op->getIterator())));
    b.setInsertionPointToEnd(scratch->getBody());
    auto function = func::FuncOp::create(b, op.getLoc(),
                                         ("layer" + Twine(layers.size())).str(),
                                         b.getFunctionType({}, {}));
    function.setPrivate();
    IRRewriter(op).replaceOp(op, result);
    layers.push_back(outlineLayer(std::move(ops), result, function, constants));
  }
  OpPassManager pm = getLayerPipeline(*machine);
  if (failed(runPipeline(pm, *scratch)))
    return signalPassFailure();
  // A pass on a function must not add to the module around it.
  SymbolTableCollection tables;
  for (Layer layer : layers)
    if (Operation *table =
            SymbolTable::getNearestSymbolTable(layer.placeholder);
        table && root->isAncestor(table))
      cpu::declareIntrinsics(layer.function, tables.getSymbolTable(table));
  inlineLayers(layers, *scratch);
  scratch = {};
  eraseDeadOps(root, alreadyUnused);
}
