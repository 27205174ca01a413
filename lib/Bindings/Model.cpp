//===- Model.cpp - A program that is ready to run -------------------------===//

#include "Bindings/Model.h"

#include "Driver/Cache.h"
#include "Driver/Session.h"
#include "Numerics/Scalars.h"
#include "Runtime/Executable.h"
#include "mlir/AsmParser/AsmParser.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

Error quant_ops::addDiagnostics(Error error, StringRef diagnostics) {
  std::string message = diagnostics.str() + toString(std::move(error));
  return createStringError(StringRef(message).rtrim());
}

Model::Model() = default;
Model::~Model() = default;

/// Moves the types to our own context, and gives each port a name of its own.
void Model::adopt(MutableArrayRef<Port> ports, StringRef role) {
  for (auto [number, port] : llvm::enumerate(ports)) {
    port.type = cast<TensorType>(
        parseType(llvm::formatv("{0}", port.type).str(), &context));
    if (port.name.empty())
      port.name = (role + Twine(number)).str();
  }
}

Error Model::compile(StringRef path, unsigned threads, StringRef cache,
                     raw_ostream &diagnostics) {
  CompileOptions options;
  if (Error error =
          cpu::Machine::resolve("", "", "", threads).moveInto(options.machine))
    return error;
  onnx::ImportOptions importOptions;
  importOptions.dynamicShapes = true;
  Session session(importOptions, diagnostics);
  auto module = session.load(path, [&](MutableArrayRef<ModelInput> inputs) {
    for (const ModelInput &input : inputs)
      sizeNames.push_back(input.sizeNames);
    return Error::success();
  });
  if (!module)
    return module.takeError();
  if (Error error = prepareEntry(**module, "").moveInto(signature))
    return error;
  insertRuntimeChecks(**module, session.hasImported());
  Expected<Image> image = compileImage(**module, options, cache);
  if (!image)
    return image.takeError();
  if (Error error = image->ownConstants())
    return error;
  // A result may have more static sizes than it was declared with.
  for (const auto &[number, shape] : image->convention.staticResults)
    signature.results[number].type =
        signature.results[number].type.clone(shape);
  adopt(signature.inputs, "input");
  adopt(signature.results, "output");
  return Executable::load(std::move(*image), signature, options)
      .moveInto(executable);
}

Expected<std::unique_ptr<Model>> Model::open(StringRef path, unsigned threads,
                                             StringRef cache,
                                             std::string &warnings) {
  std::unique_ptr<Model> model(new Model());
  llvm::raw_string_ostream diagnostics(warnings);
  Error error = model->compile(path, threads, cache, diagnostics);
  returnFreeMemory();
  if (error)
    return addDiagnostics(std::move(error), warnings);
  return model;
}

/// Binding clears the spare bits of narrow elements, so an array of the
/// caller's that has any set is replaced by a copy.
static Error bindInput(Array &array, const Port &port) {
  unsigned width = getScalarWidth(port.type.getElementType());
  if (width < 8 &&
      llvm::any_of(
          array.getBytes(),
          [&](char byte) { return static_cast<uint8_t>(byte) >> width; })) {
    Expected<Array> copy =
        Array::allocate(array.getDType(), array.getShape(), GuardPages::None);
    if (!copy)
      return copy.takeError();
    llvm::copy(array.getBytes(), copy->getBytes().data());
    array = std::move(*copy);
  }
  return array.bindTo(port.type, port.isUnsigned);
}

Error Model::run(MutableArrayRef<Array> inputs,
                 MutableArrayRef<std::optional<Array>> results) {
  for (auto [number, array, port] : llvm::enumerate(inputs, signature.inputs))
    if (Error error = bindInput(array, port))
      return createStringError(describePort("argument", number, port) + ": " +
                               toString(std::move(error)));
  std::scoped_lock lock(mutex);
  Error error = executable->run(
      llvm::to_vector_of<const Array *>(llvm::make_pointer_range(inputs)),
      results);
  return llvm::handleErrors(std::move(error), [&](const FailedCheck &check) {
    std::string message = check.getMessage();
    for (auto [number, array, port] : llvm::enumerate(inputs, signature.inputs))
      message += "\n  " + describePort("argument", number, port) + " is " +
                 array.describe();
    return createStringError(message);
  });
}
