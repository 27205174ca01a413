//===- Real.h - Formulas of floats ----------------------------------------===//

#ifndef QUANT_OPS_LIB_IMPORT_COMMON_REAL_H
#define QUANT_OPS_LIB_IMPORT_COMMON_REAL_H

#include "Import/Common/LayerBuilder.h"

namespace mlir::quant_ops::importer {

/// A float scalar whose operators build ops, so that an activation reads as its
/// formula.
struct Real {
  Real constant(double number) const {
    return {b, createFloat(*b, value.getType(), number)};
  }
  template <typename Op, typename... Others>
  Real apply(Others... others) const {
    return {b, b->op<Op>(value, others.value...)};
  }
  Real operator+(Real other) const { return apply<arith::AddFOp>(other); }
  Real operator*(Real other) const { return apply<arith::MulFOp>(other); }
  Real operator-(Real other) const { return apply<arith::SubFOp>(other); }
  Real operator/(Real other) const { return apply<arith::DivFOp>(other); }
  Real operator-(double other) const { return *this - constant(other); }
  Real operator+(double other) const { return *this + constant(other); }
  Real operator*(double other) const { return *this * constant(other); }
  Real exp() const { return apply<math::ExpOp>(); }
  Real reciprocal() const { return constant(1) / *this; }
  Real sigmoid() const {
    return (apply<arith::NegFOp>().exp() + 1).reciprocal();
  }
  Real clamp(double least, double most) const {
    return apply<arith::MaximumFOp>(constant(least))
        .apply<arith::MinimumFOp>(constant(most));
  }
  Real clampToUnit() const { return clamp(0, 1); }
  /// This value if it is not negative, else `other`.
  Real orIfNegative(Real other) const {
    Value isNegative = b->op<arith::CmpFOp>(arith::CmpFPredicate::OLT, value,
                                            constant(0).value);
    return {b, b->op<arith::SelectOp>(isNegative, other.value, value)};
  }
  Real hardSwish() const {
    return *this * (*this * (1.0 / 6) + 0.5).clampToUnit();
  }

  LayerBuilder *b;
  Value value;
};

} // namespace mlir::quant_ops::importer

#endif // QUANT_OPS_LIB_IMPORT_COMMON_REAL_H
