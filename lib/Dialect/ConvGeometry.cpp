//===- ConvGeometry.cpp - The sizes of a convolution ----------------------===//

#include "Dialect/ConvGeometry.h"

#include "Dialect/Shapes.h"

using namespace mlir;
using namespace mlir::quant_ops;

ConvGeometry::ConvGeometry(unsigned spatialRank, bool transposed)
    : spatialRank(spatialRank), transposed(transposed), strides(spatialRank, 1),
      dilations(spatialRank, 1), padBegin(spatialRank, 0),
      padEnd(spatialRank, 0), outputPadding(spatialRank, 0) {}

ConvGeometry::ConvGeometry(Operation *op)
    : ConvGeometry(getShapeOf(op->getOperand(0)).size() - 2,
                   isa<ConvTransposeOp>(op)) {
  auto read = [&](SmallVectorImpl<int64_t> &values,
                  std::optional<ArrayRef<int64_t>> array, size_t start = 0) {
    if (array)
      values.assign(array->slice(start, spatialRank));
  };
  auto readCommon = [&](auto conv) {
    groups = conv.getGroups();
    channelsLast = conv.getChannelsLast();
    read(strides, conv.getStrides());
    read(dilations, conv.getDilations());
    read(padBegin, conv.getPadding());
    read(padEnd, conv.getPadding(), spatialRank);
  };
  if (auto conv = dyn_cast<ConvTransposeOp>(op)) {
    readCommon(conv);
    read(outputPadding, conv.getOutputPadding());
  } else {
    readCommon(cast<ConvOp>(op));
  }
}

Value ConvGeometry::build(ImplicitLocOpBuilder &b, Value lhs, Value rhs,
                          Value bias, Type elementType) const {
  auto padding = padBegin;
  padding.append(padEnd);
  if (transposed)
    return ConvTransposeOp::create(b, lhs, rhs, bias, elementType, strides,
                                   dilations, padding, groups, channelsLast,
                                   outputPadding);
  return ConvOp::create(b, lhs, rhs, bias, elementType, strides, dilations,
                        padding, groups, channelsLast);
}
