//===- Softmax.cpp - Softmax in integers ----------------------------------===//

#include "Dialect/Scalars.h"

#include "Transforms/IntegerOnly/FixedPoint.h"
#include "Transforms/Support/Elements.h"
#include "Transforms/Support/Evaluate.h"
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

/// Exponentials and probabilities have this many bits after the point.
static constexpr int kFractionBits = 30;

/// Builds `exp(-i * step)` for each `i` below `count`.
static Value createExpTable(ImplicitLocOpBuilder &b, double step,
                            int64_t count) {
  auto entries = llvm::map_to_vector(llvm::seq(count), [&](int64_t i) {
    return static_cast<int32_t>(
        std::lround(std::ldexp(std::exp(-step * i), kFractionBits)));
  });
  return arith::ConstantOp::create(b, b.getI32TensorAttr(entries));
}

namespace {
/// Gives `exp(-distance * scale)` from one table, or if that would be long, as
/// the product of one for the distance's low byte and one for the rest.
class Exponential {
public:
  Exponential(ImplicitLocOpBuilder &b, double scale, double maxDistance) {
    constexpr double kVanishes = 22;
    limit = std::min(maxDistance, std::ceil(kVanishes / scale));
    shift = std::max<int>(llvm::bit_width<uint64_t>(limit) - 17, 0);
    scale = std::ldexp(scale, shift);
    int64_t count = (limit >> shift) + 2;
    fine = createExpTable(b, scale, count <= 512 ? count : 256);
    if (count > 512)
      coarse = createExpTable(b, scale * 256, count / 256 + 1);
  }

  Value build(ImplicitLocOpBuilder &b, Value distance) const {
    auto i32 = [&](int64_t c) { return createInteger(b, b.getI32Type(), c); };
    distance = arith::MinUIOp::create(b, distance, i32(limit));
    distance = shiftAndRound(b, distance, shift);
    if (!coarse)
      return lookUp(b, fine, distance);
    auto wide = [&](Value table, Value position) {
      return arith::ExtUIOp::create(b, b.getI64Type(),
                                    lookUp(b, table, position));
    };
    Value low = wide(fine, arith::AndIOp::create(b, distance, i32(255)));
    Value high = wide(coarse, arith::ShRUIOp::create(b, distance, i32(8)));
    Value product = arith::MulIOp::create(b, low, high);
    return arith::TruncIOp::create(b, b.getI32Type(),
                                   shiftAndRound(b, product, kFractionBits));
  }

private:
  int64_t limit;
  unsigned shift;
  Value fine, coarse;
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

Fixed quant_ops::buildSoftmax(ImplicitLocOpBuilder &b, Fixed x, int64_t axis) {
  using namespace arith;
  using Builder = ImplicitLocOpBuilder;
  Type i32 = b.getI32Type(), i64 = b.getI64Type();
  AffineMap all = Element::of(x.codes).map, rows = all.dropResult(axis);
  SmallVector parallel(all.getNumDims(), utils::IteratorType::parallel);
  auto reduce = [&](Value input, Value start, ElementFn fn) {
    auto sizes = tensor::getMixedSizes(b, b.getLoc(), input);
    sizes.erase(sizes.begin() + axis);
    Value empty = tensor::EmptyOp::create(b, sizes, start.getType());
    auto iterators = parallel;
    iterators[axis] = utils::IteratorType::reduction;
    return createGeneric(b, input, createFilledLike(b, empty, start),
                         {all, rows}, iterators, fn);
  };
  auto withRow = [&](Value input, Value row, ElementFn fn) {
    return createGeneric(b, {input, row}, createEmptyLike(b, input, i32),
                         {all, rows, all}, parallel, fn);
  };
  auto widen = [&](Builder &inner, Value code) {
    return center(inner, {code, x.scale, x.bound, 0, x.isUnsigned}).codes;
  };

  Value maxima =
      reduce(x.codes, createInteger(b, i32, INT32_MIN),
             [&](Builder &inner, ValueRange v) -> Value {
               return MaxSIOp::create(inner, v[1], widen(inner, v[0]));
             });
  double span =
      std::ldexp(1, getElementTypeOrSelf(x.codes).getIntOrFloatBitWidth());
  Exponential exp(b, x.scale,
                  std::min({2 * x.bound, span - 1, 0x1p31 - 0x1p16}));
  Value weights = withRow(x.codes, maxima, [&](Builder &inner, ValueRange v) {
    return exp.build(inner, SubIOp::create(inner, v[1], widen(inner, v[0])));
  });
  Value sums = reduce(weights, createInteger(b, i64, 0),
                      [&](Builder &inner, ValueRange v) -> Value {
                        Value weight = ExtUIOp::create(inner, i64, v[0]);
                        return AddIOp::create(inner, v[1], weight);
                      });
  Value reciprocals =
      createMap(b, sums, i64, [&](Builder &inner, ValueRange v) {
        // An empty row has no sum to divide by.
        Value one = createInteger(inner, i64, 1 << kFractionBits);
        return buildReciprocal(inner, MaxSIOp::create(inner, v[0], one));
      });
  Value codes =
      withRow(weights, reciprocals, [&](Builder &inner, ValueRange v) -> Value {
        Value product =
            MulIOp::create(inner, ExtUIOp::create(inner, i64, v[0]), v[1]);
        return TruncIOp::create(inner, i32, shiftAndRound(inner, product, 31));
      });
  return {codes, std::ldexp(1, -kFractionBits), 0x1p30 + 4};
}
