//===- SizeSolver.h - Following dynamic sizes through a model -------------===//
//
// A model computes its shapes with ordinary ops, and an importer computes sizes
// with `Index`. Both leave scalar arithmetic in the IR, which this reads back
// as polynomials. Say that `x` is a `tensor<?x?x384xf32>`:
//
//   Sizes sizes = solver.getSizes(x);
//   Index heads = *solver.divideExactly(getProduct(sizes),
//                                       sizes[0] * sizes[1] * 32);
//
// Then `heads.is(12)` holds. A size that is not static is one SSA value for
// each formula, which is defined as early as its operands allow. What is no
// polynomial, such as a maximum or a value in a tensor, gets a new symbol.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPS_LIB_IMPORT_COMMON_SIZESOLVER_H
#define QUANT_OPS_LIB_IMPORT_COMMON_SIZESOLVER_H

#include "Builder/Index.h"
#include "Import/Common/SizeFacts.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::quant_ops::importer {

using Sizes = SmallVector<Index>;

/// A dynamic size is below this, so that it fits an int32 and any `index`.
inline constexpr int64_t dynamicSizeLimit = INT32_MAX;

/// It cannot be used while the builder is in the body of a generic.
class SizeSolver {
public:
  using Predicate = arith::CmpIPredicate;

  explicit SizeSolver(ImplicitLocOpBuilder &b) : b(b) {}

  /// Makes a dynamic size of the model's input `input` a symbol, which messages
  /// call `name`.
  Index addInputSize(Value argument, unsigned dim, StringRef name,
                     StringRef input);
  /// Gives the sizes of a value whose op does not show them.
  void declare(Value shaped, ArrayRef<Index> sizes);
  /// The sizes of a builtin or quantized tensor.
  Sizes getSizes(Value shaped);
  /// Makes the users of `op` use the one value for that size.
  void replaceUses(tensor::DimOp op);

  Index simplify(Index size);
  Sizes simplify(ArrayRef<Index> sizes);
  /// The same, for a scalar of any type.
  Value simplifyScalar(Value scalar);
  /// Converts an integer. One that nothing bounds is clamped to the limit, so
  /// that arithmetic on it cannot overflow.
  Index toIndex(Value integer);
  std::optional<Index> divideExactly(Index dividend, Index divisor);

  /// Compares two sizes, if that can be done before the program runs.
  std::optional<bool> decide(Predicate predicate, Index lhs, Index rhs);
  bool isEqual(Index lhs, Index rhs) {
    return decide(Predicate::eq, lhs, rhs) == true;
  }
  /// Relies on a comparison from here on, since the program has checked it.
  void assume(Predicate predicate, Index lhs, Index rhs);

  /// Such as "2*tokens + 1".
  std::string describe(Index size);
  /// The names of the model's inputs that `sizes` are known to come from.
  SmallVector<std::string> getInputs(ArrayRef<Index> sizes);

  struct Symbol {
    Value value;
    std::string name, input;
  };
  /// What is learnt in a region holds only there, so this is saved around one.
  struct State {
    SizeFacts facts;
    std::vector<Symbol> symbols;
    DenseMap<Value, Polynomial> formulas;
    DenseMap<Value, SmallVector<Polynomial, 4>> shapes;
    /// The simplest form of each scalar that has no formula.
    DenseMap<Value, Value> scalars;
  } state;

private:
  Polynomial read(Index size);
  Polynomial read(OpFoldResult integer);
  std::optional<Polynomial> analyze(Operation *op);
  std::optional<Polynomial> analyzeExtremum(Operation *op);
  std::optional<Polynomial> analyzeDivision(Operation *op);
  SmallVector<Polynomial, 4> readSizes(Value shaped);
  std::optional<Polynomial> analyzeSize(OpResult result, unsigned dim);
  Polynomial getSymbol(Value value, Interval range = {},
                       ArrayRef<Polynomial> operands = {},
                       StringRef function = "");
  std::optional<bool> compare(Predicate predicate, const Polynomial &lhs,
                              const Polynomial &rhs);
  std::string describeFormula(const Polynomial &formula);

  Index buildIndex(const Polynomial &formula);
  Value build(const Polynomial &formula, Type type);
  Value rebuild(Value scalar);
  /// Inserts the detached `op`, unless there already is one like it.
  Value intern(Operation *op);
  template <typename Op, typename... Arguments>
  Value intern(Arguments... arguments) {
    OpBuilder detached(b.getContext());
    return intern(Op::create(detached, b.getLoc(), arguments...));
  }

  ImplicitLocOpBuilder &b;
  std::map<SmallVector<const void *>, Value> interned;
};

} // namespace mlir::quant_ops::importer

#endif // QUANT_OPS_LIB_IMPORT_COMMON_SIZESOLVER_H
