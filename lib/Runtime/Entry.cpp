//===- Entry.cpp - The function that a tool calls -------------------------===//

#include "Runtime/Entry.h"

#include "Analysis/Elements.h"
#include "CPU/Passes.h"
#include "Runtime/Array.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Pass/PassManager.h"
#include "quant-ops/Dialect/QuantOps.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

static Expected<func::FuncOp> selectFunction(ModuleOp module, StringRef name) {
  SmallVector<StringRef> publicNames;
  for (auto function : module.getOps<func::FuncOp>())
    if (function.isPublic())
      publicNames.push_back(function.getName());
  StringRef wanted = !name.empty()             ? name
                     : publicNames.size() == 1 ? publicNames.front()
                                               : "main";
  auto function = module.lookupSymbol<func::FuncOp>(wanted);
  if (function && !function.isExternal())
    return function;
  if (publicNames.empty())
    return createStringError("the file has no public function");
  return createStringError(llvm::formatv(
      "the file defines no function '{0}'; choose one with --function: {1}",
      wanted, llvm::iterator_range(publicNames)));
}

namespace {
/// Builds a function of plain tensors around a call.
class EntryBuilder {
public:
  explicit EntryBuilder(func::FuncOp entry)
      : b(entry.getLoc(), entry.getContext()) {
    b.setInsertionPointToStart(entry.addEntryBlock());
  }

  /// Adds the arguments that make up a value of `type`.
  Value addInput(Type type, Port port) {
    if (auto quantized = dyn_cast<QuantizedTensorType>(type)) {
      QuantizedParts parts;
      parts.storage = addInput(quantized.getStorageTensorType(),
                               {port.name, {}, quantized.isUnsigned()});
      parts.scale =
          addInput(quantized.getScalePartType(), getPart(port, "scale"));
      if (!quantized.isSymmetric())
        parts.zeroPoint = addInput(quantized.getZeroPointPartType(),
                                   getThirdPart(port, quantized));
      return makeQuantized(b, b.getLoc(), quantized, parts);
    }
    port.type = getArrayType(type);
    signature.inputs.push_back(port);
    Value argument = b.getBlock()->addArgument(port.type, b.getLoc());
    if (type == port.type)
      return argument;
    return tensor::ExtractOp::create(b, argument, ValueRange());
  }

  void addResult(Value value, Port port) {
    if (auto quantized = dyn_cast<QuantizedTensorType>(value.getType())) {
      QuantizedParts parts = getParts(b, b.getLoc(), value);
      addResult(parts.storage, {port.name, {}, quantized.isUnsigned()});
      addResult(parts.scale, getPart(port, "scale"));
      if (parts.zeroPoint)
        addResult(parts.zeroPoint, getThirdPart(port, quantized));
      return;
    }
    port.type = getArrayType(value.getType());
    signature.results.push_back(port);
    if (value.getType() != port.type)
      value = tensor::FromElementsOp::create(b, port.type, value);
    results.push_back(value);
  }

  static Port getPart(const Port &whole, StringRef part) {
    return {whole.name.empty() ? "" : (whole.name + "." + part).str(), {}};
  }

  static Port getThirdPart(const Port &whole, QuantizedTensorType type) {
    return getPart(whole, type.hasOffset() ? "offset" : "zero_point");
  }

  static RankedTensorType getArrayType(Type type) {
    if (auto quantized = dyn_cast<QuantizedTensorType>(type))
      return quantized.getStorageTensorType();
    if (type.isIntOrIndexOrFloat())
      return RankedTensorType::get({}, type);
    return dyn_cast<RankedTensorType>(type);
  }

  ImplicitLocOpBuilder b;
  Signature signature;
  SmallVector<Value> results;
};
} // namespace

static Error checkTypes(TypeRange types, StringRef role) {
  for (auto [number, type] : llvm::enumerate(types)) {
    RankedTensorType array = EntryBuilder::getArrayType(type);
    if (!array || array.getEncoding() || !DType::get(array.getElementType()))
      return createStringError(llvm::formatv(
          "{0} {1} has type {2}; only scalars and ranked tensors of integers "
          "and floats can be passed as arrays",
          role, number, type));
  }
  return Error::success();
}

static Port readPort(DictionaryAttr attributes) {
  Port port;
  if (!attributes)
    return port;
  if (auto name = attributes.getAs<StringAttr>("quant_ops.name"))
    port.name = name.str();
  port.isUnsigned = attributes.contains("quant_ops.unsigned");
  return port;
}

/// Whether `function` is seen to return the codes of an unsigned tensor.
static bool returnsUnsignedCodes(func::FuncOp function, unsigned number) {
  auto terminator = dyn_cast<func::ReturnOp>(function.back().back());
  auto codes = terminator
                   ? terminator.getOperand(number).getDefiningOp<IntReprOp>()
                   : nullptr;
  return codes &&
         cast<QuantizedTensorType>(codes->getOperand(0).getType()).isUnsigned();
}

/// Replaces `call` by its callee's body, if that is one block that nothing else
/// calls.
static void inlineOnlyCall(func::CallOp call, func::FuncOp callee) {
  if (!callee.getBody().hasOneBlock() ||
      !isa<func::ReturnOp>(callee.front().back()) ||
      !llvm::hasSingleElement(*callee.getSymbolUses(callee->getParentOp())))
    return;
  IRRewriter rewriter(call);
  Operation *terminator = callee.front().getTerminator();
  rewriter.inlineBlockBefore(&callee.front(), call, call.getOperands());
  rewriter.replaceOp(call, terminator->getOperands());
  rewriter.eraseOp(terminator);
  rewriter.eraseOp(callee);
}

Expected<Signature> quant_ops::prepareEntry(ModuleOp module, StringRef name) {
  Expected<func::FuncOp> selected = selectFunction(module, name);
  if (!selected)
    return selected.takeError();
  func::FuncOp callee = *selected;
  if (Error error = checkTypes(callee.getArgumentTypes(), "argument"))
    return error;
  if (Error error = checkTypes(callee.getResultTypes(), "result"))
    return error;
  for (auto function : module.getOps<func::FuncOp>()) {
    function.setPrivate();
    function->removeAttr(cpu::entryAttrName);
  }

  auto entry =
      func::FuncOp::create(callee.getLoc(), "__quant_ops_entry",
                           FunctionType::get(module.getContext(), {}, {}));
  SymbolTable(module).insert(entry);
  module.getContext()->loadDialect<tensor::TensorDialect>();
  EntryBuilder builder(entry);
  ImplicitLocOpBuilder &b = builder.b;
  builder.signature.name = callee.getName();
  SmallVector<Value> operands;
  for (auto [i, type] : llvm::enumerate(callee.getArgumentTypes()))
    operands.push_back(
        builder.addInput(type, readPort(callee.getArgAttrDict(i))));
  auto call = func::CallOp::create(b, callee, operands);
  for (auto [i, result] : llvm::enumerate(call.getResults())) {
    Port port = readPort(callee.getResultAttrDict(i));
    port.isUnsigned |= returnsUnsignedCodes(callee, i);
    builder.addResult(result, port);
  }
  func::ReturnOp::create(b, builder.results);
  entry.setType(b.getFunctionType(entry.front().getArgumentTypes(),
                                  ValueRange(builder.results).getTypes()));
  entry->setAttr(cpu::entryAttrName, b.getUnitAttr());
  inlineOnlyCall(call, callee);
  return std::move(builder.signature);
}

func::FuncOp quant_ops::getEntry(ModuleOp module) {
  return *llvm::find_if(module.getOps<func::FuncOp>(), [](func::FuncOp op) {
    return op->hasAttr(cpu::entryAttrName);
  });
}

std::string quant_ops::describeLocation(Location loc) {
  if (auto name = loc->findInstanceOf<NameLoc>())
    return name.getName().str();
  if (auto file = loc->findInstanceOf<FileLineColLoc>())
    return llvm::formatv("{0}:{1}:{2}", file.getFilename().getValue(),
                         file.getLine(), file.getColumn());
  return "<unknown>";
}

SmallVector<Operation *> quant_ops::getVaryingOps(func::FuncOp function) {
  DenseSet<Value> varying;
  auto readsVarying = [&](Operation *op) {
    return llvm::any_of(op->getOperands(),
                        [&](Value v) { return varying.contains(v); });
  };
  SmallVector<Operation *> ops;
  for (Block &block : function) {
    varying.insert_range(block.getArguments());
    for (Operation &op : block) {
      if (!containsOp(&op, readsVarying))
        continue;
      varying.insert_range(op.getResults());
      ops.push_back(&op);
    }
  }
  return ops;
}

static void setArgumentShapes(func::FuncOp entry,
                              ArrayRef<ArrayRef<int64_t>> shapes) {
  OpBuilder b(entry.getBody());
  for (auto [argument, shape] : llvm::zip_equal(entry.getArguments(), shapes)) {
    auto type = cast<RankedTensorType>(argument.getType());
    if (type.hasStaticShape())
      continue;
    argument.setType(type.clone(shape));
    auto cast = tensor::CastOp::create(b, entry.getLoc(), type, argument);
    argument.replaceAllUsesExcept(cast, cast);
  }
  entry.setType(b.getFunctionType(entry.front().getArgumentTypes(),
                                  entry.getResultTypes()));
}

void quant_ops::specialize(OwningOpRef<ModuleOp> &module,
                           ArrayRef<ArrayRef<int64_t>> shapes) {
  if (llvm::all_of(getEntry(*module).getArgumentTypes(), [](Type type) {
        return cast<ShapedType>(type).hasStaticShape();
      }))
    return;
  OwningOpRef<ModuleOp> copy = module->clone();
  setArgumentShapes(getEntry(*copy), shapes);

  PassManager pm(copy->getContext());
  pm.addPass(cpu::createCleanUpPass());
  ScopedDiagnosticHandler silence(copy->getContext(),
                                  [](Diagnostic &) { return success(); });
  if (succeeded(pm.run(*copy)))
    module = std::move(copy);
}
