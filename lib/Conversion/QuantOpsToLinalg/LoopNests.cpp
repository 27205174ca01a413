//===- LoopNests.cpp - The loops of convolutions and matmuls --------------===//

#include "Conversion/QuantOpsToLinalg/Lowering.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::quant_ops;

using SumFn = function_ref<Value(const LoopNest &)>;

static SmallVector<Value, 2> mapValues(ValueRange values,
                                       function_ref<Value(Value)> fn) {
  return llvm::map_to_vector<2>(values, fn);
}

//===----------------------------------------------------------------------===//
// matmul
//===----------------------------------------------------------------------===//

/// Returns a view of matmul operands without their stretched batch dimensions,
/// which is the form that upstream recognizes as a contraction. `indices` has
/// an entry for each dimension, which is a constant for those.
static SmallVector<Value, 2> dropStretchedDims(ImplicitLocOpBuilder &b,
                                               ValueRange tensors,
                                               ArrayRef<AffineExpr> indices) {
  SmallVector<ReassociationIndices> groups(1);
  for (auto [dim, index] : llvm::enumerate(indices)) {
    groups.back().push_back(static_cast<int64_t>(dim));
    if (isa<AffineDimExpr>(index) && dim + 1 < indices.size())
      groups.emplace_back();
  }
  if (groups.size() == indices.size())
    return tensors;
  return mapValues(tensors, [&](Value tensor) -> Value {
    return tensor::CollapseShapeOp::create(b, tensor, groups);
  });
}

/// The loops are `batch..., m, n, k`.
static LoopNest getMatmulNest(ImplicitLocOpBuilder &b, MatmulOp op,
                              ValueRange lhs, ValueRange rhs,
                              ArrayRef<Index> resultSizes) {
  unsigned rank = resultSizes.size();
  AffineMap loops = b.getMultiDimIdentityMap(rank + 1);
  AffineExpr m = loops.getResult(rank - 2), n = loops.getResult(rank - 1),
             k = loops.getResult(rank);
  auto getMap = [&](Value operand, AffineExpr row, AffineExpr column) {
    ArrayRef<int64_t> batch = getShapeOf(operand).drop_back(2);
    SmallVector<AffineExpr> indices;
    for (auto [i, size] : llvm::enumerate(batch)) {
      unsigned loop = rank - 2 - batch.size() + i;
      bool isStretched = size == 1 && !resultSizes[loop].is(1);
      indices.push_back(isStretched ? b.getAffineConstantExpr(0)
                                    : loops.getResult(loop));
    }
    indices.append({row, column});
    return AffineMap::get(rank + 1, 0, indices, b.getContext());
  };
  AffineMap lhsMap = getMap(op.getLhs(), m, k);
  AffineMap rhsMap = op.getTransposeB() ? getMap(op.getRhs(), n, k)
                                        : getMap(op.getRhs(), k, n);
  return {dropStretchedDims(b, lhs, lhsMap.getResults()),
          dropStretchedDims(b, rhs, rhsMap.getResults()),
          lhsMap.dropZeroResults(),
          rhsMap.dropZeroResults(),
          loops.dropResult(rank),
          llvm::to_vector(resultSizes),
          rank,
          [=](GenericBody &body) { return body.getIndices(lhsMap); },
          [=](GenericBody &body) { return body.getIndices(rhsMap); }};
}

//===----------------------------------------------------------------------===//
// conv
//===----------------------------------------------------------------------===//

/// Sets the maps of `nest`. Its loops are the result's dimensions, then the
/// contracted channels and the kernel in the order in which the input has them.
static void setConvMaps(Builder &b, const ConvGeometry &conv, LoopNest &nest) {
  unsigned grouped = conv.groups > 1;
  unsigned rank = conv.spatialRank + 2 + grouped;
  unsigned numLoops = rank + 1 + conv.spatialRank;
  unsigned channelLoop = conv.getChannelDim() + grouped;
  nest.depthLoop = conv.channelsLast ? numLoops - 1 : rank;

  AffineMap loops = b.getMultiDimIdentityMap(numLoops);
  SmallVector<AffineExpr> input(loops.getResults().take_front(rank));
  SmallVector<AffineExpr> weight(
      loops.getResults().slice(conv.getChannelDim(), 1 + grouped));
  input[channelLoop] = loops.getResult(nest.depthLoop);
  weight.push_back(input[channelLoop]);
  for (unsigned i = 0; i < conv.spatialRank; ++i) {
    AffineExpr tap = loops.getResult(rank + i + !conv.channelsLast);
    AffineExpr &position =
        input[conv.getSpatialDim(i) + (conv.channelsLast ? 0 : grouped)];
    position = position * conv.strides[i] + tap * conv.dilations[i];
    weight.push_back(tap);
  }
  nest.lhsMap = AffineMap::get(numLoops, 0, input, b.getContext());
  nest.rhsMap = AffineMap::get(numLoops, 0, weight, b.getContext());
  nest.resultMap = loops.getMajorSubMap(rank);
}

using MapIndicesFn = std::function<SmallVector<Index>(ArrayRef<Index>)>;

/// Builds a convolution of inputs that are padded already. `toWeight` maps
/// indices in `rhs` to those in the op's weight.
static Value convolve(ImplicitLocOpBuilder &b, const ConvGeometry &conv,
                      ValueRange lhs, ValueRange rhs,
                      ArrayRef<Index> resultSizes, const MapIndicesFn &toWeight,
                      SumFn sum) {
  LoopNest nest{lhs, rhs, {}, {}, {}, llvm::to_vector(resultSizes), 0, {}, {}};
  setConvMaps(b, conv, nest);
  if (conv.groups == 1) {
    nest.rhsIndices = [&](GenericBody &body) {
      return toWeight(body.getIndices(nest.rhsMap));
    };
    return sum(nest);
  }

  // Upstream only recognizes a group that is a dimension of its own.
  unsigned dim = conv.getChannelDim();
  Index perGroup = resultSizes[dim] / conv.groups;
  nest.lhs = mapValues(
      lhs, [&](Value v) { return splitOuter(b, v, dim, conv.groups); });
  nest.rhs =
      mapValues(rhs, [&](Value v) { return splitOuter(b, v, 0, conv.groups); });
  nest.resultSizes[dim] = perGroup;
  nest.resultSizes.insert(nest.resultSizes.begin() + dim, conv.groups);
  nest.rhsIndices = [&](GenericBody &body) {
    SmallVector<Index> indices = body.getIndices(nest.rhsMap);
    indices[1] = indices[0] * perGroup + indices[1];
    return toWeight(ArrayRef(indices).drop_front());
  };
  return mergeDims(b, sum(nest), dim);
}

static SmallVector<Value, 2>
padSpatial(ImplicitLocOpBuilder &b, const ConvGeometry &conv, ValueRange inputs,
           ArrayRef<Index> begin, ArrayRef<Index> end) {
  SmallVector<Index> low(conv.spatialRank + 2), high = low;
  llvm::copy(begin, low.begin() + conv.getSpatialDim(0));
  llvm::copy(end, high.begin() + conv.getSpatialDim(0));
  return mapValues(inputs, [&](Value v) { return padTensor(b, v, low, high); });
}

//===----------------------------------------------------------------------===//
// conv_transpose
//===----------------------------------------------------------------------===//

/// The part of a padded input that the windows of `phase` cover.
static Value sliceForPhase(ImplicitLocOpBuilder &b, const ConvGeometry &conv,
                           const Phase &phase, Value padded,
                           ArrayRef<Index> padBegin) {
  SmallVector<Index> sizes = getSizes(b, padded);
  SmallVector<Index> offsets(sizes.size()), strides(sizes.size(), 1);
  for (unsigned i = 0; i < conv.spatialRank; ++i) {
    unsigned dim = conv.getSpatialDim(i);
    offsets[dim] = phase.start[i] + padBegin[i];
    sizes[dim] =
        phase.outputSizes[i] + (phase.kernel[i] - 1) * phase.dilations[i];
    // Only a dynamic kernel can leave a phase without elements.
    if (!phase.kernel[i].getStatic())
      sizes[dim] = sizes[dim].max(0);
  }
  return tensor::ExtractSliceOp::create(b, padded, getFoldResults(b, offsets),
                                        getFoldResults(b, sizes),
                                        getFoldResults(b, strides));
}

static Value convolveTransposed(ImplicitLocOpBuilder &b,
                                const ConvGeometry &conv, ValueRange lhs,
                                ValueRange rhs, ArrayRef<Index> resultSizes,
                                Type elementType, SumFn sum) {
  SmallVector<Index> weightSizes = getSizes(b, rhs[0]), begin, end;
  for (unsigned i = 0; i < conv.spatialRank; ++i) {
    Index reach = (weightSizes[2 + i] - 1) * conv.dilations[i];
    begin.push_back((reach - conv.padBegin[i]).max(0) / conv.strides[i]);
    end.push_back((reach + (conv.outputPadding[i] - conv.padEnd[i])).max(0) /
                  conv.strides[i]);
  }
  SmallVector<Value, 2> padded = padSpatial(b, conv, lhs, begin, end);

  auto convolvePhase = [&](const Phase &phase) {
    ConvGeometry plain = conv;
    plain.strides.assign(conv.spatialRank, 1);
    plain.dilations = phase.dilations;
    SmallVector<Index> sizes(resultSizes);
    llvm::copy(phase.outputSizes, sizes.begin() + conv.getSpatialDim(0));
    SmallVector<Value, 2> inputs = mapValues(padded, [&](Value v) {
      return sliceForPhase(b, conv, phase, v, begin);
    });
    SmallVector<Value, 2> weights = mapValues(
        rhs, [&](Value v) { return phase.gatherWeight(b, v, conv.groups); });
    auto toWeight = [&](ArrayRef<Index> indices) {
      return phase.getWeightIndices(indices, weightSizes, conv.groups);
    };
    return convolve(b, plain, inputs, weights, sizes, toWeight, sum);
  };
  return interleavePhases(b, conv, weightSizes, resultSizes, elementType,
                          convolvePhase);
}

Value quant_ops::buildLoopNests(ImplicitLocOpBuilder &b, const Product &product,
                                ValueRange lhs, ValueRange rhs,
                                Type elementType, SumFn sum) {
  SmallVector<Index> sizes = getResultSizes(b, product);
  // linalg's verifier misjudges the windows of an empty result.
  if (llvm::any_of(sizes, [](Index size) { return size.is(0); }))
    return createEmpty(b, sizes, elementType);
  if (auto matmul = dyn_cast<MatmulOp>(*product.op))
    return sum(getMatmulNest(b, matmul, lhs, rhs, sizes));

  ConvGeometry conv(product.op);
  if (conv.transposed)
    return convolveTransposed(b, conv, lhs, rhs, sizes, elementType, sum);
  SmallVector<Value, 2> padded =
      padSpatial(b, conv, lhs, llvm::to_vector_of<Index>(conv.padBegin),
                 llvm::to_vector_of<Index>(conv.padEnd));
  return convolve(
      b, conv, padded, rhs, sizes,
      [](ArrayRef<Index> indices) { return llvm::to_vector(indices); }, sum);
}
