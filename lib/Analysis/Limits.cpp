//===- Limits.cpp - What the tools refuse to take on ----------------------===//

#include "Analysis/Limits.h"

#include "Numerics/Scalars.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Operation.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::createStringError;
using llvm::Error;

Error limits::checkShape(ArrayRef<int64_t> shape) {
  if (static_cast<int64_t>(shape.size()) > maxRank)
    return createStringError("rank " + Twine(shape.size()) +
                             " is over the limit of " + Twine(maxRank));
  // Empty dimensions count as 1 too, so that no stride can overflow.
  int64_t count = 1;
  for (int64_t size : shape)
    if (llvm::MulOverflow(count, std::max<int64_t>(size, 1), count) ||
        count > maxElements)
      return createStringError("the element count is over the limit of " +
                               Twine(maxElements));
  return Error::success();
}

std::string limits::describeDeepNesting() {
  return "types, attributes or locations nest deeper than the limit of " +
         std::to_string(limits::maxAttributeNesting);
}

namespace {
/// Measures nesting in parsed IR, which bytecode needs. Unlike upstream's
/// walkers, it recurses no further than the limit.
class NestingCheck {
public:
  bool isTooDeep(Operation *op) {
    auto isDeep = [&](auto element) {
      return measure(element, 0) > limits::maxAttributeNesting;
    };
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (BlockArgument argument : block.getArguments())
          if (isDeep(argument.getType()) ||
              isDeep(LocationAttr(argument.getLoc())))
            return true;
    return isDeep(LocationAttr(op->getLoc())) ||
           isDeep(op->getAttrDictionary()) ||
           llvm::any_of(op->getResultTypes(), isDeep);
  }

private:
  /// Returns the levels below `element`, or enough to be over the limit.
  template <typename Element>
  int64_t measure(Element element, int64_t above) {
    if (above > limits::maxAttributeNesting)
      return above;
    // The entry also ends the walk of a type that refers to itself.
    auto [known, isNew] = depths.try_emplace(element.getAsOpaquePointer(), 0);
    if (!isNew)
      return known->second;
    int64_t depth = 0;
    auto visit = [&](auto inner) {
      depth = std::max(depth, measure(inner, above + 1) + 1);
    };
    element.walkImmediateSubElements(visit, visit);
    return depths[element.getAsOpaquePointer()] = depth;
  }

  DenseMap<const void *, int64_t> depths;
};
} // namespace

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
      !resource.getElementType().isIntOrIndexOrFloat())
    return success();
  unsigned width = getScalarWidth(resource.getElementType());
  uint64_t size = resource.getNumElements() * llvm::divideCeil(width, 8);
  if (resource.getData().size() == size)
    return success();
  return emitError(op->getLoc())
         << resource.getType() << " takes " << size
         << " bytes, but its resource has " << resource.getData().size();
}

static LogicalResult checkShapesOf(Operation *op) {
  for (Region &region : op->getRegions())
    for (Block &block : region)
      if (failed(checkTypes(op, block.getArgumentTypes())))
        return failure();
  return checkTypes(op, op->getResultTypes());
}

LogicalResult limits::checkShapes(Operation *root) {
  WalkResult result =
      root->walk([](Operation *op) -> WalkResult { return checkShapesOf(op); });
  return failure(result.wasInterrupted());
}

LogicalResult limits::checkProgram(Operation *root) {
  NestingCheck nesting;
  WalkResult result = root->walk([&](Operation *op) -> WalkResult {
    // The op's own location may be what is too deep to print.
    if (nesting.isTooDeep(op))
      return LogicalResult(emitError(UnknownLoc::get(op->getContext()))
                           << "in '" << op->getName() << "', "
                           << describeDeepNesting());
    if (failed(checkShapesOf(op)))
      return failure();
    for (StringAttr name : op->getName().getAttributeNames())
      if (Attribute value = op->getAttr(name);
          value && failed(checkResource(op, value)))
        return failure();
    return success();
  });
  return failure(result.wasInterrupted());
}
