//===- Constraints.h - Constraints that sizes and values can break --------===//
//
// An op states each such constraint once. The verifier, speculation, shape
// refinement, run-time verification and the lowerings all read that statement.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPS_LIB_DIALECT_CONSTRAINTS_H
#define QUANT_OPS_LIB_DIALECT_CONSTRAINTS_H

#include "mlir/IR/Operation.h"
#include "quant-ops/Dialect/QuantOps.h"

namespace mlir::quant_ops {

/// The rules on the sizes of an op whose types and attributes are valid. A size
/// is an affine expression: a constant if static, else over `getSymbols()`.
class SizeRules {
public:
  /// A dimension of a tensor, or an index operand if `dim` is absent.
  struct Symbol {
    Value value;
    std::optional<unsigned> dim;
  };

  struct Rule {
    enum Kind : uint8_t { Equal, AtLeast } kind;
    AffineExpr actual, expected;
    /// The rule in words, where {0} is `actual` and {1} is `expected`.
    std::string text;
    /// If set, the rule only applies where this is not 0.
    AffineExpr guard = {};
    /// If set, {0} stands for this instead.
    AffineExpr shown = {};

    /// Whether the rule holds, if that is known statically.
    std::optional<bool> holds() const;
    std::string getMessage() const;
  };

  explicit SizeRules(Operation *op);

  ArrayRef<Symbol> getSymbols() const { return symbols; }
  ArrayRef<Rule> getRules() const { return rules; }
  /// The sizes of the result, as the operands give them.
  ArrayRef<AffineExpr> getResultSizes() const { return resultSizes; }
  /// The shape of the result's type, with the sizes that the operands fix.
  SmallVector<int64_t> getResultShape() const;

  /// Describes the first rule that static sizes break, if any.
  std::optional<std::string> findViolation() const;

private:
  AffineExpr getConstant(int64_t value) const;
  AffineExpr getSymbol(Symbol symbol);
  SmallVector<AffineExpr> getSizes(Value value);
  void requireEqual(AffineExpr actual, AffineExpr expected, const Twine &text);
  void requireGroupsDivide(AffineExpr channels, int64_t groups, StringRef name);

  void addParameterRules(ParameterizedOpInterface op);
  void addPackRules(PackOp op);
  void addUnpackRules(UnpackOp op);
  void addConvolutionRules(ProductOpInterface op);
  void addMatmulRules(MatmulOp op);
  void addResultRules();

  Operation *op;
  SmallVector<Symbol> symbols;
  SmallVector<Rule> rules;
  SmallVector<AffineExpr> resultSizes;
};

/// A rule on the values of an op's parameters.
struct ValueRule {
  enum Kind : uint8_t {
    /// P4. `subject` is a zero point operand wider than i32.
    FitsI32,
    /// F5. `subject` is a quantized operand.
    ZeroPointInRange,
    /// R3. `subject` is the input of a `requantize`.
    PositiveRatio,
  } kind;
  Value subject;
  std::string text;
  /// The value that breaks the rule, if constants show one.
  std::optional<std::string> violation;
};

/// The rules on `op` that its types and constants do not prove to hold.
SmallVector<ValueRule> getOpenValueRules(Operation *op);

/// Reports an error if the constant parameters of `op` break a rule.
LogicalResult verifyConstantParameters(Operation *op);

Speculation::Speculatability getStaticSpeculatability(Operation *op);

/// Attaches `RuntimeVerifiableOpInterface` to the ops.
void attachRuntimeVerification(MLIRContext *context);

/// The last step of each verifier, once types and attributes are known to be
/// valid: checks the static sizes, and looks for misspelt attributes.
LogicalResult verifySizesAndSpelling(Operation *op);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_DIALECT_CONSTRAINTS_H
