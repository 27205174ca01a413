//===- Pack.cpp - Transforming the weights of a Winograd kernel -----------===//

#include "CPU/Kernels/Algorithms.h"
#include "CPU/Kernels/Winograd/Variants.h"
#include "Numerics/Scalars.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// Replaces the last dimension of `weight`, three taps, by a first one with the
/// elements of a Winograd tile's side.
static Value transformTaps(ImplicitLocOpBuilder &b, Value weight,
                           const WinogradVariant &variant) {
  int64_t side = variant.getInputSide();
  SmallVector<int16_t> coefficients;
  for (const auto &row : ArrayRef(variant.filter).take_front(side))
    llvm::append_range(coefficients, row);
  Value matrix = createConstant(b, {side, 3}, b.getI16Type(), coefficients);

  SmallVector<Index> sizes = getSizes(b, weight);
  sizes.pop_back();
  sizes.insert(sizes.begin(), side);
  AffineMap loops = b.getMultiDimIdentityMap(sizes.size() + 1);
  ArrayRef<AffineExpr> dims = loops.getResults();
  Value init = createFilled(b, sizes, createZero(b, b.getI16Type()));
  return buildReduction(
      b, init, loops.dropResult(sizes.size()),
      [&](GenericBody &body, Value sum) -> Value {
        Value tap = body.read(weight, dims.drop_front());
        Value coefficient = body.read(matrix, {dims.front(), dims.back()});
        return arith::AddIOp::create(
            b, sum, arith::MulIOp::create(b, tap, coefficient));
      });
}

/// Gives `groups, chunks, elements of a tile, panels, loads, columns, K`.
Value cpu::packWinograd(ImplicitLocOpBuilder &b, Value weight,
                        const Problem &problem, const KernelPlan &plan) {
  const WinogradVariant &variant = getWinogradVariant(plan.getWinogradSide());
  weight = convertElements(b, weight, b.getI16Type());
  weight = transformTaps(b, transformTaps(b, weight, variant), variant);
  // From here on: elements, groups, O/groups, C/groups.
  weight = splitOuter(b, mergeDims(b, weight, 0), 1, problem.groups);
  weight = padAndSplit(b, weight, 3, plan.instruction->k);
  weight = padAndSplit(b, weight, 2, plan.chunkColumns);
  weight = splitInner(b, weight, 3, plan.getTileColumns());
  return permuteDims(b, weight, {1, 2, 0, 3, 5, 4, 6});
}
