//===- Softmax.cpp - Softmax in integers ----------------------------------===//

#include "Dialect/Scalars.h"
#include "Dialect/Shapes.h"
#include "Transforms/IntegerOnly/FixedPoint.h"
#include "Transforms/Support/Elements.h"
#include "Transforms/Support/Evaluate.h"
#include "Utils/Arithmetic.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;

/// The axis along which `sum` adds up `terms`, if that is all that it does.
static std::optional<unsigned> getSummedAxis(Element sum, Value terms) {
  auto op = sum.value.getDefiningOp<linalg::LinalgOp>();
  if (!op || op->getNumOperands() != 2 || op->getOperand(0) != terms ||
      op.getNumReductionLoops() != 1 || getSplatFloat(op->getOperand(1)) != 0.0)
    return std::nullopt;
  Block *body = op.getBlock();
  auto add =
      body->getTerminator()->getOperand(0).getDefiningOp<arith::AddFOp>();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  SmallVector<unsigned> axes;
  op.getReductionDims(axes);
  if (!add || !maps[0].isIdentity() || maps[1] != sum.map ||
      !llvm::all_of(body->getArguments(),
                    [&](Value argument) {
                      return llvm::is_contained(add->getOperands(), argument);
                    }) ||
      !llvm::all_of(llvm::seq(maps[0].getNumDims()), [&](unsigned dim) {
        return sum.map.isFunctionOfDim(dim) == (dim != axes[0]);
      }))
    return std::nullopt;
  return axes[0];
}

void quant_ops::recomposeSoftmax(Sweep &sweep, Operation *op) {
  if (op->getNumResults() != 1 || !isFloatTensor(op->getResult(0)))
    return;
  Element result = Element::of(op->getResult(0));
  if (!isa_and_present<arith::DivFOp>(result.getOp()))
    return;
  Element terms = result.getOperand(0);
  if (!terms.isInOrder() || !isa_and_present<math::ExpOp>(terms.getOp()))
    return;
  std::optional<unsigned> axis =
      getSummedAxis(result.getOperand(1).skipCopies(), terms.value);
  if (!axis)
    return;
  // What is subtracted, usually the maximum, cancels if a whole row shares it.
  Element x = terms.getOperand(0);
  if (isa_and_present<arith::SubFOp>(x.getOp()))
    if (Element shift = x.getOperand(1).skipCopies();
        shift.isTensor() && !llvm::is_contained(shift.getVaryingAxes(), *axis))
      x = x.getOperand(0);
  if (!x.isInOrder() || x.value.getType() != result.value.getType())
    return;
  sweep.setInsertionPoint(op);
  ImplicitLocOpBuilder b = sweep.at(op->getLoc());
  Value init = createEmptyLike(b, x.value, x.getType());
  sweep.replace(
      op, linalg::SoftmaxOp::create(b, init.getType(), x.value, init, *axis)
              ->getResult(0));
}

/// Probabilities have this many bits after the point, and so have exponentials
/// in i32. In i64, exponentials have twice as many.
static constexpr int kFractionBits = 30;

namespace {
/// Gives `exp(-distance * scale)` from one table, or if that would be long, as
/// the product of a table for each byte of the distance.
class Exponential {
public:
  Exponential(ImplicitLocOpBuilder &b, FixedArithmetic arithmetic, double scale,
              double maxDistance)
      : arithmetic(arithmetic), bits(kFractionBits << arithmetic.isWide()) {
    // From this exponent on, the result rounds to zero.
    double vanishes = std::ceil((bits + 1) * llvm::numbers::ln2);
    maxDistance = std::min(maxDistance, std::ceil(vanishes / scale));
    // Distances are unsigned, and need room to be rounded.
    double room = std::ldexp(1 - 0x1p-16, arithmetic.getType().getWidth());
    limit = std::min(maxDistance, room);
    exponentError = (maxDistance - limit) * scale;
    size_t maxTables = arithmetic.isWide() ? 4 : 2;
    shift = std::max<int>(
        llvm::bit_width<uint64_t>(limit) - (8 * maxTables + 1), 0);
    scale = std::ldexp(scale, shift);
    exponentError += shift ? scale / 2 : 0;
    int64_t count = (limit >> shift) + 2;
    for (; count > 512 && tables.size() + 1 < maxTables; scale *= 256) {
      addTable(b, scale, 256);
      count = count / 256 + 1;
    }
    addTable(b, scale, count);
  }

  Value build(ImplicitLocOpBuilder &b, Value distance) const {
    distance = withConstant<arith::MinUIOp>(b, distance, limit);
    distance =
        withConstant<arith::AddIOp>(b, distance, (int64_t(1) << shift) / 2);
    Fixed product;
    for (auto [byte, table] : llvm::enumerate(tables)) {
      Value position =
          withConstant<arith::ShRUIOp>(b, distance, shift + 8 * byte);
      if (byte + 1 < tables.size())
        position = withConstant<arith::AndIOp>(b, position, 255);
      Fixed factor{lookUp(b, table, position), 1, std::ldexp(1, bits)};
      if (byte)
        factor.codes = arithmetic.multiplyCodes(b, product, factor, bits);
      product = factor;
    }
    return product.codes;
  }

  /// How far a result may be from that for an exponent within `exponentError`.
  double getError() const {
    double units = 0.5 * tables.size() +
                   arithmetic.getRoundingError(bits) * (tables.size() - 1);
    return std::ldexp(units, -bits);
  }

  double exponentError;

private:
  /// Adds `exp(-i * step)` for each `i` below `count`.
  void addTable(ImplicitLocOpBuilder &b, double step, int64_t count) {
    auto entries =
        llvm::map_to_vector(llvm::seq(count), [&](int64_t i) -> int64_t {
          return std::llround(std::ldexp(std::exp(-step * i), bits));
        });
    tables.push_back(arithmetic.createCodes(b, entries, count));
  }

  FixedArithmetic arithmetic;
  int bits;
  int64_t limit;
  unsigned shift;
  SmallVector<Value> tables;
};
} // namespace

/// Builds `2^61 / sum` for an i64 of at least 2^30. Small processors divide
/// only 32 bits, so it refines a 16-bit quotient by one step of Newton's
/// method.
static Value buildReciprocal(ImplicitLocOpBuilder &b, Value sum) {
  using namespace arith;
  Type i32 = b.getI32Type(), i64 = b.getI64Type();
  auto c = [&](int64_t value) { return createInteger(b, i64, value); };
  Value zeros = math::CountLeadingZerosOp::create(b, sum);
  Value excess = SubIOp::create(b, c(33), zeros);
  Value mantissa = ShRUIOp::create(b, sum, excess);
  Value top = TruncIOp::create(b, i32, ShRUIOp::create(b, mantissa, c(15)));
  Value quotient = DivUIOp::create(b, createInteger(b, i32, 1ll << 31), top);
  Value guess = ShLIOp::create(b, ExtUIOp::create(b, i64, quotient), c(15));
  Value error =
      SubIOp::create(b, c(1ll << 61), MulIOp::create(b, mantissa, guess));
  Value step = MulIOp::create(b, guess, ShRSIOp::create(b, error, c(30)));
  Value refined = AddIOp::create(b, guess, ShRSIOp::create(b, step, c(31)));
  return ShRUIOp::create(b, refined, excess);
}

/// Builds the reduction of `input` along `axis`, from the scalar `start`.
static Value reduceRows(ImplicitLocOpBuilder &b, Value input, int64_t axis,
                        Value start, ElementFn fn) {
  AffineMap all = Element::of(input).map;
  auto sizes = tensor::getMixedSizes(b, b.getLoc(), input);
  sizes.erase(sizes.begin() + axis);
  Value empty = tensor::EmptyOp::create(b, sizes, start.getType());
  SmallVector iterators(all.getNumDims(), utils::IteratorType::parallel);
  iterators[axis] = utils::IteratorType::reduction;
  return createGeneric(b, input, createFilledLike(b, empty, start),
                       {all, all.dropResult(axis)}, iterators, fn);
}

/// Builds the sums of `weights` as i64 with `kFractionBits`. The halves of wide
/// weights are summed apart, so that no length of a row can overflow.
static Value sumWeights(ImplicitLocOpBuilder &b, Value weights, int64_t axis) {
  using Builder = ImplicitLocOpBuilder;
  Type i64 = b.getI64Type();
  auto sum = [&](function_ref<Value(Builder &, Value)> getTerm) {
    return reduceRows(b, weights, axis, createInteger(b, i64, 0),
                      [&](Builder &inner, ValueRange v) -> Value {
                        return arith::AddIOp::create(inner, v[1],
                                                     getTerm(inner, v[0]));
                      });
  };
  if (getElementTypeOrSelf(weights) != i64)
    return sum([&](Builder &inner, Value weight) {
      return resizeInteger(inner, weight, i64, /*isUnsigned=*/true);
    });
  Value high = sum([](Builder &inner, Value weight) {
    return withConstant<arith::ShRSIOp>(inner, weight, kFractionBits);
  });
  Value low = sum([](Builder &inner, Value weight) {
    return withConstant<arith::AndIOp>(inner, weight,
                                       llvm::maxUIntN(kFractionBits));
  });
  AffineMap all = Element::of(high).map;
  return createGeneric(
      b, {high, low}, createEmptyLike(b, high, i64), {all, all, all},
      SmallVector(all.getNumDims(), utils::IteratorType::parallel),
      [](Builder &inner, ValueRange v) -> Value {
        return arith::AddIOp::create(inner, v[0],
                                     shiftAndRound(inner, v[1], kFractionBits));
      });
}

Fixed quant_ops::buildSoftmax(ImplicitLocOpBuilder &b,
                              FixedArithmetic arithmetic, Fixed x,
                              int64_t axis) {
  using namespace arith;
  using Builder = ImplicitLocOpBuilder;
  IntegerType type = arithmetic.getType(), i32 = b.getI32Type(),
              i64 = b.getI64Type();
  AffineMap all = Element::of(x.codes).map;
  auto withRow = [&](Value input, Value row, Type element, ElementFn fn) {
    return createGeneric(
        b, {input, row}, createEmptyLike(b, input, element),
        {all, all.dropResult(axis), all},
        SmallVector(all.getNumDims(), utils::IteratorType::parallel), fn);
  };
  auto widen = [&](Builder &inner, Value code) {
    return resizeInteger(inner, code, type, x.isUnsigned);
  };

  Value lowest = createInteger(b, type, llvm::minIntN(type.getWidth()));
  Value maxima = reduceRows(
      b, x.codes, axis, lowest, [&](Builder &inner, ValueRange v) -> Value {
        return MaxSIOp::create(inner, v[1], widen(inner, v[0]));
      });
  double span =
      std::ldexp(1, getElementTypeOrSelf(x.codes).getIntOrFloatBitWidth());
  Exponential exp(b, arithmetic, x.scale, std::min(2 * x.bound, span - 1));
  Value weights =
      withRow(x.codes, maxima, type, [&](Builder &inner, ValueRange v) {
        return exp.build(inner,
                         SubIOp::create(inner, v[1], widen(inner, v[0])));
      });
  Value reciprocals = createMap(
      b, sumWeights(b, weights, axis), i64, [&](Builder &inner, ValueRange v) {
        // An empty row has no sum to divide by.
        Value one = createInteger(inner, i64, 1 << kFractionBits);
        return buildReciprocal(inner, MaxSIOp::create(inner, v[0], one));
      });
  Value codes = withRow(
      weights, reciprocals, i32, [&](Builder &inner, ValueRange v) -> Value {
        Value weight = arithmetic.isWide()
                           ? shiftAndRound(inner, v[0], kFractionBits)
                           : ExtUIOp::create(inner, i64, v[0]);
        Value product = MulIOp::create(inner, weight, v[1]);
        return TruncIOp::create(inner, i32, shiftAndRound(inner, product, 31));
      });

  // Exponents that are off change a weight and the sum by a factor each. The
  // sum is at least 1, and has the error of each weight in it. The rest is that
  // of the reciprocal, and the roundings of the last product.
  Fixed result{codes, std::ldexp(1, -kFractionBits), 0x1p30 + 4};
  double exponentError = x.getGreatestError() + exp.exponentError;
  int64_t length = getShapeOf(x.codes)[axis];
  double terms = ShapedType::isDynamic(length) ? 0x1p32 : length;
  result.error = exp.getError() + 4 * result.scale;
  result.relativeError = std::expm1(2 * std::min(exponentError, 8.0)) +
                         terms * exp.getError() + 0x1p-27;
  result.step = 0x1p-16;
  return result;
}
