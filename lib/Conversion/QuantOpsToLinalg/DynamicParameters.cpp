//===- DynamicParameters.cpp - Parameters chosen from data ----------------===//

#include "Conversion/QuantOpsToLinalg/PartsPattern.h"

#include "Builder/Generics.h"
#include "Dialect/Shapes.h"
#include "Numerics/Codes.h"
#include "Numerics/Formats.h"
#include "Numerics/Scalars.h"
#include "Numerics/Tables.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

#include <limits>

using namespace mlir;
using namespace mlir::quant_ops;
using arith::CmpFPredicate;

static constexpr double kInfinity = std::numeric_limits<double>::infinity();

static Value createF32(ImplicitLocOpBuilder &b, double value) {
  return createFloat(b, b.getF32Type(), value);
}

static double getLargest(Type type) {
  return APFloat::getLargest(cast<FloatType>(type).getFloatSemantics())
      .convertToDouble();
}

static Value replaceNonFinite(ImplicitLocOpBuilder &b, Value x,
                              double replacement) {
  Value magnitude = math::AbsFOp::create(b, x);
  Value isFinite = arith::CmpFOp::create(b, CmpFPredicate::OLT, magnitude,
                                         createF32(b, kInfinity));
  return arith::SelectOp::create(b, isFinite, x, createF32(b, replacement));
}

namespace {
enum class Extreme : uint8_t { Min, Max, MaxMagnitude };

/// The elements of a tensor, grouped by the parameters that they share.
class Groups {
public:
  Groups(ImplicitLocOpBuilder &b, Value input, QuantizedTensorType type);

  /// Finds an extreme of `start` and the finite elements of each group.
  Value reduce(Extreme extreme, double start);

private:
  using CombineFn = function_ref<Value(Value, Value)>;
  bool splitIntoBlocks();
  Value scatter(Value init, CombineFn combine);

  ImplicitLocOpBuilder &b;
  Value data;
  AffineMap map;
  SmallVector<Index> sizes;
  bool isBlocked;
};
} // namespace

Groups::Groups(ImplicitLocOpBuilder &b, Value input, QuantizedTensorType type)
    : b(b), data(input), map(type.getIndexMap()) {
  SmallVector<Index> dataSizes = getSizes(b, input);
  AffineMap shapeMap = type.getGranularity().getShapeMap(type.getRank());
  for (AffineExpr size : shapeMap.getResults())
    sizes.push_back(Index::evaluate(size, dataSizes));
  isBlocked = splitIntoBlocks();
}

/// Gives each block loops of its own, if the groups are blocks.
bool Groups::splitIntoBlocks() {
  SmallVector<int64_t> blocks(map.getNumDims(), 1);
  SmallVector<AffineExpr> dims;
  for (AffineExpr expr : map.getResults()) {
    auto quotient = dyn_cast<AffineBinaryOpExpr>(expr);
    bool divides = quotient && expr.getKind() == AffineExprKind::FloorDiv;
    dims.push_back(divides ? quotient.getLHS() : expr);
    if (auto dim = dyn_cast<AffineDimExpr>(dims.back()); dim && divides)
      blocks[dim.getPosition()] =
          cast<AffineConstantExpr>(quotient.getRHS()).getValue();
  }
  AffineMap outer = AffineMap::get(map.getNumDims(), 0, dims, b.getContext());
  if (!outer.isProjectedPermutation(/*allowZeroInResults=*/true))
    return false;

  SmallVector<AffineExpr> loops;
  unsigned loop = 0;
  for (int64_t block : blocks) {
    loops.push_back(b.getAffineDimExpr(loop++));
    // A block that is longer than its dimension needs no padding.
    if (int64_t size = getShapeOf(data)[loop - 1]; size > 0)
      block = std::min(block, size);
    if (block == 1)
      continue;
    // What is not finite is ignored.
    Value ignored = createFloat(b, getElementTypeOrSelf(data), kInfinity);
    data = padToMultiple(b, data, loop - 1, block, ignored);
    data = splitInner(b, data, loop++ - 1, block);
  }
  map = outer.replaceDimsAndSymbols(loops, {}, loop, 0);
  return true;
}

/// Groups of any other form need an update at a computed position, which linalg
/// cannot express.
Value Groups::scatter(Value init, CombineFn combine) {
  SmallVector<Index> extents = getSizes(b, data);
  Value count = getProduct(extents).get(b);
  Value zero = Index(0).get(b), one = Index(1).get(b);
  auto loop = scf::ForOp::create(b, zero, count, one, init);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  SmallVector<Index> element =
      delinearize(Index(b, loop.getInductionVar()), extents);
  auto group = llvm::map_to_vector(map.getResults(), [&](AffineExpr expr) {
    return Index::evaluate(expr, element);
  });
  Value extremes = loop.getRegionIterArg(0);
  Value x = extractElement(b, data, element);
  Value updated = combine(x, extractElement(b, extremes, group));
  extremes =
      tensor::InsertOp::create(b, updated, extremes, getValues(b, group));
  scf::YieldOp::create(b, extremes);
  return loop.getResult(0);
}

Value Groups::reduce(Extreme extreme, double start) {
  auto combine = [&](Value x, Value current) -> Value {
    x = replaceNonFinite(b, widenToF32(b, x), start);
    if (extreme == Extreme::Min)
      return arith::MinNumFOp::create(b, current, x);
    if (extreme == Extreme::MaxMagnitude)
      x = math::AbsFOp::create(b, x);
    return arith::MaxNumFOp::create(b, current, x);
  };
  Value init = createFilled(b, sizes, createF32(b, start));
  Value result =
      isBlocked ? buildReduction(b, init, map,
                                 [&](GenericBody &body, Value current) {
                                   return combine(body.read(data), current);
                                 })
                : scatter(init, combine);
  return sizes.empty() ? extractElement(b, result, {}) : result;
}

/// Builds `extent / steps` as a scale of `type`: finite, and never 0.
static Value createScale(ImplicitLocOpBuilder &b, Value extent, double steps,
                         FloatType type) {
  Value scale = arith::DivFOp::create(b, extent, createF32(b, steps));
  scale = arith::MinNumFOp::create(b, scale, createF32(b, getLargest(type)));
  scale = narrowFromF32(b, scale, type);
  Value wide = widenToF32(b, scale);
  Value isZero =
      arith::CmpFOp::create(b, CmpFPredicate::OEQ, wide, createF32(b, 0));
  return arith::SelectOp::create(b, isZero, createFloat(b, type, 1), scale);
}

static Value createPowerOfTwoScale(ImplicitLocOpBuilder &b, Value magnitude,
                                   QuantizedTensorType type) {
  auto constant = [&](int64_t c) {
    return createInteger(b, b.getI32Type(), c);
  };
  Value bits = arith::BitcastOp::create(b, b.getI32Type(), magnitude);
  Value exponent = arith::ShRUIOp::create(b, bits, constant(23));
  int target =
      StorageFormat::get(type.getStorageType())->targetExponent.value_or(0);
  exponent = b.createOrFold<arith::SubIOp>(exponent, constant(target));
  // A finite f32 has at most the field 254, so only the lower bound can bind.
  exponent = arith::MaxSIOp::create(b, exponent, constant(1));
  return arith::BitcastOp::create(b, type.getScaleType(),
                                  resizeInteger(b, exponent, b.getI8Type()));
}

/// Builds `low - qmin * scale` as a finite offset of `type`.
static Value createOffset(ImplicitLocOpBuilder &b, Value low, int64_t qmin,
                          Value scale, Type type) {
  Value offset = arith::SubFOp::create(
      b, low,
      arith::MulFOp::create(b, createF32(b, static_cast<double>(qmin)),
                            widenToF32(b, scale)));
  offset = arith::MaxNumFOp::create(b, offset, createF32(b, -getLargest(type)));
  offset = arith::MinNumFOp::create(b, offset, createF32(b, getLargest(type)));
  return narrowFromF32(b, offset, type);
}

static Value chooseSymmetricScale(ImplicitLocOpBuilder &b, QuantizeDynamicOp op,
                                  Groups &groups) {
  QuantizedTensorType type = op.getType();
  double qmax = type.getTable() ? getLargestEntry(type.getTable())
                : type.hasIntegerStorage()
                    ? static_cast<double>(op.getCodeRange().second)
                    : getLargest(type.getStorageType());
  Value magnitudes = groups.reduce(Extreme::MaxMagnitude, 0);
  return mapElements(b, magnitudes, [&](ValueRange magnitude) {
    if (isa<Float8E8M0FNUType>(type.getScaleType()))
      return createPowerOfTwoScale(b, magnitude[0], type);
    return createScale(b, magnitude[0], qmax, type.getScaleType());
  });
}

QuantizedParts quant_ops::chooseParameters(ImplicitLocOpBuilder &b,
                                           QuantizeDynamicOp op, Value input) {
  QuantizedTensorType type = op.getType();
  Groups groups(b, input, type);
  if (type.isSymmetric())
    return {{}, chooseSymmetricScale(b, op, groups), {}};

  // With an integer zero point, the range includes 0.
  bool isFloat = !type.getZeroPointType().isInteger();
  auto find = [&](Extreme extreme, double start) {
    if (!isFloat)
      return groups.reduce(extreme, 0);
    return mapElements(b, groups.reduce(extreme, start), [&](ValueRange x) {
      return replaceNonFinite(b, x[0], 0);
    });
  };
  Value low = find(Extreme::Min, kInfinity);
  Value high = find(Extreme::Max, -kInfinity);

  OutputCodes range{b.getI32Type(), op.getCodeRange().first,
                    op.getCodeRange().second};
  Value scale = mapElements(b, {high, low}, [&](ValueRange x) {
    return createScale(b, arith::SubFOp::create(b, x[0], x[1]),
                       static_cast<double>(range.max - range.min),
                       type.getScaleType());
  });
  Value zeroPoint = mapElements(b, {low, scale}, [&](ValueRange x) -> Value {
    if (type.hasOffset())
      return createOffset(b, x[0], range.min, x[1], type.getZeroPointType());
    Value steps = arith::DivFOp::create(b, x[0], widenToF32(b, x[1]));
    Value z = arith::SubFOp::create(
        b, createF32(b, static_cast<double>(range.min)), steps);
    return isFloat ? z : roundToCode(b, z, {}, range);
  });
  return {{}, scale, zeroPoint};
}
