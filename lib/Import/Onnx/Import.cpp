//===- Import.cpp - From ONNX to quant_ops and linalg ---------------------===//

#include "Import/Onnx/Import.h"

#include "Analysis/Limits.h"
#include "Analysis/Names.h"
#include "Import/Common/Function.h"
#include "Import/Onnx/GraphImporter.h"
#include "Import/Onnx/Node.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;
using llvm::createStringError;
using llvm::Error;

/// An older form of an op differs in its attributes or inputs, and is refused
/// for those.
static constexpr int64_t newestOpset = 26;

static void collectUnsupported(const Graph &graph,
                               importer::UnsupportedOps &unsupported) {
  for (const NodeDescription &node : graph.nodes) {
    if (node.opType != "If" && !findImporter(node.opType))
      unsupported[node.opType].push_back(node.name);
    for (const auto &attribute : node.attributes)
      if (const auto *inner =
              std::get_if<std::shared_ptr<Graph>>(&attribute.second))
        collectUnsupported(**inner, unsupported);
  }
}

static Error checkSupport(const Model &model, Location loc) {
  importer::UnsupportedOps unsupported;
  collectUnsupported(model.graph, unsupported);
  if (Error error = importer::refuse(unsupported))
    return error;
  if (model.opset > newestOpset)
    emitWarning(loc) << "opset " << model.opset << " is read as " << newestOpset
                     << ", the newest that is known";
  return Error::success();
}

/// Checks that sizes of one name agree, and gives each open size a value unless
/// it may stay dynamic.
static Error resolveSizes(MutableArrayRef<Input> inputs, bool staysDynamic,
                          Location loc) {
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
      if (ShapedType::isStatic(size) || (staysDynamic && !named.contains(name)))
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

llvm::Expected<OwningOpRef<ModuleOp>>
onnx::importModel(StringRef content, StringRef path, MLIRContext &context,
                  function_ref<Error(MutableArrayRef<Input>)> bindInputs,
                  ImportOptions options) {
  auto [module, function] = importer::startModule(path, context);
  Location loc = function.getLoc();
  llvm::Expected<Model> model = readModel(content, path, context);
  if (Error error = model ? checkSupport(*model, loc) : model.takeError())
    return createStringError(path + ": " + toString(std::move(error)));
  if (Error error = bindInputs(model->graph.inputs))
    return error;
  if (Error error =
          resolveSizes(model->graph.inputs, options.dynamicShapes, loc))
    return error;

  if (failed(importGraph(*model, function, options)))
    return createStringError("");
  return std::move(module);
}
