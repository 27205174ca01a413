//===- HostAttributes.cpp - Attributes that a host puts on ops ------------===//

#include "Dialect/HostAttributes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "quant-ops/Dialect/QuantOps.h"

using namespace mlir;
using namespace mlir::quant_ops;

StringAttr quant_ops::findSimilarAttribute(Operation *op, StringRef name) {
  for (StringAttr known : op->getName().getAttributeNames())
    if (name.edit_distance_insensitive(known) <= 1)
      return known;
  return {};
}

void quant_ops::forwardHostAttributes(Operation *from, Operation *to) {
  // A named linalg op caches its indexing maps in a discardable attribute.
  for (NamedAttribute attr : from->getDiscardableAttrs())
    if (attr.getName() != "linalg.memoized_indexing_maps" &&
        !findSimilarAttribute(to, attr.getName()))
      to->setDiscardableAttr(attr.getName(), attr.getValue());
}

Value quant_ops::withHostAttributes(Operation *from, Value result) {
  Operation *source = result.getDefiningOp();
  while (isa<tensor::CastOp, tensor::CollapseShapeOp, MakePerTensorOp,
             MakePerChannelOp, MakePerBlockOp, MakeCustomOp>(source))
    source = source->getOperand(0).getDefiningOp();
  forwardHostAttributes(from, source);
  return result;
}
