//===- GraphImporter.cpp - From a graph to a function ---------------------===//

#include "Import/Onnx/GraphImporter.h"

#include "Analysis/Limits.h"
#include "Analysis/Names.h"
#include "Import/Common/Function.h"
#include "Import/Common/Scalarize.h"
#include "Import/Onnx/Node.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/Verifier.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;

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
  Index addDynamicSize(const Input &input, Value argument, unsigned dim);
  LogicalResult convert(const Graph &graph, SmallVectorImpl<Tensor> &outputs);
  LogicalResult convert(const NodeDescription &description);
  Tensor simplify(Node &node, Tensor output);
  LogicalResult convertIf(Node &node);
  LogicalResult convertBranch(const Graph &graph,
                              SmallVectorImpl<Tensor> &outputs);
  LogicalResult convertBothBranches(Node &node, ArrayRef<const Graph *> graphs);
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
    Block *block;
  };
  SmallVector<Scope> scopes;

  /// The first dynamic size of each name, with where it is.
  llvm::StringMap<std::pair<Index, std::string>> namedSizes;
  DenseMap<Value, StringRef> origins;

  Interpreter::Options evaluation{maxEvaluated, SIZE_MAX, /*keepsSteps=*/true};
  Interpreter constants{evaluation}, shapes{evaluation};
};
} // namespace

Index GraphImporter::addDynamicSize(const Input &input, Value argument,
                                    unsigned dim) {
  auto require = [&](Value holds, const std::string &message) {
    cf::AssertOp::create(b, holds, message);
  };
  std::string owner = escapeControls(input.name);
  std::string name =
      dim < input.sizeNames.size() ? escapeControls(input.sizeNames[dim]) : "";
  bool isNamed = !name.empty() && name != "?";
  std::string place = llvm::formatv("dimension {0} of input '{1}'", dim, owner);
  Index size = b.solver.addInputSize(
      argument, dim,
      isNamed ? name : llvm::formatv("{0}[{1}]", owner, dim).str(), owner);
  if (auto known = namedSizes.find(name); known != namedSizes.end()) {
    auto &[first, firstPlace] = known->second;
    require(b.compare(CmpIPredicate::eq, size, first),
            llvm::formatv("{0} must equal {1}, since both are named '{2}'",
                          place, firstPlace, name));
    return first;
  }
  if (isNamed)
    namedSizes[name] = {size, place};
  require(b.compare(CmpIPredicate::slt, size, importer::dynamicSizeLimit),
          place + " must be below 2^31 - 1");
  b.solver.assume(CmpIPredicate::slt, size, importer::dynamicSizeLimit);
  return size;
}

Tensor GraphImporter::addArgument(const Input &input) {
  Tensor argument(b.getBlock()->addArgument(input.type, b.getLoc()),
                  input.isUnsigned);
  scopes.back().values[input.name] = argument;
  origins[argument] = input.name;
  Sizes sizes;
  for (auto [dim, size] : llvm::enumerate(argument.shape()))
    sizes.push_back(ShapedType::isStatic(size)
                        ? size
                        : addDynamicSize(input, argument, dim));
  b.solver.declare(argument, sizes);
  if (!input.bytes || !argument.isStatic() || argument.size() > maxEvaluated)
    return argument;
  HostTensor given(input.type);
  given.data = input.bytes->data();
  shapes.define(argument, given);
  return argument;
}

LogicalResult GraphImporter::lookUp(StringRef name,
                                    SmallVectorImpl<Tensor> &tensors) {
  if (name.empty()) {
    tensors.emplace_back();
    return success();
  }
  for (auto &[graph, values, block] : llvm::reverse(scopes)) {
    if (!values.contains(name)) {
      auto initializer = graph->initializers.find(name);
      if (initializer == graph->initializers.end())
        continue;
      // Both branches of an `If` may use it, and so may the nodes after that.
      OpBuilder::InsertionGuard guard(b);
      if (block != b.getBlock())
        b.setInsertionPoint(
            block->findAncestorOpInBlock(*b.getBlock()->getParentOp()));
      values[name] = b.constant(initializer->second);
    }
    tensors.push_back(values[name]);
    return success();
  }
  return emitError(b.getLoc())
         << "nothing defines '" << escapeControls(name) << "'";
}

LogicalResult GraphImporter::convertBranch(const Graph &graph,
                                           SmallVectorImpl<Tensor> &outputs) {
  scopes.push_back({&graph, {}, b.getBlock()});
  LogicalResult result = convert(graph, outputs);
  scopes.pop_back();
  return result;
}

LogicalResult
GraphImporter::convertBothBranches(Node &node, ArrayRef<const Graph *> graphs) {
  Value condition = b.convert(b.scalar(node.input(0)), node.input(0).element(),
                              {b.getI1Type()});
  // The types of the results are known only once both branches are.
  auto draft = scf::IfOp::create(b, TypeRange(), condition,
                                 /*addThenBlock=*/true, /*addElseBlock=*/true);
  SmallVector<Tensor> outputs[2];
  for (auto [graph, region, results] :
       llvm::zip_equal(graphs, draft->getRegions(), outputs)) {
    LayerBuilder::Nested nested(b, &region.front());
    if (failed(convertBranch(*graph, results)))
      return failure();
  }
  if (outputs[0].size() != outputs[1].size())
    return node.error() << "the branches must have as many outputs, not "
                        << outputs[0].size() << " and " << outputs[1].size();
  SmallVector<Type> types;
  for (auto [i, lhs, rhs] : llvm::enumerate(outputs[0], outputs[1])) {
    if (lhs.element() != rhs.element() || lhs.rank() != rhs.rank())
      return node.error() << "the condition is not known until the model runs, "
                          << "so output " << i << " must have one type and rank"
                          << ", not " << lhs.type() << " and " << rhs.type();
    Shape shape(lhs.shape());
    for (auto [size, other] : llvm::zip_equal(shape, rhs.shape()))
      size = size == other ? size : ShapedType::kDynamic;
    types.push_back(lhs.type().clone(shape));
  }

  auto branch = scf::IfOp::create(b, types, condition);
  for (auto [from, to, results] :
       llvm::zip_equal(draft->getRegions(), branch->getRegions(), outputs)) {
    to.takeBody(from);
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToEnd(&to.front());
    SmallVector<Value> yielded;
    for (auto [result, type] : llvm::zip_equal(results, types))
      yielded.push_back(castTensor(b, result, type));
    scf::YieldOp::create(b, yielded);
  }
  draft.erase();
  for (auto [result, lhs, rhs] :
       llvm::zip_equal(branch.getResults(), outputs[0], outputs[1])) {
    Sizes sizes = b.sizes(result);
    for (auto [size, left, right] :
         llvm::zip_equal(sizes, b.sizes(lhs), b.sizes(rhs)))
      size = b.solver.isEqual(left, right) ? left : size;
    b.solver.declare(result, sizes);
    node.outputs.push_back(lhs.with(result));
  }
  return success();
}

LogicalResult GraphImporter::convertIf(Node &node) {
  auto ifTrue = node.get<std::shared_ptr<Graph>>("then_branch");
  auto ifFalse = node.get<std::shared_ptr<Graph>>("else_branch");
  Tensor flag = node.input(0);
  if (!ifTrue || !ifFalse || !flag || flag.size() != 1 || flag.isFloat())
    return node.error() << "needs one condition and two branches";
  // Exporters branch on shapes, and then only the branch that is taken is
  // valid.
  if (std::optional<HostTensor> condition = shapes.evaluate(flag))
    return convertBranch(condition->getLanes().front() ? **ifTrue : **ifFalse,
                         node.outputs);
  return convertBothBranches(node, {ifTrue->get(), ifFalse->get()});
}

/// Makes a small output a constant if it is one, and arithmetic on scalars if
/// it follows from dynamic sizes.
Tensor GraphImporter::simplify(Node &node, Tensor output) {
  output = node.fold(b.refine(output));
  auto isFromSizes = [&](Tensor input) { return b.isFromSizes(input); };
  auto isData = [&](Tensor input) {
    return input && !isFromSizes(input) && !matchPattern(input, m_Constant());
  };
  if (llvm::none_of(node.inputs, isFromSizes) || output.size() < 1 ||
      output.size() > importer::maxScalarized ||
      (output.isFloat() && llvm::any_of(node.inputs, isData)))
    return output;
  return output.with(b.fromSizes(output.shape(), scalarize(b, output)));
}

LogicalResult GraphImporter::convert(const NodeDescription &description) {
  b.setLoc(NameLoc::get(b.getStringAttr(description.name)));
  Node node(description, opset, options, b, constants, shapes, origins);
  for (const std::string &name : description.inputs)
    if (failed(lookUp(name, node.inputs)))
      return failure();

  Block &block = *b.getBlock();
  Operation *last = block.empty() ? nullptr : &block.back();
  std::optional<StringRef> origin;
  for (Tensor &input : node.inputs) {
    if (!origins.contains(input))
      continue;
    StringRef own = origins[input];
    origin = !origin || origin == own ? own : "";
    input = b.refine(input);
    origins[input] = own;
  }
  const OpImporter *op = findImporter(description.opType);
  if (failed(op ? node.importWith(*op) : convertIf(node)) ||
      failed(node.checkAttributes()) ||
      failed(importer::verifyAfter(block, last)))
    return failure();
  auto sizes = llvm::to_vector(llvm::make_filter_range(
      llvm::make_pointer_range(importer::getOpsAfter(block, last)),
      llvm::IsaPred<tensor::DimOp>));
  for (Operation *size : sizes)
    b.solver.replaceUses(cast<tensor::DimOp>(size));

  for (auto [number, name] : llvm::enumerate(description.outputs)) {
    if (name.empty())
      continue;
    if (number >= node.outputs.size() || !node.outputs[number])
      return node.error() << "output " << number << " is not supported";
    Scope &scope = scopes.back();
    if (scope.values.contains(name) || scope.graph->initializers.contains(name))
      return node.error() << "output '" << escapeControls(name)
                          << "' has the name of an input or an initializer";
    Tensor output = scope.values[name] = simplify(node, node.outputs[number]);
    if (origin && !matchPattern(output, m_Constant()))
      origins.try_emplace(output, *origin);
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
  SmallVector<importer::Port> arguments, results;
  scopes.push_back({&graph, {}, b.getBlock()});
  for (const Input &input : graph.inputs)
    arguments.push_back({input.name, addArgument(input)});
  SmallVector<Tensor> outputs;
  if (failed(convert(graph, outputs)))
    return failure();
  for (auto [name, output] : llvm::zip_equal(graph.outputs, outputs))
    results.push_back({name, output});
  importer::finishFunction(b, function, arguments, results);
  return success();
}

LogicalResult onnx::importGraph(const Model &model, func::FuncOp function,
                                ImportOptions options) {
  return GraphImporter(function, model.opset, options).run(model.graph);
}
