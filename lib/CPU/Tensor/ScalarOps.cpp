//===- ScalarOps.cpp - Scalar ops on arrays of values ---------------------===//

#include "CPU/Tensor/ScalarOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops::cpu;

unsigned quant_ops::cpu::getScalarWidth(Type type) {
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

static float toFloat(int64_t bits) {
  return llvm::bit_cast<float>(static_cast<int32_t>(bits));
}
static int64_t toBits(float value) { return llvm::bit_cast<int32_t>(value); }

/// Wraps `fn` of the first and the last operand, which may be the same one.
template <typename Fn>
static LaneFn onBits(Operation *op, Fn fn) {
  unsigned spare = 64 - getScalarWidth(op->getResult(0).getType());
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
  unsigned width = getScalarWidth(op->getOperand(0).getType());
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
  auto from = cast<FloatType>(op->getOperand(0).getType());
  const llvm::fltSemantics *source = &from.getFloatSemantics();
  const llvm::fltSemantics *target =
      &cast<FloatType>(op->getResult(0).getType()).getFloatSemantics();
  return onBits(op, [=, width = from.getWidth()](int64_t a, int64_t) {
    APFloat value(*source, APInt(width, a, /*isSigned=*/true));
    bool losesInfo = false;
    value.convert(*target, APFloat::rmNearestTiesToEven, &losesInfo);
    return value.bitcastToAPInt().getZExtValue();
  });
}

LaneFn quant_ops::cpu::getLaneFn(Operation *op) {
  auto fitsLane = [](Type type) {
    return type.isIntOrIndexOrFloat() && getScalarWidth(type) <= 64;
  };
  if (op->getNumResults() != 1 || op->getNumOperands() == 0 ||
      !llvm::all_of(op->getOperandTypes(), fitsLane) ||
      !fitsLane(op->getResult(0).getType()))
    return {};
  if (isa<arith::SelectOp>(op))
    return [](const int64_t *const *operands, int64_t *results, int64_t count) {
      for (int64_t i = 0; i < count; ++i)
        results[i] = operands[operands[0][i] ? 1 : 2][i];
      return true;
    };
  auto narrowing = dyn_cast<arith::TruncFOp>(op);
  if (isa<arith::ExtFOp>(op) ||
      (narrowing && !narrowing.getRoundingmode() &&
       narrowing.getType().getIntOrFloatBitWidth() > 8))
    return getFloatCastFn(op);
  if (isa<arith::SIToFPOp>(op) && op->getResult(0).getType().isF32())
    return onBits(
        op, [](int64_t a, int64_t) { return toBits(static_cast<float>(a)); });
  if (LaneFn fn = getIntegerFn(op))
    return fn;
  return op->getOperand(0).getType().isF32() ? getF32Fn(op) : LaneFn();
}
