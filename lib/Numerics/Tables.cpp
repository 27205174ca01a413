//===- Tables.cpp - Codes that select the entries of a table --------------===//

#include "Numerics/Tables.h"

#include "Numerics/Scalars.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;

/// A tree has a select for each entry, so beyond this a load is cheaper.
static constexpr int64_t kMaxSelectedEntries = 16;

SmallVector<float> quant_ops::getEntries(DenseElementsAttr table) {
  if (table.getElementType().isInteger())
    return llvm::to_vector_of<float>(table.getValues<int8_t>());
  return llvm::to_vector(table.getValues<float>());
}

float quant_ops::getLargestEntry(DenseElementsAttr table) {
  float largest = 0;
  for (float entry : getEntries(table))
    largest = std::max(largest, std::abs(entry));
  return largest;
}

bool quant_ops::needsGather(DenseElementsAttr table) {
  return table.size() > kMaxSelectedEntries;
}

Value quant_ops::lookUp(ImplicitLocOpBuilder &b, DenseElementsAttr table,
                        Value code) {
  Type element = table.getElementType();
  if (needsGather(table)) {
    Value index = arith::IndexCastOp::create(
        b, b.getIndexType(),
        resizeInteger(b, code, b.getI32Type(), /*isUnsigned=*/true));
    return tensor::ExtractOp::create(b, arith::ConstantOp::create(b, table),
                                     index);
  }
  // Vectors of conditions are cheapest at the width of what they select.
  code = resizeInteger(b, code, b.getIntegerType(getScalarWidth(element)),
                       /*isUnsigned=*/true);
  auto candidates = llvm::map_to_vector(getEntries(table), [&](float entry) {
    return createNumber(b, element, entry);
  });
  // Each bit of the code, from the lowest, halves the candidates.
  for (int64_t bit = 1; candidates.size() > 1; bit *= 2) {
    Value isSet =
        compareWithConstant(b, arith::CmpIPredicate::ne,
                            withConstant<arith::AndIOp>(b, code, bit), 0);
    size_t count = candidates.size() / 2;
    for (size_t i = 0; i < count; ++i)
      candidates[i] = arith::SelectOp::create(b, isSet, candidates[2 * i + 1],
                                              candidates[2 * i]);
    candidates.truncate(count);
  }
  return candidates.front();
}

/// The least f32 that is nearer to `upper` than to `lower`, or as near if
/// `upperWinsTie`.
static float getThreshold(double lower, double upper, bool upperWinsTie) {
  // Even a double rounds the sum of two floats of very different magnitudes.
  // `error` is exactly what it loses.
  double sum = lower + upper;
  double error = std::abs(lower) > std::abs(upper) ? upper - (sum - lower)
                                                   : lower - (sum - upper);
  auto middle = static_cast<float>(sum / 2);
  double excess = (2.0 * middle - sum) - error;
  return excess > 0 || (excess == 0 && upperWinsTie)
             ? middle
             : std::nextafter(middle, INFINITY);
}

Value quant_ops::findNearestCode(ImplicitLocOpBuilder &b,
                                 DenseElementsAttr table, Value value,
                                 Type codeType) {
  SmallVector<float> entries = getEntries(table);
  auto codes = llvm::to_vector(llvm::seq<int64_t>(table.size()));
  llvm::sort(codes, [&](int64_t x, int64_t y) {
    return std::pair(entries[x], x) < std::pair(entries[y], y);
  });

  // Comparing with the point between two neighbours is exact, where distances
  // in f32 would be rounded.
  int64_t lower = codes.front();
  Value nearest = createInteger(b, b.getI32Type(), lower);
  for (int64_t upper : codes) {
    if (entries[upper] == entries[lower])
      continue;
    float threshold =
        getThreshold(entries[lower], entries[upper], upper < lower);
    Value isAbove =
        arith::CmpFOp::create(b, arith::CmpFPredicate::OGE, value,
                              createFloat(b, b.getF32Type(), threshold));
    nearest = arith::SelectOp::create(
        b, isAbove, createInteger(b, b.getI32Type(), upper), nearest);
    lower = upper;
  }
  return resizeInteger(b, nearest, codeType);
}
