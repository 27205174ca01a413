//===- ResizeFormulas.h - Where and how Resize samples --------------------===//

#ifndef QUANT_OPS_LIB_IMPORT_ONNX_OPS_RESIZEFORMULAS_H
#define QUANT_OPS_LIB_IMPORT_ONNX_OPS_RESIZEFORMULAS_H

#include "Import/Common/Real.h"

namespace mlir::quant_ops::onnx {

using importer::Real;

/// The attributes of `Resize`, and the formulas that they choose. A `Number` is
/// a `double` for a static axis, and a `Real` of f64 for a dynamic one.
struct ResizeFormulas {
  /// A scale such as 1/3 is inexact. Rounding to f32 what is computed from it,
  /// as ONNX Runtime does, keeps a whole number from falling just short of
  /// itself.
  static double roundToF32(double x) { return static_cast<float>(x); }
  static Real roundToF32(Real x) {
    Value narrow = x.b->op<arith::TruncFOp>(x.b->getF32Type(), x.value);
    return {x.b, x.b->op<arith::ExtFOp>(x.value.getType(), narrow)};
  }
  static double floor(double x) { return std::floor(x); }
  static Real floor(Real x) { return x.apply<math::FloorOp>(); }
  static double ceil(double x) { return std::ceil(x); }
  static Real ceil(Real x) { return x.apply<math::CeilOp>(); }
  static double abs(double x) { return std::abs(x); }
  static Real abs(Real x) { return x.apply<math::AbsFOp>(); }
  static double like(double, double number) { return number; }
  static Real like(Real x, double number) { return x.constant(number); }
  /// Returns `low` if `x` is at most `bound`, and otherwise `high`.
  static double choose(double x, double bound, double low, double high) {
    return x <= bound ? low : high;
  }
  static Real choose(Real x, double bound, Real low, Real high) {
    Value isLow = x.b->op<arith::CmpFOp>(arith::CmpFPredicate::OLE, x.value,
                                         x.constant(bound).value);
    return {x.b, x.b->op<arith::SelectOp>(isLow, low.value, high.value)};
  }

  /// The place among `from` entries that entry `index` of `to` shows.
  template <typename Number>
  Number getSource(Number index, Number from, Number to, Number scale) const {
    if (transform == "asymmetric")
      return roundToF32(index / scale);
    Number zero = like(index, 0);
    if (transform == "align_corners")
      return choose(to, 1, zero, index * (from - 1) / (to - 1));
    Number source = roundToF32((index + 0.5) / scale) - 0.5;
    if (transform == "pytorch_half_pixel")
      return choose(to, 1, zero, source);
    if (transform == "half_pixel_symmetric")
      return source +
             from * 0.5 * (like(index, 1) - to / roundToF32(scale * from));
    return source;
  }

  template <typename Number>
  Number round(Number source) const {
    return rounding == "floor"               ? floor(source)
           : rounding == "ceil"              ? ceil(source)
           : rounding == "round_prefer_ceil" ? floor(source + 0.5)
                                             : ceil(source - 0.5);
  }

  template <typename Number>
  Number getWeight(Number distance) const {
    Number d = abs(distance), zero = like(d, 0);
    if (mode == "linear")
      return choose(d, 1, like(d, 1) - d, zero);
    double a = cubicCoefficient;
    Number near = (d * (a + 2) - (a + 3)) * d * d + 1;
    Number far = ((d * a - 5 * a) * d + 8 * a) * d - 4 * a;
    return choose(d, 1, near, choose(d * -1, -2, zero, far));
  }

  StringRef mode, transform, rounding;
  double cubicCoefficient = 0;
};

} // namespace mlir::quant_ops::onnx

#endif // QUANT_OPS_LIB_IMPORT_ONNX_OPS_RESIZEFORMULAS_H
