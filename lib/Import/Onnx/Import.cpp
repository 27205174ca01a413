//===- Import.cpp - From ONNX to quant_ops and linalg ---------------------===//

#include "Import/Onnx/Import.h"

#include "Analysis/Limits.h"
#include "Analysis/Names.h"
#include "Import/Onnx/Node.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Verifier.h"
#include "quant-ops/Dialect/QuantOps.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;
using llvm::createStringError;
using llvm::Error;

/// An older form of an op differs in its attributes or inputs, and is refused
/// for those.
static constexpr int64_t newestOpset = 26;

using NodesByType = llvm::MapVector<StringRef, SmallVector<StringRef>>;

static void collectUnsupported(const Graph &graph, NodesByType &unsupported) {
  for (const NodeDescription &node : graph.nodes) {
    if (node.opType != "If" && !findImporter(node.opType))
      unsupported[node.opType].push_back(node.name);
    for (const auto &attribute : node.attributes)
      if (const auto *inner =
              std::get_if<std::shared_ptr<Graph>>(&attribute.second))
        collectUnsupported(**inner, unsupported);
  }
}

/// Exporters name a node by its whole path, whose end says the most.
static std::string abbreviate(StringRef name) {
  constexpr size_t maxLength = 48;
  if (name.size() <= maxLength)
    return escapeControls(name);
  auto continuesCharacter = [](char byte) { return (byte & 0xC0) == 0x80; };
  return "..." + escapeControls(
                     name.take_back(maxLength).drop_while(continuesCharacter));
}

static Error checkSupport(const Model &model, Location loc) {
  NodesByType unsupported;
  collectUnsupported(model.graph, unsupported);
  std::string list;
  for (auto &[opType, names] : unsupported)
    list += llvm::formatv("\n  {0}: {1} {2} '{3}'", abbreviate(opType),
                          names.size(),
                          names.size() == 1 ? "node," : "nodes, the first",
                          abbreviate(names.front()));
  if (!list.empty())
    return createStringError("these ops are not supported:" + list);
  if (model.opset > newestOpset)
    emitWarning(loc) << "opset " << model.opset << " is read as " << newestOpset
                     << ", the newest that is known";
  return Error::success();
}

/// Checks that sizes of one name agree, and gives each open size a value.
static Error resolveSizes(MutableArrayRef<Input> inputs, Location loc) {
  llvm::StringMap<std::pair<int64_t, StringRef>> named;
  for (const Input &input : inputs) {
    if (!input.type.hasRank())
      return createStringError("input '" + escapeControls(input.name) +
                               "' has no shape; give it one with --shape");
    for (auto [size, name] :
         llvm::zip(input.type.getShape(), input.sizeNames)) {
      if (name.empty() || name == "?" || ShapedType::isDynamic(size))
        continue;
      auto [known, owner] =
          named.try_emplace(name, size, input.name).first->second;
      if (known != size)
        return createStringError(escapeControls(
            llvm::formatv("size '{0}' is {1} in input '{2}', but {3} in '{4}'",
                          name, known, owner, size, input.name)
                .str()));
    }
  }
  for (Input &input : inputs) {
    Shape shape(input.type.getShape());
    bool isGuess = false;
    for (auto [size, name] : llvm::zip(shape, input.sizeNames)) {
      if (ShapedType::isStatic(size))
        continue;
      isGuess |= !named.contains(name);
      size = named.contains(name) ? named[name].first : 1;
    }
    if (Error error = limits::checkShape(shape))
      return error;
    if (isGuess)
      emitWarning(loc) << "input '" << escapeControls(input.name) << "' is "
                       << input.type << "; taking " << describe(shape)
                       << ", since --shape gives no other";
    input.type = input.type.clone(shape);
  }
  return Error::success();
}

namespace {
class GraphImporter {
public:
  GraphImporter(func::FuncOp function, int64_t opset, ImportOptions options)
      : function(function), opset(opset), options(options),
        b(function.getLoc(), function.getContext()) {
    b.setInsertionPointToStart(function.addEntryBlock());
  }

  LogicalResult run(const Graph &graph);

private:
  Tensor addArgument(const Input &input);
  DictionaryAttr describePort(StringRef name, Tensor tensor);
  LogicalResult convert(const Graph &graph, SmallVectorImpl<Tensor> &outputs);
  LogicalResult convert(const NodeDescription &description);
  LogicalResult convertIf(Node &node);
  LogicalResult lookUp(StringRef name, SmallVectorImpl<Tensor> &tensors);

  func::FuncOp function;
  int64_t opset;
  ImportOptions options;
  LayerBuilder b;
  /// The names of one graph, which hide those of the graphs around it.
  struct Scope {
    const Graph *graph;
    /// An initializer joins these where it is first used.
    llvm::StringMap<Tensor> values;
  };
  SmallVector<Scope> scopes;

  Interpreter::Options evaluation{maxEvaluated, SIZE_MAX, /*keepsSteps=*/true};
  Interpreter constants{evaluation}, shapes{evaluation};
};
} // namespace

Tensor GraphImporter::addArgument(const Input &input) {
  Tensor argument(b.getBlock()->addArgument(input.type, b.getLoc()),
                  input.isUnsigned);
  scopes.back().values[input.name] = argument;
  if (!input.bytes || argument.size() > maxEvaluated)
    return argument;
  HostTensor given(input.type);
  given.data = input.bytes->data();
  shapes.define(argument, given);
  return argument;
}

DictionaryAttr GraphImporter::describePort(StringRef name, Tensor tensor) {
  NamedAttrList attributes;
  attributes.set("quant_ops.name", b.getStringAttr(name));
  if (tensor.isUnsigned && !tensor.scalarType().isInteger(1))
    attributes.set("quant_ops.unsigned", b.getUnitAttr());
  return attributes.getDictionary(b.getContext());
}

LogicalResult GraphImporter::lookUp(StringRef name,
                                    SmallVectorImpl<Tensor> &tensors) {
  if (name.empty()) {
    tensors.emplace_back();
    return success();
  }
  for (auto &[graph, values] : llvm::reverse(scopes)) {
    if (!values.contains(name)) {
      auto initializer = graph->initializers.find(name);
      if (initializer == graph->initializers.end())
        continue;
      values[name] = b.constant(initializer->second);
    }
    tensors.push_back(values[name]);
    return success();
  }
  return emitError(b.getLoc())
         << "nothing defines '" << escapeControls(name) << "'";
}

/// Exporters branch on shapes, so only the branch that is taken is valid.
LogicalResult GraphImporter::convertIf(Node &node) {
  auto ifTrue = node.get<std::shared_ptr<Graph>>("then_branch");
  auto ifFalse = node.get<std::shared_ptr<Graph>>("else_branch");
  Tensor flag = node.input(0);
  if (!ifTrue || !ifFalse || !flag || flag.size() != 1 || flag.isFloat())
    return node.error() << "needs one condition and two branches";
  std::optional<Shape> condition = node.getInts(0);
  if (!condition)
    return failure();
  const Graph &taken = condition->front() ? **ifTrue : **ifFalse;
  scopes.push_back({&taken, {}});
  LogicalResult result = convert(taken, node.outputs);
  scopes.pop_back();
  return result;
}

LogicalResult GraphImporter::convert(const NodeDescription &description) {
  b.setLoc(NameLoc::get(b.getStringAttr(description.name)));
  Node node(description, opset, options, b, constants, shapes);
  for (const std::string &name : description.inputs)
    if (failed(lookUp(name, node.inputs)))
      return failure();

  Block &block = *b.getBlock();
  Operation *last = block.empty() ? nullptr : &block.back();
  const OpImporter *op = findImporter(description.opType);
  if (failed(op ? node.importWith(*op) : convertIf(node)) ||
      failed(node.checkAttributes()))
    return failure();
  // The verifiers know rules that the importers do not repeat.
  for (Operation &op : llvm::make_range(
           last ? std::next(last->getIterator()) : block.begin(), block.end()))
    if (failed(limits::checkProgram(&op)) || failed(verify(&op)))
      return failure();

  for (auto [number, name] : llvm::enumerate(description.outputs)) {
    if (name.empty())
      continue;
    if (number >= node.outputs.size())
      return node.error() << "output " << number << " is not supported";
    auto &[graph, values] = scopes.back();
    if (values.contains(name) || graph->initializers.contains(name))
      return node.error() << "output '" << escapeControls(name)
                          << "' has the name of an input or an initializer";
    values[name] = node.fold(node.outputs[number]);
  }
  return success();
}

LogicalResult GraphImporter::convert(const Graph &graph,
                                     SmallVectorImpl<Tensor> &outputs) {
  Location loc = b.getLoc();
  for (const NodeDescription &node : graph.nodes)
    if (failed(convert(node)))
      return failure();
  b.setLoc(loc);
  for (const std::string &name : graph.outputs) {
    if (name.empty())
      return emitError(loc) << "an output has no name";
    if (failed(lookUp(name, outputs)))
      return failure();
  }
  return success();
}

LogicalResult GraphImporter::run(const Graph &graph) {
  SmallVector<DictionaryAttr> argumentPorts, resultPorts;
  scopes.push_back({&graph, {}});
  for (const Input &input : graph.inputs)
    argumentPorts.push_back(describePort(input.name, addArgument(input)));
  SmallVector<Tensor> outputs;
  if (failed(convert(graph, outputs)))
    return failure();
  for (auto [name, output] : llvm::zip_equal(graph.outputs, outputs))
    resultPorts.push_back(describePort(name, output));
  auto terminator =
      func::ReturnOp::create(b, llvm::to_vector_of<Value>(outputs));
  function.setType(b.getFunctionType(function.front().getArgumentTypes(),
                                     terminator.getOperandTypes()));
  function.setAllArgAttrs(argumentPorts);
  function.setAllResultAttrs(resultPorts);

  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(function.front())))
    if (isOpTriviallyDead(&op))
      op.erase();
  return success();
}

llvm::Expected<OwningOpRef<ModuleOp>>
onnx::importModel(StringRef content, StringRef path, MLIRContext &context,
                  function_ref<Error(MutableArrayRef<Input>)> bindInputs,
                  ImportOptions options) {
  context
      .loadDialect<arith::ArithDialect, cf::ControlFlowDialect,
                   func::FuncDialect, linalg::LinalgDialect, math::MathDialect,
                   QuantOpsDialect, scf::SCFDialect, tensor::TensorDialect>();
  Location loc =
      NameLoc::get(StringAttr::get(&context, llvm::sys::path::filename(path)));
  llvm::Expected<Model> model = readModel(content, path, context);
  if (Error error = model ? checkSupport(*model, loc) : model.takeError())
    return createStringError(path + ": " + toString(std::move(error)));
  if (Error error = bindInputs(model->graph.inputs))
    return error;
  if (Error error = resolveSizes(model->graph.inputs, loc))
    return error;

  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  OpBuilder b(module->getBodyRegion());
  auto function =
      func::FuncOp::create(b, loc, "main", b.getFunctionType({}, {}));
  if (failed(GraphImporter(function, model->opset, options).run(model->graph)))
    return createStringError("");
  return module;
}
