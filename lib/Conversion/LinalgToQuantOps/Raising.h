//===- Raising.h - Recognizing quant_ops in linalg ------------------------===//

#ifndef QUANT_OPS_LIB_CONVERSION_LINALGTOQUANTOPS_RAISING_H
#define QUANT_OPS_LIB_CONVERSION_LINALGTOQUANTOPS_RAISING_H

#include "Analysis/Bounds.h"
#include "Analysis/Elements.h"
#include "Transforms/TentativeBuilder.h"

namespace mlir::quant_ops {

/// Each of these builds the quant_ops form of `result` and returns it, or says
/// why there is none.
FailureOr<Value> raiseQuantize(TentativeBuilder &b, Element result);
FailureOr<Value> raiseDequantize(TentativeBuilder &b, Element result);
FailureOr<Value> raiseProduct(TentativeBuilder &b, linalg::LinalgOp op);

/// Whether `op` sums products, and one of its operands is dequantized data.
bool multipliesDequantized(linalg::LinalgOp op);

template <typename... OpTys>
bool is(Element element) {
  return isa_and_present<OpTys...>(element.getOp());
}

/// Steps over one of `OpTys`, if that is what computes `element`.
template <typename... OpTys>
bool skip(Element &element) {
  if (!is<OpTys...>(element))
    return false;
  element = element.getOperand(0);
  return true;
}

/// Steps over a `truncf`, if it rounds to nearest even as our ops do.
bool skipNarrowing(Element &element);

/// Whether the integer op that computes `element` gives poison if it wraps.
bool hasNoSignedWrap(Element element);

unsigned getWidth(Element element);

/// The storage type for codes of `type`, or null if there is none.
Type getStorageType(Type type, bool isUnsigned, bool hasZeroPoint);

/// The tensor that holds `element` for each index of a root of `shape`, or
/// null. One that exists only as a scalar is given a generic of its own.
Value getData(ImplicitLocOpBuilder &b, Element element,
              ArrayRef<int64_t> shape);

/// Accepts a constant, or a value from outside the loops that is not as large
/// as the data.
std::optional<Element> getParameter(ImplicitLocOpBuilder &b, Element element);

/// The same for an f32. The result may be another float that converts to it.
std::optional<Element> getRealParameter(ImplicitLocOpBuilder &b,
                                        Element element);

/// An integer that fits i32.
struct ZeroPoint {
  /// Accepts a parameter that is an integer, or a float that provably equals
  /// one. With `negate`, `element` is minus the zero point.
  static std::optional<ZeroPoint> match(ImplicitLocOpBuilder &b,
                                        Element element, bool negate = false);

  Element element;
  Bounds bounds;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_CONVERSION_LINALGTOQUANTOPS_RAISING_H
