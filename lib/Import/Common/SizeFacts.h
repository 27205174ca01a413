//===- SizeFacts.h - What is known of sizes -------------------------------===//

#ifndef QUANT_OPS_LIB_IMPORT_COMMON_SIZEFACTS_H
#define QUANT_OPS_LIB_IMPORT_COMMON_SIZEFACTS_H

#include "Import/Common/Polynomial.h"

#include <cmath>
#include <vector>

namespace mlir::quant_ops::importer {

/// The least and the greatest value of an integer, which may be infinite.
struct Interval {
  double least = -INFINITY, most = INFINITY;
};

/// Equations and inequalities between polynomials, and what plainly follows
/// from them. What it cannot prove may still be true.
class SizeFacts {
public:
  /// Returns the number of a new symbol.
  unsigned addSymbol(Interval range);

  void assumeEqual(const Polynomial &lhs, const Polynomial &rhs);
  void assumeAtLeast(const Polynomial &lhs, const Polynomial &rhs);

  /// Replaces each symbol that an equation has solved for.
  Polynomial resolve(const Polynomial &formula) const;
  Interval getRange(const Polynomial &formula) const;
  bool isAtLeast(const Polynomial &lhs, const Polynomial &rhs) const {
    return exceeds(lhs, rhs, 0);
  }
  bool isGreater(const Polynomial &lhs, const Polynomial &rhs) const {
    return exceeds(lhs, rhs, 1);
  }
  bool isEqual(const Polynomial &lhs, const Polynomial &rhs) const {
    return isAtLeast(lhs, rhs) && isAtLeast(rhs, lhs);
  }

private:
  /// Whether `lhs - rhs` is at least `margin`.
  bool exceeds(const Polynomial &lhs, const Polynomial &rhs, int margin) const;
  void solve(unsigned symbol, const Polynomial &solution);

  struct Symbol {
    Interval range;
    std::optional<Polynomial> solution;
  };
  std::vector<Symbol> symbols;
  std::vector<Polynomial> notNegative;
};

} // namespace mlir::quant_ops::importer

#endif // QUANT_OPS_LIB_IMPORT_COMMON_SIZEFACTS_H
