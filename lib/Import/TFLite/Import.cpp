//===- Import.cpp - From TFLite to quant_ops and linalg -------------------===//

#include "Import/TFLite/Import.h"

#include "Analysis/Names.h"
#include "Import/Common/Function.h"
#include "Import/TFLite/Node.h"
#include "mlir/IR/Verifier.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::tflite;
using llvm::createStringError;
using llvm::Error;

static const OpImporter *findImporter(schema::OpCode code) {
  for (ArrayRef<OpImporter> family :
       {getActivationImporters(), getArithmeticImporters(), getImageImporters(),
        getMovementImporters(), getProductImporters()})
    for (const OpImporter &importer : family)
      if (importer.code == code)
        return &importer;
  return nullptr;
}

/// The converter names a tensor by a list of all the ops that it has fused.
static StringRef getLayerName(const Operator &op) {
  return op.outputs.empty() ? StringRef(op.name)
                            : StringRef(op.outputs[0]->name).split(';').first;
}

static Error checkSupport(const Model &model) {
  importer::UnsupportedOps unsupported;
  for (const Operator &op : model.operators)
    if (!findImporter(op.code))
      unsupported[op.name].push_back(getLayerName(op));
  if (Error error = importer::refuse(unsupported))
    return error;
  for (const Variable *input : model.inputs)
    if (!input->element.type)
      return createStringError("input '" + escapeControls(input->name) +
                               "' is " + input->getTypeName() +
                               ", which is not supported");
  return Error::success();
}

static LogicalResult checkOperands(Node &n, size_t required) {
  for (size_t i = 0; i < required; ++i)
    if (!n.has(i))
      return n.error() << "input " << i << " is missing";
  if (n.op.outputs.empty())
    return n.error() << "it has no output";
  for (Variable *input : n.op.inputs)
    if (input && failed(materialize(n.b, *input)))
      return failure();
  if (n.input(0).size() == 0)
    return n.error() << "its input ([" << n.input(0).shape()
                     << "]) must not be empty";
  for (const Variable *output : n.op.outputs)
    if (!output->element.type || llvm::is_contained(output->shape, 0))
      return n.error() << "its output (" << output->getTypeName()
                       << " of the shape [" << output->shape
                       << "]) must have elements, of a type that is supported";
  return success();
}

static LogicalResult importOperator(LayerBuilder &b, const Operator &op) {
  b.setLoc(NameLoc::get(b.getStringAttr(getLayerName(op))));
  Block &block = *b.getBlock();
  Operation *last = block.empty() ? nullptr : &block.back();
  Node n(b, op);
  const OpImporter &importer = *findImporter(op.code);
  if (failed(checkOperands(n, importer.required)))
    return failure();
  SmallVector<Tensor> results = {importer.import(n)};
  if (!results[0] || failed(importer::verifyAfter(block, last)))
    return failure();
  results.append(n.moreOutputs);
  if (results.size() != op.outputs.size())
    return n.error() << "the number of outputs (" << op.outputs.size()
                     << ") must be " << results.size();
  for (auto [result, output] : llvm::zip(results, op.outputs)) {
    if (result.shape().size() == output->shape.size() &&
        result.size() <= maxElements)
      for (int64_t axis : output->openAxes)
        output->shape[axis] = result.size(axis);
    if (result.shape() != ArrayRef(output->shape) ||
        result.element() != output->element)
      return n.error() << "its output is declared as " << output->getTypeName()
                       << " of the shape [" << output->shape << "], but is "
                       << result.type();
    if (output->value || !output->bytes.empty())
      return n.error() << "its output must not also be an input, a constant or "
                          "the output of another operator";
    output->value = result;
  }
  return success();
}

static LogicalResult importGraph(Model &model, func::FuncOp function) {
  Location loc = function.getLoc();
  Block *body = function.addEntryBlock();
  LayerBuilder b(loc, loc.getContext());
  b.setInsertionPointToStart(body);
  SmallVector<importer::Port> inputs, outputs;
  for (Variable *input : model.inputs) {
    auto type = RankedTensorType::get(input->shape, input->element.type);
    input->value = {body->addArgument(type, loc), input->element.isUnsigned};
    inputs.push_back({input->name, input->value});
  }
  for (const Operator &op : model.operators)
    if (failed(importOperator(b, op)))
      return failure();
  b.setLoc(loc);
  for (Variable *output : model.outputs) {
    if (failed(materialize(b, *output)))
      return failure();
    outputs.push_back({output->name, output->value});
  }
  importer::finishFunction(b, function, inputs, outputs);
  return success();
}

llvm::Expected<OwningOpRef<ModuleOp>> tflite::importModel(
    StringRef content, StringRef path, MLIRContext &context,
    function_ref<Error(MutableArrayRef<importer::Input>)> checkInputs) {
  auto [module, function] = importer::startModule(path, context);
  llvm::Expected<Model> model = readModel(content, context);
  if (Error error = model ? checkSupport(*model) : model.takeError())
    return createStringError(path + ": " + toString(std::move(error)));
  auto inputs = llvm::map_to_vector(model->inputs, [](const Variable *input) {
    return importer::Input{
        input->name, RankedTensorType::get(input->shape, input->element.type),
        input->element.isUnsigned,
        SmallVector<std::string>(input->shape.size()), std::nullopt};
  });
  if (Error error = checkInputs(inputs))
    return error;
  if (failed(importGraph(*model, function)))
    return createStringError("");
  return std::move(module);
}
