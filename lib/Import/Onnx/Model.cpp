//===- Model.cpp - An ONNX file, checked and decoded ----------------------===//

#include "Import/Onnx/Model.h"

#include "Analysis/Limits.h"
#include "Analysis/Names.h"
#include "Import/Onnx/TensorReader.h"
#include "llvm/ADT/StringSet.h"

#include <onnx/onnx_pb.h>
#include <queue>

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
using ::onnx::AttributeProto;

static bool isDefaultDomain(StringRef domain) {
  return domain.empty() || domain == "ai.onnx";
}

/// The names that `node` reads, with those its subgraphs take from outside.
static void collectUses(const NodeDescription &node,
                        SmallVectorImpl<StringRef> &uses) {
  llvm::append_range(uses, node.inputs);
  for (const auto &attribute : node.attributes) {
    const auto *graph = std::get_if<std::shared_ptr<Graph>>(&attribute.second);
    if (!graph)
      continue;
    auto innerUses = llvm::to_vector_of<StringRef>((*graph)->outputs);
    llvm::StringSet<> own;
    for (const NodeDescription &inner : (*graph)->nodes) {
      collectUses(inner, innerUses);
      own.insert_range(inner.outputs);
    }
    llvm::copy_if(innerUses, std::back_inserter(uses), [&](StringRef name) {
      return !own.contains(name) && !(*graph)->initializers.contains(name);
    });
  }
}

static Error sortNodes(std::vector<NodeDescription> &nodes) {
  llvm::StringMap<size_t> producers;
  for (auto [number, node] : llvm::enumerate(nodes))
    for (const std::string &output : node.outputs)
      if (!output.empty() && !producers.try_emplace(output, number).second)
        return createStringError("two nodes define '" + escapeControls(output) +
                                 "'");

  std::vector<SmallVector<size_t, 2>> users(nodes.size());
  std::vector<size_t> waiting(nodes.size());
  // Taking the earliest keeps an order that is already valid.
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
  for (auto [number, node] : llvm::enumerate(nodes)) {
    SmallVector<StringRef> uses;
    collectUses(node, uses);
    for (StringRef use : uses) {
      if (auto producer = producers.find(use); producer != producers.end()) {
        users[producer->second].push_back(number);
        ++waiting[number];
      }
    }
    if (waiting[number] == 0)
      ready.push(number);
  }
  std::vector<NodeDescription> sorted;
  while (!ready.empty()) {
    size_t next = ready.top();
    ready.pop();
    sorted.push_back(std::move(nodes[next]));
    for (size_t user : users[next])
      if (--waiting[user] == 0)
        ready.push(user);
  }
  for (auto [node, count] : llvm::zip_equal(nodes, waiting))
    if (count != 0)
      return createStringError("the graph has a cycle, which node '" +
                               escapeControls(node.name) +
                               "' is in or depends on");
  nodes = std::move(sorted);
  return Error::success();
}

static Expected<Input> readInput(const ::onnx::ValueInfoProto &value,
                                 MLIRContext &context) {
  if (!value.type().has_tensor_type())
    return createStringError("only tensors are supported");
  const auto &declared = value.type().tensor_type();
  Expected<ElementType> element =
      readElementType(&context, declared.elem_type());
  if (!element)
    return element.takeError();
  Input input{value.name(),
              UnrankedTensorType::get(element->type),
              element->isUnsigned,
              {},
              std::nullopt};
  SmallVector<int64_t> shape;
  for (const auto &size : declared.shape().dim()) {
    bool isKnown = size.has_dim_value() && size.dim_value() >= 0;
    shape.push_back(isKnown ? size.dim_value() : ShapedType::kDynamic);
    input.sizeNames.push_back(size.dim_param());
  }
  if (Error error = limits::checkShape(shape))
    return error;
  if (declared.has_shape())
    input.type = RankedTensorType::get(shape, element->type);
  return input;
}

namespace {
class GraphReader {
public:
  GraphReader(MLIRContext &context, StringRef path)
      : context(context), tensors(context, path) {}

  /// Protobuf bounds the depth of subgraphs, and so this recursion.
  Error read(::onnx::GraphProto &proto, Graph &graph);

private:
  Error read(::onnx::NodeProto &proto, NodeDescription &node);
  Error read(AttributeProto &proto, AttributeValue &value);

  MLIRContext &context;
  TensorReader tensors;
};
} // namespace

Error GraphReader::read(AttributeProto &proto, AttributeValue &value) {
  switch (proto.type()) {
  case AttributeProto::INT:
    value = proto.i();
    break;
  case AttributeProto::FLOAT:
    value = proto.f();
    break;
  case AttributeProto::STRING:
    value = proto.s();
    break;
  case AttributeProto::INTS:
    value = llvm::to_vector_of<int64_t>(proto.ints());
    break;
  case AttributeProto::FLOATS:
    value = llvm::to_vector_of<float>(proto.floats());
    break;
  case AttributeProto::STRINGS:
    value = llvm::to_vector_of<std::string>(proto.strings());
    break;
  case AttributeProto::TENSOR:
    return tensors.read(*proto.mutable_t()).moveInto(value);
  case AttributeProto::GRAPH:
    return read(*proto.mutable_g(), *value.emplace<std::shared_ptr<Graph>>(
                                        std::make_shared<Graph>()));
  default:
    break;
  }
  return Error::success();
}

Error GraphReader::read(::onnx::NodeProto &proto, NodeDescription &node) {
  node.opType = isDefaultDomain(proto.domain())
                    ? proto.op_type()
                    : proto.domain() + "." + proto.op_type();
  node.inputs.assign(proto.input().begin(), proto.input().end());
  node.outputs.assign(proto.output().begin(), proto.output().end());
  node.name = proto.name().empty() && !node.outputs.empty() ? node.outputs[0]
                                                            : proto.name();
  for (AttributeProto &attribute : *proto.mutable_attribute())
    if (Error error = read(attribute, node.attributes[attribute.name()]))
      return createStringError("node '" + escapeControls(node.name) +
                               "': " + toString(std::move(error)));
  return Error::success();
}

Error GraphReader::read(::onnx::GraphProto &proto, Graph &graph) {
  if (proto.sparse_initializer_size() != 0)
    return createStringError("sparse initializers are not supported");
  for (::onnx::TensorProto &tensor : *proto.mutable_initializer())
    if (Error error =
            tensors.read(tensor).moveInto(graph.initializers[tensor.name()]))
      return error;
  for (const auto &value : proto.input())
    if (!graph.initializers.contains(value.name()))
      if (Error error =
              readInput(value, context).moveInto(graph.inputs.emplace_back()))
        return createStringError("input '" + escapeControls(value.name()) +
                                 "': " + toString(std::move(error)));
  for (::onnx::NodeProto &node : *proto.mutable_node())
    if (Error error = read(node, graph.nodes.emplace_back()))
      return error;
  for (const auto &value : proto.output())
    graph.outputs.push_back(value.name());
  return sortNodes(graph.nodes);
}

Expected<Model> quant_ops::onnx::readModel(StringRef content, StringRef path,
                                           MLIRContext &context) {
  if (content.empty())
    return createStringError("the file is empty");
  if (content.size() > INT_MAX)
    return createStringError(
        "an ONNX file must be under 2 GiB; save the weights as "
        "external data");
  ::onnx::ModelProto proto;
  if (!proto.ParseFromArray(content.data(), static_cast<int>(content.size())))
    return createStringError("the file is cut off, or is not an ONNX model");
  if (!proto.has_graph() || proto.opset_import().empty())
    return createStringError(
        "the file is cut off, or is not an ONNX model: it lacks "
        "a graph or an opset");
  Model model;
  for (const auto &opset : proto.opset_import())
    if (isDefaultDomain(opset.domain()))
      model.opset = opset.version();
  if (Error error =
          GraphReader(context, path).read(*proto.mutable_graph(), model.graph))
    return error;
  return model;
}
