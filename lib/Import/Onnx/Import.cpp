//===- Import.cpp - From ONNX to quant_ops and linalg ---------------------===//

#include "Import/Onnx/Import.h"

#include "Analysis/Limits.h"
#include "Analysis/Names.h"
#include "Import/Onnx/GraphImporter.h"
#include "Import/Onnx/Node.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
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
  if (Error error =
          resolveSizes(model->graph.inputs, options.dynamicShapes, loc))
    return error;

  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  OpBuilder b(module->getBodyRegion());
  auto function =
      func::FuncOp::create(b, loc, "main", b.getFunctionType({}, {}));
  if (failed(importGraph(*model, function, options)))
    return createStringError("");
  return module;
}
