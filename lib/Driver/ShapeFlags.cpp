//===- ShapeFlags.cpp - The flag --shape ----------------------------------===//

#include "Driver/ShapeFlags.h"

#include "Analysis/Limits.h"
#include "Analysis/Names.h"
#include "Driver/Messages.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::createStringError;
using llvm::Error;

static std::optional<SmallVector<int64_t>> parseSizes(StringRef text) {
  SmallVector<int64_t> sizes;
  while (!text.empty()) {
    if ((!sizes.empty() && !text.consume_front("x") &&
         !text.consume_front(",")) ||
        text.consumeInteger(10, sizes.emplace_back()) || sizes.back() < 0)
      return std::nullopt;
  }
  return sizes;
}

static Error setShape(size_t number, ModelInput &input,
                      ArrayRef<int64_t> shape) {
  if (Error error = limits::checkShape(shape))
    return error;
  if (input.type.hasRank() &&
      failed(verifyCompatibleShape(input.type.getShape(), shape)))
    return createStringError(llvm::formatv(
        "--shape gives [{0}] for {1} of type {2}", llvm::iterator_range(shape),
        describePort("input", number, getPort(input)), Type(input.type)));
  input.type = input.type.clone(shape);
  return Error::success();
}

/// Returns whether any size has that name.
static bool setNamedSize(MutableArrayRef<ModelInput> inputs, StringRef name,
                         int64_t value) {
  bool isFound = false;
  for (ModelInput &input : inputs) {
    if (!llvm::is_contained(input.sizeNames, name))
      continue;
    isFound = true;
    auto shape = llvm::to_vector(input.type.getShape());
    for (auto [size, sizeName] : llvm::zip_equal(shape, input.sizeNames))
      size = sizeName == name ? value : size;
    input.type = input.type.clone(shape);
  }
  return isFound;
}

static std::string listSizeNames(ArrayRef<ModelInput> inputs) {
  SmallVector<StringRef> names;
  for (const ModelInput &input : inputs)
    for (StringRef name : input.sizeNames)
      if (!name.empty() && !llvm::is_contained(names, name))
        names.push_back(name);
  if (names.empty())
    return "";
  return escapeControls(
      llvm::formatv(", and those of sizes [{0}]", llvm::iterator_range(names))
          .str());
}

Error quant_ops::applyShapes(ArrayRef<std::string> flags,
                             MutableArrayRef<ModelInput> inputs) {
  SmallVector<StringRef> names;
  SmallVector<SmallVector<int64_t>> shapes;
  llvm::StringMap<int64_t> namedSizes;
  for (StringRef flag : flags) {
    auto [name, text] =
        flag.contains('=') ? flag.rsplit('=') : std::pair(StringRef(), flag);
    std::optional<SmallVector<int64_t>> sizes = parseSizes(text);
    if (!sizes)
      return createStringError("--shape=" + flag +
                               " is not of the form [name=]1x3x8x8");
    if (name.empty() || sizes->size() != 1 ||
        !setNamedSize(inputs, name, sizes->front())) {
      names.push_back(name);
      shapes.push_back(*sizes);
      continue;
    }
    int64_t &size = namedSizes.try_emplace(name, sizes->front()).first->second;
    if (size != sizes->front())
      reportWarning(
          escapeControls(llvm::formatv("--shape gives the size '{0}' twice, as "
                                       "{1} and {2}; the last is used",
                                       name, size, sizes->front())
                             .str()));
    size = sizes->front();
  }
  auto matches =
      matchPorts(names, llvm::map_to_vector(inputs, getPort), "input");
  if (!matches)
    return createStringError(toString(matches.takeError()) +
                             listSizeNames(inputs));
  for (auto [number, input, match] : llvm::enumerate(inputs, *matches))
    if (match)
      if (Error error = setShape(number, input, shapes[*match]))
        return error;
  return Error::success();
}
