//===- Softmax.cpp - Softmax in integers ----------------------------------===//

#include "Analysis/Elements.h"
#include "Builder/Generics.h"
#include "Dialect/HostAttributes.h"
#include "Dialect/Shapes.h"
#include "Transforms/IntegerOnly/FixedPoint.h"
#include "mlir/Dialect/Math/IR/Math.h"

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
  auto softmax =
      linalg::SoftmaxOp::create(b, init.getType(), x.value, init, *axis);
  forwardHostAttributes(op, softmax);
  sweep.replaceOp(op, softmax);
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
      position = arith::IndexCastUIOp::create(b, b.getIndexType(), position);
      Fixed factor{tensor::ExtractOp::create(b, table, position), 1,
                   std::ldexp(1, bits)};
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

/// Builds the sums of `weights` as i64 with `kFractionBits`. The halves of wide
/// weights are summed apart, so that no length of a row can overflow.
static Value sumWeights(ImplicitLocOpBuilder &b, Value weights, int64_t axis) {
  Type i64 = b.getI64Type();
  auto sum = [&](function_ref<Value(Value)> getTerm) {
    return reduceDims(b, weights, axis, createInteger(b, i64, 0),
                      [&](Value weight, Value total) {
                        return arith::AddIOp::create(b, total, getTerm(weight));
                      });
  };
  if (getElementTypeOrSelf(weights) != i64)
    return sum([&](Value weight) {
      return resizeInteger(b, weight, i64, /*isUnsigned=*/true);
    });
  Value high = sum([&](Value weight) {
    return withConstant<arith::ShRSIOp>(b, weight, kFractionBits);
  });
  Value low = sum([&](Value weight) {
    return withConstant<arith::AndIOp>(b, weight,
                                       llvm::maxUIntN(kFractionBits));
  });
  return mapElements(b, {high, low}, [&](ValueRange v) {
    return arith::AddIOp::create(b, v[0],
                                 shiftAndRound(b, v[1], kFractionBits));
  });
}

Fixed quant_ops::buildSoftmax(ImplicitLocOpBuilder &b,
                              FixedArithmetic arithmetic, Fixed x,
                              int64_t axis) {
  using namespace arith;
  IntegerType type = arithmetic.getType(), i64 = b.getI64Type();
  // Combines each element of `input` with the value that `rows` has for its
  // row.
  auto mapWithRow = [&](Value input, Value rows,
                        function_ref<Value(Value, Value)> fn) {
    AffineMap toRow = Element::of(input).map.dropResult(axis);
    return buildElementwise(b, getDestinationSizes(b, input),
                            [&](GenericBody &body) {
                              Value element = body.read(input);
                              return fn(element, body.read(rows, toRow));
                            });
  };
  auto widen = [&](Value code) {
    return resizeInteger(b, code, type, x.isUnsigned);
  };

  Value lowest = createInteger(b, type, llvm::minIntN(type.getWidth()));
  Value maxima =
      reduceDims(b, x.codes, axis, lowest, [&](Value code, Value maximum) {
        return MaxSIOp::create(b, maximum, widen(code));
      });
  double span =
      std::ldexp(1, getElementTypeOrSelf(x.codes).getIntOrFloatBitWidth());
  Exponential exp(b, arithmetic, x.scale, std::min(2 * x.bound, span - 1));
  Value weights = mapWithRow(x.codes, maxima, [&](Value code, Value maximum) {
    return exp.build(b, SubIOp::create(b, maximum, widen(code)));
  });
  Value sums = sumWeights(b, weights, axis);
  Value reciprocals = mapElements(b, sums, [&](ValueRange sum) {
    // An empty row has no sum to divide by.
    Value one = createInteger(b, i64, 1 << kFractionBits);
    return buildReciprocal(b, MaxSIOp::create(b, sum[0], one));
  });
  Value codes =
      mapWithRow(weights, reciprocals, [&](Value weight, Value reciprocal) {
        weight = arithmetic.isWide() ? shiftAndRound(b, weight, kFractionBits)
                                     : ExtUIOp::create(b, i64, weight);
        Value product = MulIOp::create(b, weight, reciprocal);
        return TruncIOp::create(b, b.getI32Type(),
                                shiftAndRound(b, product, 31));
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
