//===- Reductions.cpp - Reductions and softmax ----------------------------===//

#include "Import/Common/Layers.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::importer;

static Value getIdentity(LayerBuilder &b, Reduction kind, ElementType element) {
  if (kind == Reduction::Max || kind == Reduction::Min)
    return createTypeLimit(b, kind == Reduction::Min, element.isUnsigned,
                           element.type);
  return createNumber(b, element.type, kind == Reduction::Product);
}

static Value combine(LayerBuilder &b, Reduction kind, ElementType element,
                     Value x, Value result) {
  if (kind == Reduction::Max || kind == Reduction::Min)
    return createExtremum(b, kind == Reduction::Max, element.isUnsigned, x,
                          result);
  if (kind == Reduction::Product)
    return b.typed<arith::MulFOp, arith::MulIOp>(element, x, result);
  if (kind == Reduction::L2)
    x = b.op<arith::MulFOp>(x, x);
  return b.typed<arith::AddFOp, arith::AddIOp>(element, x, result);
}

Tensor importer::widenFloats(LayerBuilder &b, Tensor x) {
  bool isNarrow = x.isFloat() && x.type().getElementTypeBitWidth() < 32;
  return isNarrow ? b.cast(x, {b.getF32Type()}) : x;
}

Tensor importer::reduceAxes(LayerBuilder &b, Reduction kind, Tensor input,
                            ArrayRef<int64_t> axes, bool keepsAxes) {
  Tensor x = widenFloats(b, input);
  // A narrow integer holds neither the sum nor the count.
  if (kind == Reduction::Mean && x.type().getElementTypeBitWidth() < 32)
    x = b.cast(x, {b.getI64Type()});
  ElementType element = x.element();
  Sizes kept = b.sizes(x);
  Index count = 1;
  for (int64_t axis : axes)
    count = count * std::exchange(kept[axis], 1);
  // The mean of no integers is 0.
  count = b.solver.simplify(x.isFloat() ? count : count.max(1));
  auto update = [&](Value next, Value result) {
    return combine(b, kind, element, next, result);
  };
  x = x.with(reduceDims(b, x, axes, getIdentity(b, kind, element), update));
  if (kind == Reduction::L2)
    x = b.map<math::SqrtOp>(x);
  if (kind == Reduction::Mean)
    x = b.map(x, [&](ValueRange v) {
      return b.typed<arith::DivFOp, arith::DivSIOp, arith::DivUIOp>(
          element, v[0], b.toNumber(count, element.type));
    });
  x = b.cast(x, input.element());
  return keepsAxes ? b.reshape(x, kept) : x;
}

Tensor importer::buildSoftmax(LayerBuilder &b, Tensor x, int64_t axis) {
  Value init = createEmptyLike(b, x, x.scalarType());
  return linalg::SoftmaxOp::create(b, x.type(), x, init, axis)->getResult(0);
}

Tensor importer::buildLogSoftmax(LayerBuilder &b, Tensor x, int64_t axis) {
  x = b.map<arith::SubFOp>({x, reduceAxes(b, Reduction::Max, x, axis)});
  Tensor sum = reduceAxes(b, Reduction::Sum, b.map<math::ExpOp>(x), axis);
  return b.map<arith::SubFOp>({x, b.map<math::LogOp>(sum)});
}
