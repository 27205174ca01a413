//===- TensorReader.cpp - The data of an ONNX tensor ----------------------===//

#include "Import/Onnx/TensorReader.h"

#include "Analysis/Limits.h"
#include "Analysis/Names.h"
#include "Builder/Tensors.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/Builders.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <onnx/onnx_pb.h>

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
using ::onnx::TensorProto;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

Expected<ElementType> quant_ops::onnx::readElementType(MLIRContext *context,
                                                       int64_t code) {
  Builder b(context);
  // The codes are spelled out since the protobuf classes predate the last ones.
  const std::pair<int64_t, ElementType> types[] = {
      {1, {b.getF32Type()}},
      {2, {b.getI8Type(), true}},
      {3, {b.getI8Type()}},
      {4, {b.getI16Type(), true}},
      {5, {b.getI16Type()}},
      {6, {b.getI32Type()}},
      {7, {b.getI64Type()}},
      {9, {b.getI1Type(), true}},
      {10, {b.getF16Type()}},
      {11, {b.getF64Type()}},
      {12, {b.getI32Type(), true}},
      {13, {b.getI64Type(), true}},
      {16, {b.getBF16Type()}},
      {17, {b.getType<Float8E4M3FNType>()}},
      {18, {b.getType<Float8E4M3FNUZType>()}},
      {19, {b.getType<Float8E5M2Type>()}},
      {20, {b.getType<Float8E5M2FNUZType>()}},
      {21, {b.getI4Type(), true}},
      {22, {b.getI4Type()}},
      {23, {b.getType<Float4E2M1FNType>()}},
      {24, {b.getType<Float8E8M0FNUType>()}},
      {25, {b.getI2Type(), true}},
      {26, {b.getI2Type()}}};
  for (const auto &[known, type] : types)
    if (known == code)
      return type;
  return createStringError(
      "ONNX's element type " + Twine(code) +
      " is not supported; nor are strings and complex numbers");
}

/// Whether `file` is under `folder`. Neither is resolved here, so a link in
/// place of the folder leads nowhere.
static bool isInside(StringRef file, StringRef folder) {
  return file.consume_front(folder) &&
         (folder == "/" || file.starts_with(path::get_separator()));
}

/// Whether `file` is a blob that the Hugging Face snapshot around `folder` may
/// link to. A snapshot is `CACHE/KIND--NAME/snapshots/REVISION`, and its blobs
/// are in `CACHE/KIND--NAME/blobs` or, if they are shared, in `CACHE/blobs`.
static bool isBlobOfSnapshot(StringRef file, StringRef folder) {
  for (; !folder.empty(); folder = path::parent_path(folder)) {
    StringRef repository = path::parent_path(folder);
    if (path::filename(folder) != "snapshots" ||
        !path::filename(repository).contains("--"))
      continue;
    for (SmallString<128> blobs : {repository, path::parent_path(repository)})
      if (path::append(blobs, "blobs"); isInside(file, blobs))
        return true;
  }
  return false;
}

/// Whether the model may read the real path `file`. A link can come with a
/// model in an archive, so what counts is where it leads.
static bool belongsToModel(StringRef file, StringRef modelPath) {
  SmallString<128> folder, model;
  if (fs::real_path(
          path::has_parent_path(modelPath) ? path::parent_path(modelPath) : ".",
          folder))
    return false;
  if (isInside(file, folder))
    return true;
  return !fs::real_path(modelPath, model) &&
         (isInside(file, path::parent_path(model)) ||
          (isBlobOfSnapshot(model, folder) && isBlobOfSnapshot(file, folder)));
}

/// Returns the real path of `location`, which must stay in the model's folder.
static Expected<std::string> locate(StringRef location, StringRef modelPath) {
  auto makeEscapeError = [&] {
    return createStringError("its external data '" + location +
                             "' is outside the model's folder");
  };
  SmallString<128> joined(location), real;
  path::remove_dots(joined, /*remove_dot_dot=*/true);
  if (path::is_absolute(joined) || *path::begin(joined) == "..")
    return makeEscapeError();
  joined = path::parent_path(modelPath);
  path::append(joined, location);
  if (location.contains('\0') || fs::real_path(joined, real) ||
      !fs::is_regular_file(real))
    return createStringError("its external data '" + joined + "' is missing");
  if (belongsToModel(real, modelPath))
    return real.str().str();
  return makeEscapeError();
}

static Expected<std::unique_ptr<llvm::MemoryBuffer>>
readExternalData(const TensorProto &tensor, StringRef modelPath,
                 uint64_t size) {
  StringRef location;
  uint64_t offset = 0, length = 0, fileSize = 0;
  for (const auto &entry : tensor.external_data()) {
    StringRef key = entry.key(), value = entry.value();
    if (key == "location")
      location = value;
    else if ((key == "offset" && value.getAsInteger(10, offset)) ||
             (key == "length" && value.getAsInteger(10, length)))
      return createStringError("the " + key +
                               " of its external data is not a number");
  }
  // A length of 0 is the same as none.
  if (length == 0)
    length = size;
  Expected<std::string> file = locate(location, modelPath);
  if (!file)
    return file.takeError();
  if (fs::file_size(*file, fileSize) || offset > fileSize ||
      length > fileSize - offset)
    return createStringError(
        llvm::formatv("its external data is cut off: '{0}' has {1} "
                      "bytes, but {2} are needed from offset {3}",
                      location, fileSize, length, offset));
  auto buffer = llvm::MemoryBuffer::getFileSlice(*file, length, offset);
  if (!buffer)
    return createStringError("cannot read '" + location +
                             "': " + buffer.getError().message());
  return std::move(*buffer);
}

/// Returns the values of the typed fields as `raw_data` would hold them.
static std::string packFields(const TensorProto &tensor, size_t size) {
  std::string bytes;
  auto append = [&](const auto &values) {
    for (auto value : values)
      bytes.append(reinterpret_cast<const char *>(&value),
                   std::min(size, sizeof value));
  };
  append(tensor.float_data());
  append(tensor.double_data());
  append(tensor.int32_data());
  append(tensor.int64_data());
  append(tensor.uint64_data());
  return bytes;
}

TypedAttr TensorReader::makeAttribute(RankedTensorType type, StringRef bytes) {
  if (type.getElementType().isInteger(1))
    return DenseElementsAttr::get(
        type, SmallVector<bool>(bytes.begin(), bytes.end()));
  // Parameters and biases stay where folders can read them.
  constexpr size_t maxDenseMatrix = 4096, maxDenseVector = 1 << 18;
  bool isVector = type.getRank() == 1 && !type.getElementType().isInteger(8);
  ArrayRef<char> data(bytes.data(), bytes.size());
  if (bytes.size() <= (isVector ? maxDenseVector : maxDenseMatrix) ||
      llvm::all_of(bytes, [](char byte) { return byte == 0; }))
    return DenseElementsAttr::getFromRawBuffer(type, data);
  return DenseResourceElementsAttr::get(
      type, "weight" + std::to_string(numResources++), copyToBlob(data));
}

Expected<TensorLiteral> TensorReader::decode(TensorProto &tensor) {
  Expected<ElementType> element = readElementType(&context, tensor.data_type());
  if (!element)
    return element.takeError();
  auto shape = llvm::to_vector_of<int64_t>(tensor.dims());
  if (llvm::any_of(shape, [](int64_t size) { return size < 0; }))
    return createStringError("its shape has a negative size");
  if (Error error = limits::checkShape(shape))
    return error;
  auto type = RankedTensorType::get(shape, element->type);
  unsigned width = type.getElementTypeBitWidth();
  bool isPacked = width == 2 || width == 4;
  int64_t size = llvm::divideCeilSigned(
      type.getNumElements() * (width == 1 ? 8 : width), 8);

  std::string owned = std::move(*tensor.mutable_raw_data());
  std::unique_ptr<llvm::MemoryBuffer> external;
  if (tensor.data_location() == TensorProto::EXTERNAL) {
    if (Error error =
            readExternalData(tensor, modelPath, size).moveInto(external))
      return error;
  } else if (owned.empty()) {
    owned = packFields(tensor, llvm::divideCeil(width, 8));
  }
  StringRef bytes = external ? external->getBuffer() : owned;
  if (static_cast<int64_t>(bytes.size()) != size)
    return createStringError(llvm::formatv(
        "its data does not fit its shape: {0} takes {1} bytes, but it has {2}",
        type, size, bytes.size()));
  auto stored = isPacked
                    ? RankedTensorType::get(size, IntegerType::get(&context, 8))
                    : type;
  return TensorLiteral{makeAttribute(stored, bytes), type, element->isUnsigned};
}

Expected<TensorLiteral> TensorReader::read(TensorProto &tensor) {
  Expected<TensorLiteral> constant = decode(tensor);
  if (!constant)
    return createStringError("tensor '" + escapeControls(tensor.name()) +
                             "': " + toString(constant.takeError()));
  return constant;
}
