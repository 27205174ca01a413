//===- Sweep.h - Rewriting in one visit of each op ------------------------===//

#ifndef QUANT_OPS_LIB_TRANSFORMS_SUPPORT_SWEEP_H
#define QUANT_OPS_LIB_TRANSFORMS_SUPPORT_SWEEP_H

#include "mlir/IR/Dominance.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::quant_ops {

/// Rewrites the ops under a root in single passes. Unlike the greedy driver it
/// folds nothing and erases only what its own rewrites leave unused, so a
/// host's other code stays as it is, and time is linear.
class Sweep : private RewriterBase::Listener, public IRRewriter {
public:
  enum class Order { Forward, Backward };

  explicit Sweep(Operation *root);

  Operation *getRoot() const { return root; }

  /// Calls `fn` on each `OpTy` that exists now and still does at its turn, with
  /// the insertion point before it.
  template <typename OpTy = Operation *, typename Fn>
  void forEach(Fn &&fn, Order order = Order::Forward) {
    visit(order, [&](Operation *op) {
      if constexpr (std::is_same_v<OpTy, Operation *>)
        fn(op);
      else if (auto typed = dyn_cast<OpTy>(op))
        fn(typed);
    });
  }

  /// A builder at the insertion point whose ops this sweep knows of.
  ImplicitLocOpBuilder at(Location loc) { return {loc, *this}; }

  /// Replaces the result of `op`, and erases what only `op` used.
  void replace(Operation *op, Value value);

  /// Erases those of `candidates` that are unused, and what only they used.
  void eraseUnused(SmallVector<Operation *> candidates);

  /// Sets an operand, and erases what only it used.
  void setOperand(OpOperand &operand, Value value);

  /// Returns `value` or a copy of it that `op` can use, or null.
  Value makeAvailable(Value value, Operation *op);

  /// Fails, keeping `why` for `getReason`.
  LogicalResult refuse(const Twine &why);
  StringRef getReason() const { return reason; }

  /// Says in a remark that `op` is left in float, for the last reason given.
  void remarkLeftInFloat(Operation *op, StringRef pass) const;

private:
  void visit(Order order, function_ref<void(Operation *)> fn);
  void notifyOperationInserted(Operation *op, InsertPoint previous) override;
  void notifyOperationErased(Operation *op) override;

  Operation *root;
  std::string reason;
  /// The ops that the current visit has yet to reach, and those it has built.
  DenseSet<Operation *> pending, built;
  SmallVector<Operation *> buildOrder;
};

/// Whether a value in `block` may depend on itself, as unreachable code and
/// graph regions allow. Matchers would follow it for ever, so sweeps skip the
/// block.
bool mayHaveCycles(Block &block, DominanceInfo &dominance);

/// The users of `value` that read its elements, rather than just its sizes.
SmallVector<Operation *> getElementUsers(Value value);

/// Adds what the ops built by the rewrites of this folder need.
void addRewriteDependencies(DialectRegistry &registry);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_TRANSFORMS_SUPPORT_SWEEP_H
