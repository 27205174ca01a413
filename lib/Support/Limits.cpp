//===- Limits.cpp - What the tools refuse to take on ----------------------===//

#include "Support/Limits.h"

#include "Support/Files.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Operation.h"

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::Error;

Error limits::checkShape(ArrayRef<int64_t> shape) {
  if (static_cast<int64_t>(shape.size()) > maxRank)
    return makeError("rank " + Twine(shape.size()) + " is over the limit of " +
                     Twine(maxRank));
  // Empty dimensions count as 1 too, so that no stride can overflow.
  int64_t count = 1;
  for (int64_t size : shape)
    if (llvm::MulOverflow(count, std::max<int64_t>(size, 1), count) ||
        count > maxElements)
      return makeError("the element count is over the limit of " +
                       Twine(maxElements));
  return Error::success();
}

/// Returns the position of the last character of the string, comment or arrow
/// that starts at `position`, or else `position`.
static size_t skipToken(StringRef text, size_t position) {
  StringRef rest = text.substr(position);
  if (rest.starts_with("//"))
    return std::min(text.find_first_of("\r\n", position), text.size());
  if (rest.starts_with("->") || rest.starts_with(">=") ||
      rest.starts_with("<="))
    return position + 1;
  if (rest.front() != '"')
    return position;
  for (++position; position < text.size() && text[position] != '"'; ++position)
    position += text[position] == '\\';
  return position;
}

/// Upstream's parser of affine expressions recurses for each of these.
static bool startsWithOperator(StringRef text) {
  return StringRef("+-*").contains(text.front()) || text.starts_with("mod ") ||
         text.starts_with("floordiv") || text.starts_with("ceildiv");
}

Error limits::checkNesting(StringRef text, StringRef fileName) {
  int64_t depth = 0, operators = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (size_t end = skipToken(text, i); end != i) {
      i = end;
      continue;
    }
    depth += StringRef("([{<").contains(text[i]);
    depth -= depth > 0 && StringRef(")]}>").contains(text[i]);
    operators = StringRef(",:=").contains(text[i])
                    ? 0
                    : operators + startsWithOperator(text.substr(i));
    if (depth <= maxNesting && operators <= maxOperators)
      continue;
    return makeError(
        fileName + ":" + Twine(text.take_front(i).count('\n') + 1) +
        (depth > maxNesting
             ? ": brackets nest deeper than the limit of "
             : ": an expression has more operators than the limit of ") +
        Twine(depth > maxNesting ? maxNesting : maxOperators));
  }
  return Error::success();
}

static LogicalResult checkTypes(Operation *op, TypeRange types) {
  for (Type type : types) {
    auto shaped = dyn_cast<ShapedType>(type);
    if (!shaped || !shaped.hasRank())
      continue;
    if (Error error = limits::checkShape(shaped.getShape()))
      return emitError(op->getLoc())
             << toString(std::move(error)) << " in " << type;
  }
  return success();
}

/// Upstream takes a resource's size on trust.
static LogicalResult checkResource(Operation *op, Attribute attribute) {
  auto resource = dyn_cast<DenseResourceElementsAttr>(attribute);
  if (!resource || !resource.getRawHandle().getBlob() ||
      !resource.getElementType().isIntOrFloat())
    return success();
  uint64_t size =
      resource.getNumElements() *
      llvm::divideCeil(resource.getType().getElementTypeBitWidth(), 8);
  if (resource.getData().size() == size)
    return success();
  return emitError(op->getLoc())
         << resource.getType() << " takes " << size
         << " bytes, but its resource has " << resource.getData().size();
}

LogicalResult limits::checkShapes(Operation *root) {
  WalkResult result = root->walk([](Operation *op) -> WalkResult {
    if (failed(checkTypes(op, op->getResultTypes())))
      return failure();
    for (Region &region : op->getRegions())
      for (Block &block : region)
        if (failed(checkTypes(op, block.getArgumentTypes())))
          return failure();
    for (StringAttr name : op->getName().getAttributeNames())
      if (Attribute value = op->getAttr(name);
          value && failed(checkResource(op, value)))
        return failure();
    return success();
  });
  return failure(result.wasInterrupted());
}
