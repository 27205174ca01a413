//===- Polynomial.h - Formulas of sizes -----------------------------------===//

#ifndef QUANT_OPS_LIB_IMPORT_COMMON_POLYNOMIAL_H
#define QUANT_OPS_LIB_IMPORT_COMMON_POLYNOMIAL_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"

#include <map>
#include <optional>

namespace mlir::quant_ops::importer {

/// A sum of products of numbered symbols, with integer coefficients. It has one
/// form for each value, so `2 * (a + b)` equals `b + a + a + b`. Coefficients
/// wrap around, as 64-bit integers do when the program runs.
class Polynomial {
public:
  /// The symbols of a product, in order and with repeats.
  using Monomial = SmallVector<unsigned, 2>;

  Polynomial(int64_t constant = 0) { add({}, constant); }
  Polynomial(const Monomial &monomial, int64_t coefficient) {
    add(monomial, coefficient);
  }

  /// No coefficient is 0.
  const auto &getTerms() const { return terms; }
  std::optional<int64_t> getConstant() const;
  /// The greatest magnitude of a coefficient.
  double getHeight() const;

  bool operator==(const Polynomial &other) const {
    return terms == other.terms;
  }
  Polynomial operator+(const Polynomial &other) const;
  Polynomial operator-(const Polynomial &other) const;
  Polynomial operator*(const Polynomial &other) const;
  /// Returns nothing if there is a remainder.
  std::optional<Polynomial> divideExactly(const Polynomial &divisor) const;

private:
  /// Higher degrees come first, which is the order that division needs.
  struct Order {
    bool operator()(const Monomial &lhs, const Monomial &rhs) const {
      return lhs.size() != rhs.size() ? lhs.size() > rhs.size() : lhs < rhs;
    }
  };

  void add(const Monomial &monomial, uint64_t coefficient);

  std::map<Monomial, int64_t, Order> terms;
};

} // namespace mlir::quant_ops::importer

#endif // QUANT_OPS_LIB_IMPORT_COMMON_POLYNOMIAL_H
