//===- Folding.h - Computing weights at compile time ----------------------===//

#ifndef QUANT_OPS_LIB_EVAL_FOLDING_H
#define QUANT_OPS_LIB_EVAL_FOLDING_H

#include "Eval/Interpreter.h"

namespace mlir::quant_ops {

/// The values that depend only on constants, and that can be computed exactly
/// and in a time in proportion to those constants.
class ConstantExpressions {
public:
  /// Adds the result of `op` if it qualifies, given the values added so far.
  bool add(Operation *op);
  /// The same, after adding the short chain of ops that leads to `value`.
  bool addWithSources(Value value, unsigned depth = 0);

  bool contains(Value value) const { return sources.contains(value); }
  /// Whether `value` is small, or no larger than a constant that it comes from.
  bool isCompact(Value value) const;
  /// Whether a step on the way to `value` unpacks, widens or repeats elements.
  bool isExpanded(Value value) const {
    return sources.lookup(value).isExpanded;
  }
  bool comesFromResource(Value value) const {
    return sources.lookup(value).hasResource;
  }

private:
  struct Sources {
    int64_t largestBytes = 0;
    bool hasResource = false, isExpanded = false;
  };
  DenseMap<Value, Sources> sources;
};

/// Returns `tensor` as a dense attribute, or if it is large as a resource.
TypedAttr getConstantAttr(ShapedType type, HostTensor tensor,
                          bool allowResource);

inline bool isConstantExpression(Value value) {
  return ConstantExpressions().addWithSources(value);
}

/// Whether `value` is unpacked or decoded from constants, as a packed weight or
/// scales in two levels are. Folding it would undo their compression.
bool isExpandedConstant(Value value);

/// Returns a constant with the value of `tensor` if that is a constant
/// expression, and otherwise `tensor`. Resources give a resource.
Value foldTensor(ImplicitLocOpBuilder &b, Value tensor);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_EVAL_FOLDING_H
