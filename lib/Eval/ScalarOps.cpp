//===- ScalarOps.cpp - Scalar ops on arrays of values ---------------------===//

#include "Eval/ScalarOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;

static bool fitsLane(Type type) {
  type = getElementTypeOrSelf(type);
  return type.isIntOrIndexOrFloat() && getScalarWidth(type) <= 64;
}

int64_t quant_ops::toLane(Attribute number) {
  if (!fitsLane(cast<TypedAttr>(number).getType()))
    return reinterpret_cast<intptr_t>(number.getAsOpaquePointer());
  auto real = dyn_cast<FloatAttr>(number);
  return real ? real.getValue().bitcastToAPInt().getSExtValue()
              : cast<IntegerAttr>(number).getValue().getSExtValue();
}

TypedAttr quant_ops::fromLane(Type type, int64_t lane) {
  if (!fitsLane(type))
    return cast<TypedAttr>(Attribute::getFromOpaquePointer(
        reinterpret_cast<void *>(lane))); // NOLINT(performance-no-int-to-ptr)
  APInt bits = APInt(64, lane).trunc(getScalarWidth(type));
  if (auto real = dyn_cast<FloatType>(type))
    return FloatAttr::get(real, APFloat(real.getFloatSemantics(), bits));
  return IntegerAttr::get(type, bits);
}

static Type getOperandType(Operation *op) {
  return getElementTypeOrSelf(op->getOperand(0));
}
static Type getResultType(Operation *op) {
  return getElementTypeOrSelf(op->getResult(0));
}

static float toFloat(int64_t bits) {
  return llvm::bit_cast<float>(static_cast<int32_t>(bits));
}
static int64_t toBits(float value) { return llvm::bit_cast<int32_t>(value); }

/// Wraps `fn` of the first and the last operand, which may be the same one.
template <typename Fn>
static LaneFn onBits(Operation *op, Fn fn) {
  unsigned spare = 64 - getScalarWidth(getResultType(op));
  unsigned last = op->getNumOperands() - 1;
  return [=](const int64_t *const *operands, int64_t *results, int64_t count) {
    const int64_t *lhs = operands[0], *rhs = operands[last];
    for (int64_t i = 0; i < count; ++i)
      results[i] =
          static_cast<int64_t>(uint64_t(fn(lhs[i], rhs[i])) << spare) >> spare;
    return true;
  };
}

template <typename Fn>
static LaneFn onFloats(Operation *op, Fn fn) {
  return onBits(op, [=](int64_t a, int64_t b) {
    return toBits(fn(toFloat(a), toFloat(b)));
  });
}

static LaneFn withNonZeroDivisor(LaneFn divide) {
  return [divide = std::move(divide)](const int64_t *const *operands,
                                      int64_t *results, int64_t count) {
    return !llvm::is_contained(ArrayRef(operands[1], count), 0) &&
           divide(operands, results, count);
  };
}

static LaneFn getIntegerFn(Operation *op) {
  using Unsigned = uint64_t;
  unsigned width = getScalarWidth(getOperandType(op));
  Unsigned mask = llvm::maskTrailingOnes<Unsigned>(width);
  auto make = [&](auto fn) { return onBits(op, fn); };
  return TypeSwitch<Operation *, LaneFn>(op)
      .Case([&](arith::AddIOp) { return make(std::plus<Unsigned>()); })
      .Case([&](arith::SubIOp) { return make(std::minus<Unsigned>()); })
      .Case([&](arith::MulIOp) { return make(std::multiplies<Unsigned>()); })
      .Case([&](arith::AndIOp) { return make(std::bit_and<>()); })
      .Case([&](arith::OrIOp) { return make(std::bit_or<>()); })
      .Case([&](arith::XOrIOp) { return make(std::bit_xor<>()); })
      .Case([&](arith::DivUIOp) {
        return withNonZeroDivisor(make(
            [=](Unsigned a, Unsigned b) { return (a & mask) / (b & mask); }));
      })
      .Case([&](arith::RemUIOp) {
        return withNonZeroDivisor(make(
            [=](Unsigned a, Unsigned b) { return (a & mask) % (b & mask); }));
      })
      .Case([&](arith::ShLIOp) {
        return make([](Unsigned a, Unsigned b) { return a << (b & 63); });
      })
      .Case([&](arith::ShRUIOp) {
        return make(
            [=](Unsigned a, Unsigned b) { return (a & mask) >> (b & 63); });
      })
      .Case([&](arith::ShRSIOp) {
        return make([](int64_t a, int64_t b) { return a >> (b & 63); });
      })
      .Case([&](arith::MinSIOp) {
        return make([](int64_t a, int64_t b) { return std::min(a, b); });
      })
      .Case([&](arith::MaxSIOp) {
        return make([](int64_t a, int64_t b) { return std::max(a, b); });
      })
      .Case<arith::ExtUIOp, arith::IndexCastUIOp>([&](auto) {
        return make([=](Unsigned a, Unsigned) { return a & mask; });
      })
      .Case<arith::ExtSIOp, arith::TruncIOp, arith::IndexCastOp,
            arith::BitcastOp>(
          [&](auto) { return make([](int64_t a, int64_t) { return a; }); })
      .Case([&](arith::CmpIOp compare) {
        return make([predicate = compare.getPredicate()](int64_t a, int64_t b) {
          return arith::applyCmpPredicate(predicate, APInt(64, a),
                                          APInt(64, b));
        });
      })
      .Default([](Operation *) { return LaneFn(); });
}

static LaneFn getF32Fn(Operation *op) {
  auto make = [&](auto fn) { return onFloats(op, fn); };
  return TypeSwitch<Operation *, LaneFn>(op)
      .Case([&](arith::AddFOp) { return make(std::plus<>()); })
      .Case([&](arith::SubFOp) { return make(std::minus<>()); })
      .Case([&](arith::MulFOp) { return make(std::multiplies<>()); })
      .Case([&](arith::DivFOp) { return make(std::divides<>()); })
      .Case([&](arith::MinNumFOp) {
        return make([](float a, float b) { return std::fmin(a, b); });
      })
      .Case([&](arith::MaxNumFOp) {
        return make([](float a, float b) { return std::fmax(a, b); });
      })
      .Case([&](math::AbsFOp) {
        return make([](float a, float) { return std::fabs(a); });
      })
      .Case([&](math::RoundEvenOp) {
        return make([](float a, float) { return std::nearbyint(a); });
      })
      .Case([&](arith::FPToSIOp) {
        return onBits(op, [](int64_t a, int64_t) {
          float value = toFloat(a);
          return std::fabs(value) < 0x1p63F ? static_cast<int64_t>(value) : 0;
        });
      })
      .Case([&](arith::CmpFOp compare) {
        return onBits(
            op, [predicate = compare.getPredicate()](int64_t a, int64_t b) {
              return arith::applyCmpPredicate(predicate, APFloat(toFloat(a)),
                                              APFloat(toFloat(b)));
            });
      })
      .Default([](Operation *) { return LaneFn(); });
}

static LaneFn getFloatCastFn(Operation *op) {
  auto from = cast<FloatType>(getOperandType(op));
  const llvm::fltSemantics *source = &from.getFloatSemantics();
  const llvm::fltSemantics *target =
      &cast<FloatType>(getResultType(op)).getFloatSemantics();
  return onBits(op, [=, width = from.getWidth()](int64_t a, int64_t) {
    APFloat value(*source, APInt(width, a, /*isSigned=*/true));
    bool losesInfo = false;
    value.convert(*target, APFloat::rmNearestTiesToEven, &losesInfo);
    return value.bitcastToAPInt().getZExtValue();
  });
}

LaneFn quant_ops::getLaneFn(Operation *op) {
  if (op->getNumResults() != 1 || op->getNumOperands() == 0 ||
      !llvm::all_of(op->getOperandTypes(), fitsLane) ||
      !fitsLane(getResultType(op)))
    return {};
  if (isa<arith::SelectOp>(op))
    return [](const int64_t *const *operands, int64_t *results, int64_t count) {
      for (int64_t i = 0; i < count; ++i)
        results[i] = operands[operands[0][i] ? 1 : 2][i];
      return true;
    };
  auto narrowing = dyn_cast<arith::TruncFOp>(op);
  if (isa<arith::ExtFOp>(op) || (narrowing && !narrowing.getRoundingmode() &&
                                 getScalarWidth(getResultType(op)) > 8))
    return getFloatCastFn(op);
  if (isa<arith::SIToFPOp>(op) && getResultType(op).isF32())
    return onBits(
        op, [](int64_t a, int64_t) { return toBits(static_cast<float>(a)); });
  if (LaneFn fn = getIntegerFn(op))
    return fn;
  return getOperandType(op).isF32() ? getF32Fn(op) : LaneFn();
}

/// Computes the cases that upstream's folders decline, mostly for giving NaN.
static TypedAttr foldMath(Operation *op, ArrayRef<Attribute> operands) {
  auto x = [&](unsigned i) {
    return cast<FloatAttr>(operands[i]).getValueAsDouble();
  };
  auto result =
      TypeSwitch<Operation *, std::optional<double>>(op)
          .Case([&](math::SqrtOp) { return std::sqrt(x(0)); })
          .Case([&](math::RsqrtOp) { return 1 / std::sqrt(x(0)); })
          .Case([&](math::CbrtOp) { return std::cbrt(x(0)); })
          .Case([&](math::LogOp) { return std::log(x(0)); })
          .Case([&](math::Log2Op) { return std::log2(x(0)); })
          .Case([&](math::Log10Op) { return std::log10(x(0)); })
          .Case([&](math::Log1pOp) { return std::log1p(x(0)); })
          .Case([&](math::ErfcOp) { return std::erfc(x(0)); })
          .Case([&](math::FmaOp) { return std::fma(x(0), x(1), x(2)); })
          .Case([&](math::ClampFOp) {
            return std::min(std::max(x(0), x(1)), x(2));
          })
          .Case([&](math::FPowIOp) {
            return std::pow(x(0), cast<IntegerAttr>(operands[1]).getInt());
          })
          .Default(std::nullopt);
  return result ? FloatAttr::get(op->getResult(0).getType(), *result)
                : TypedAttr();
}

TypedAttr quant_ops::foldScalar(Operation *op, ArrayRef<Attribute> operands) {
  if (op->getNumResults() != 1 || op->getNumRegions())
    return {};
  // A folder may change its op in place.
  Block scratch;
  Operation *copy = op->clone();
  scratch.push_back(copy);
  copy->getResult(0).setType(getResultType(op));
  for (OpOperand &operand : copy->getOpOperands())
    operand.set(
        scratch.addArgument(getElementTypeOrSelf(operand.get()), op->getLoc()));
  SmallVector<OpFoldResult> results;
  if (failed(copy->fold(operands, results)) || results.empty())
    return foldMath(copy, operands);
  auto result = dyn_cast<Attribute>(results[0]);
  if (auto argument =
          dyn_cast_if_present<BlockArgument>(dyn_cast<Value>(results[0])))
    result = operands[argument.getArgNumber()];
  return isa_and_present<IntegerAttr, FloatAttr>(result)
             ? cast<TypedAttr>(result)
             : TypedAttr();
}
