//===- Model.cpp - A TFLite file whose indices are in range ---------------===//

#include "Import/TFLite/Model.h"

#include "Analysis/Limits.h"
#include "Analysis/Names.h"
#include "Import/TFLite/Import.h"
#include "mlir/IR/Builders.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::tflite;
using llvm::Error;
using llvm::Expected;
using schema::ElementType;

template <typename... Values>
static Error fail(const char *format, Values &&...values) {
  return llvm::createStringError(escapeControls(
      llvm::formatv(format, std::forward<Values>(values)...).str()));
}

/// A vector that is left out is empty.
template <typename T>
static size_t getSize(const flatbuffers::Vector<T> *vector) {
  return vector ? vector->size() : 0;
}

/// The verifier does not check that numbers of 8 bytes are aligned.
template <typename T>
static SmallVector<T> copyNumbers(const flatbuffers::Vector<T> *vector) {
  SmallVector<T> numbers(getSize(vector));
  if (!numbers.empty())
    std::memcpy(numbers.data(), vector->Data(), numbers.size() * sizeof(T));
  return numbers;
}

std::string Variable::getTypeName() const {
  StringRef known = EnumNameElementType(type);
  return known.empty() ? "type " + std::to_string(int(type)) : known.str();
}

SmallVector<float> Variable::getScales() const {
  return copyNumbers(quantization ? quantization->scales() : nullptr);
}

SmallVector<int64_t> Variable::getZeroPoints() const {
  return copyNumbers(quantization ? quantization->zero_points() : nullptr);
}

static importer::ElementType getElement(ElementType type, Builder b) {
  switch (type) {
  case ElementType::FLOAT32:
    return {b.getF32Type()};
  case ElementType::INT8:
  case ElementType::UINT8:
    return {b.getI8Type(), type == ElementType::UINT8};
  case ElementType::INT16:
    return {b.getI16Type()};
  case ElementType::INT32:
    return {b.getI32Type()};
  case ElementType::INT64:
    return {b.getI64Type()};
  default:
    return {};
  }
}

static Expected<StringRef> readBuffer(const schema::Model &file,
                                      StringRef content, uint32_t number) {
  // The first buffer stands for none.
  if (number == 0)
    return "";
  if (number >= getSize(file.buffers()))
    return fail("its buffer ({0}) must be below the number of buffers ({1})",
                number, getSize(file.buffers()));
  const schema::Buffer &buffer = *file.buffers()->Get(number);
  if (getSize(buffer.data()))
    return StringRef(reinterpret_cast<const char *>(buffer.data()->data()),
                     buffer.data()->size());
  if (buffer.offset() > content.size() ||
      buffer.size() > content.size() - buffer.offset())
    return fail(
        "its {0} bytes at offset {1} must lie in the file, which has {2}",
        buffer.size(), buffer.offset(), content.size());
  return content.substr(buffer.offset(), buffer.size());
}

static Error readVariable(const schema::Model &file, StringRef content,
                          const schema::Tensor &tensor, Variable &variable) {
  if (getSize(tensor.shape()) > limits::maxRank)
    return fail("its rank ({0}) must be at most {1}", getSize(tensor.shape()),
                limits::maxRank);
  int64_t count = 1;
  llvm::append_range(variable.shape, copyNumbers(tensor.shape()));
  for (int64_t size : variable.shape)
    if (size < 0 || (count *= size) > maxElements)
      return fail("its shape ([{0}]) must be static, with at most {1} elements",
                  llvm::iterator_range(variable.shape), maxElements);
  for (auto [axis, size] : llvm::enumerate(copyNumbers(tensor.signature())))
    if (size < 0 && axis < variable.shape.size() && variable.shape[axis] == 1)
      variable.openAxes.push_back(static_cast<int64_t>(axis));
  if (tensor.sparsity() || tensor.is_variable())
    return fail("it is {0}, which is not supported",
                tensor.sparsity() ? "sparse" : "a variable");
  if (tensor.quantization() && tensor.quantization()->custom_kind())
    return fail("its quantization is not by a scale and a zero point");

  Expected<StringRef> bytes = readBuffer(file, content, tensor.buffer());
  if (!bytes)
    return bytes.takeError();
  variable.bytes = {bytes->data(), bytes->size()};
  if (bytes->empty() || !variable.element.type)
    return Error::success();
  size_t needed = count * variable.element.type.getIntOrFloatBitWidth() / 8;
  if (bytes->size() != needed)
    return fail(
        "its buffer has {0} bytes, but {1} of the shape [{2}] needs {3}",
        bytes->size(), variable.getTypeName(),
        llvm::iterator_range(variable.shape), needed);
  return Error::success();
}

static Error findVariables(Model &model,
                           const flatbuffers::Vector<int32_t> *numbers,
                           const Twine &role, bool mayBeLeftOut,
                           SmallVectorImpl<Variable *> &variables) {
  for (int32_t number : copyNumbers(numbers)) {
    if (number < (mayBeLeftOut ? -1 : 0) ||
        number >= llvm::size(model.variables))
      return fail("{0} is tensor {1}, but the graph has {2} tensors",
                  role.str(), number, model.variables.size());
    variables.push_back(number < 0 ? nullptr : &model.variables[number]);
  }
  return Error::success();
}

static Error readOperator(const schema::Model &file, Model &model,
                          const schema::Operator &table) {
  std::string title = "operator " + std::to_string(model.operators.size());
  if (table.kind() >= getSize(file.kinds()))
    return fail("the code of {0} is number {1}, but the file lists {2} codes",
                title, table.kind(), getSize(file.kinds()));
  const schema::OperatorKind &kind = *file.kinds()->Get(table.kind());
  Operator &op = model.operators.emplace_back();
  op.table = &table;
  op.code =
      std::max(kind.code(), static_cast<schema::OpCode>(kind.short_code()));
  op.name = EnumNameOpCode(op.code);
  if (op.code == schema::OpCode::CUSTOM && kind.custom_name())
    op.name = "the custom op " + kind.custom_name()->str();
  else if (op.name.empty())
    op.name = "the builtin op " + std::to_string(int(op.code));
  if (Error error = findVariables(model, table.inputs(), "an input of " + title,
                                  /*mayBeLeftOut=*/true, op.inputs))
    return error;
  return findVariables(model, table.outputs(), "an output of " + title,
                       /*mayBeLeftOut=*/false, op.outputs);
}

static Expected<const schema::Model *> verifyFile(StringRef content) {
  if (!isModel(content))
    return fail("this is not a TFLite model, which has 'TFL3' at byte 4");
  // Only buffers may lie past the size that FlatBuffers can address.
  StringRef tables = content.take_front(FLATBUFFERS_MAX_BUFFER_SIZE - 1);
  flatbuffers::Verifier verifier(tables.bytes_begin(), tables.size());
  if (!schema::VerifyModelBuffer(verifier))
    return fail("the file is cut off or damaged: an offset or a length in it "
                "does not fit its {0} bytes",
                content.size());
  const schema::Model *file = schema::GetModel(content.data());
  if (file->version() != 3)
    return fail("the schema's version ({0}) must be 3", file->version());
  if (!getSize(file->graphs()))
    return fail("the model has no graph");
  for (size_t i = 0; i < getSize(file->metadata()); ++i)
    if (flatbuffers::GetString(file->metadata()->Get(i)->name()) ==
        "COMPRESSION_METADATA")
      return fail("its weights are compressed, which is not supported");
  return file;
}

Expected<Model> tflite::readModel(StringRef content, MLIRContext &context) {
  Expected<const schema::Model *> file = verifyFile(content);
  if (!file)
    return file.takeError();
  const schema::Graph &graph = *(*file)->graphs()->Get(0);
  Model model;
  model.variables.resize(getSize(graph.tensors()));
  for (auto [number, variable] : llvm::enumerate(model.variables)) {
    const schema::Tensor &tensor = *graph.tensors()->Get(number);
    variable.name = flatbuffers::GetString(tensor.name());
    if (variable.name.empty())
      variable.name = "tensor" + std::to_string(number);
    variable.type = tensor.type();
    variable.element = getElement(tensor.type(), Builder(&context));
    variable.quantization = tensor.quantization();
    if (Error error = readVariable(**file, content, tensor, variable))
      return fail("tensor '{0}': {1}", variable.name,
                  toString(std::move(error)));
  }
  for (size_t i = 0; i < getSize(graph.operators()); ++i)
    if (Error error = readOperator(**file, model, *graph.operators()->Get(i)))
      return error;
  if (Error error = findVariables(model, graph.inputs(), "an input",
                                  /*mayBeLeftOut=*/false, model.inputs))
    return error;
  if (Error error = findVariables(model, graph.outputs(), "an output",
                                  /*mayBeLeftOut=*/false, model.outputs))
    return error;
  return model;
}
