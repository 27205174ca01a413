//===- PackWeights.cpp - The layout that a kernel reads -------------------===//
//
// Packing is built from generics. They fold away if the weights are constant,
// and otherwise run with the rest of the program.
//
//===----------------------------------------------------------------------===//

#include "CPU/Kernels/Weights.h"
#include "CPU/Winograd.h"
#include "Dialect/Scalars.h"
#include "Utils/Arithmetic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

static unsigned getRank(Value tensor) { return getShapeOf(tensor).size(); }

static Value padAndSplit(ImplicitLocOpBuilder &b, Value tensor, unsigned dim,
                         int64_t inner) {
  return splitInner(b, padToMultiple(b, tensor, dim, inner), dim, inner);
}

static Value convertElements(ImplicitLocOpBuilder &b, Value tensor, Type type) {
  if (getElementTypeOrSelf(tensor) == type)
    return tensor;
  return mapElements(b, tensor, [&](ValueRange x) {
    return type.isF32() ? widenToF32(b, x[0]) : resizeInteger(b, x[0], type);
  });
}

/// Turns `O, C/groups, kernel...` into `groups, O/groups, K`, where K runs over
/// the taps and, within each, over a multiple of `multiple` channels.
static Value flattenWindows(ImplicitLocOpBuilder &b, Value weight,
                            int64_t groups, int64_t multiple) {
  unsigned rank = getRank(weight);
  auto order = llvm::to_vector(llvm::seq<int64_t>(rank));
  std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  weight = padToMultiple(b, permuteDims(b, weight, order), rank - 1, multiple);
  return splitOuter(b, mergeDims(b, weight, 1, rank - 1), 0, groups);
}

/// Turns the last two dimensions, of which `depthDim` is one, into `panels,
/// loads, columns, perLoad`.
static Value makePanels(ImplicitLocOpBuilder &b, Value matrix,
                        unsigned depthDim, int64_t columns, int64_t perLoad) {
  int64_t first = getRank(matrix) - 2;
  bool depthIsLast = depthDim > first;
  matrix = padToMultiple(b, matrix, first, depthIsLast ? columns : perLoad);
  matrix = padAndSplit(b, matrix, first + 1, depthIsLast ? perLoad : columns);
  matrix = splitInner(b, matrix, first, depthIsLast ? columns : perLoad);
  int64_t column = depthIsLast ? first : first + 2;
  int64_t depth = depthIsLast ? first + 2 : first;
  auto order = llvm::to_vector(llvm::seq(first));
  order.append({column, depth, column + 1, depth + 1});
  return permuteDims(b, matrix, order);
}

/// Packs the codes of each load into four bytes; see `getWeightsPerLoad`.
static Value packFields(ImplicitLocOpBuilder &b, Value panels, PlanAttr plan) {
  SmallVector<Index> sizes = getSizes(b, panels);
  int64_t width = getElementTypeOrSelf(panels).getIntOrFloatBitWidth();
  sizes.back() = 1;
  SmallVector<AffineExpr> indices(
      b.getMultiDimIdentityMap(sizes.size()).getResults());
  Value words = buildElementwise(b, sizes, [&](GenericBody &body) {
    Value word = createInteger(b, b.getI32Type(), 0);
    for (int64_t i = 0; i < 32 / width; ++i) {
      indices.back() = b.getAffineConstantExpr(i);
      Value field = b.createOrFold<arith::BitcastOp>(
          b.getIntegerType(width), body.read(panels, indices));
      if (plan.getTelescopes() && i + 2 < 32 / width)
        field = withConstant<arith::XOrIOp>(b, field, llvm::minIntN(width));
      field = resizeInteger(b, field, b.getI32Type(), /*isUnsigned=*/true);
      Value shift = createInteger(b, b.getI32Type(),
                                  plan.getStep() == Step::Pairs
                                      ? i % 2 * 16 + i / 2 * width
                                      : i * width);
      word = b.createOrFold<arith::OrIOp>(
          b.createOrFold<arith::ShLIOp>(field, shift), word);
    }
    return word;
  });
  sizes.back() = 4;
  indices.back() = b.getAffineConstantExpr(0);
  return buildElementwise(b, sizes, [&](GenericBody &body) {
    Value shift = arith::IndexCastOp::create(
        b, b.getI32Type(), (body.getIndex(sizes.size() - 1) * 8).get(b));
    return resizeInteger(
        b, arith::ShRUIOp::create(b, body.read(words, indices), shift),
        b.getI8Type());
  });
}

static Weights packForGemm(ImplicitLocOpBuilder &b, const Weights &weights,
                           const Problem &problem, const Plan &plan,
                           unsigned depthDim) {
  auto pack = [&](Value tensor, int64_t multiple, int64_t perLoad) {
    unsigned dim = depthDim;
    if (problem.window.empty()) {
      tensor = padToMultiple(b, tensor, dim, multiple);
    } else {
      tensor = flattenWindows(b, tensor, problem.groups, multiple);
      dim = 2;
    }
    if (problem.window.empty() && problem.batchSizes.empty()) {
      unsigned units = getRank(tensor) - 2;
      tensor = mergeDims(b, tensor, 0, units + 1);
      dim -= units;
    }
    return makePanels(b, tensor, dim, plan.attr.getTileColumns(), perLoad);
  };
  Weights packed = weights;
  for (Value *parameter : {&packed.scales, &packed.zeroPoints})
    if (*parameter)
      *parameter = pack(*parameter, 1, 1);
  if (plan.weightType.isInteger())
    packed.codes = convertElements(b, packed.codes, plan.weightType);
  packed.codes = pack(packed.codes, std::max<int64_t>(problem.blockSize, 1),
                      getWeightsPerLoad(plan.attr.getStep(), plan.weightType));
  if (plan.weightType.getIntOrFloatBitWidth() < 8)
    packed.codes = packFields(b, packed.codes, plan.attr);
  return packed;
}

/// Replaces the last dimension of `weight`, three taps, by a first one with the
/// elements of a Winograd tile's side.
static Value transformTaps(ImplicitLocOpBuilder &b, Value weight,
                           const WinogradVariant &variant) {
  int64_t side = variant.getInputSide();
  SmallVector<int16_t> coefficients;
  for (const auto &row : ArrayRef(variant.filter).take_front(side))
    llvm::append_range(coefficients, row);
  Value matrix = arith::ConstantOp::create(
      b,
      DenseElementsAttr::get(RankedTensorType::get({side, 3}, b.getI16Type()),
                             ArrayRef(coefficients)));

  SmallVector<Index> sizes = getSizes(b, weight);
  sizes.pop_back();
  sizes.insert(sizes.begin(), side);
  AffineMap loops = b.getMultiDimIdentityMap(sizes.size() + 1);
  ArrayRef<AffineExpr> dims = loops.getResults();
  Value init = createFilled(b, sizes, createZero(b, b.getI16Type()));
  return buildReduction(b, init, loops.dropResult(sizes.size()),
                        [&](GenericBody &body, Value sum) -> Value {
                          Value tap = body.read(weight, dims.drop_front());
                          Value factor =
                              body.read(matrix, {dims.front(), dims.back()});
                          return arith::AddIOp::create(
                              b, sum, arith::MulIOp::create(b, tap, factor));
                        });
}

/// Gives `groups, chunks, elements of a tile, panels, loads, columns, 2`.
static Value packForWinograd(ImplicitLocOpBuilder &b, Value weight,
                             const Problem &problem, const Plan &plan) {
  const WinogradVariant &variant =
      getWinogradVariant(plan.attr.getWinogradSide());
  weight = convertElements(b, weight, b.getI16Type());
  weight = transformTaps(b, transformTaps(b, weight, variant), variant);
  // From here on: elements, groups, O/groups, C/groups.
  weight = splitOuter(b, mergeDims(b, weight, 0), 1, problem.groups);
  weight = padAndSplit(b, weight, 3, 2);
  weight = padAndSplit(b, weight, 2, plan.chunkColumns);
  weight = splitInner(b, weight, 3, plan.attr.getTileColumns());
  return permuteDims(b, weight, {1, 2, 0, 3, 5, 4, 6});
}

/// Gives `kernel rows, steps along a row, steps of a tap, O, factors`.
static Value packForChannelwise(ImplicitLocOpBuilder &b, Value weight,
                                const Problem &problem, const Plan &plan) {
  int64_t perStep = getDepth(plan.attr.getStep());
  weight = convertElements(b, weight, plan.weightType);
  if (problem.depth == 1)
    return permuteDims(b, padAndSplit(b, weight, 3, perStep), {2, 3, 1, 0, 4});
  return permuteDims(b, padAndSplit(b, weight, 1, perStep), {3, 4, 1, 0, 2});
}

Weights cpu::packWeights(ImplicitLocOpBuilder &b, const Weights &weights,
                         const Problem &problem, const Plan &plan,
                         unsigned depthDim) {
  switch (plan.attr.getAlgorithm()) {
  case Algorithm::Gemm:
    return packForGemm(b, weights, problem, plan, depthDim);
  case Algorithm::Winograd:
    return {packForWinograd(b, weights.codes, problem, plan), {}, {}};
  case Algorithm::Channelwise:
    return {packForChannelwise(b, weights.codes, problem, plan), {}, {}};
  }
  llvm_unreachable("unknown algorithm");
}
