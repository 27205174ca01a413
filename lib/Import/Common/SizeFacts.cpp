//===- SizeFacts.cpp - What is known of sizes -----------------------------===//

#include "Import/Common/SizeFacts.h"

#include "llvm/ADT/STLExtras.h"

using namespace mlir;
using namespace mlir::quant_ops::importer;

/// A double holds smaller integers exactly, and their sums cannot wrap around.
static constexpr double maxHeight = 0x1p50;

static bool isModest(const Polynomial &lhs, const Polynomial &rhs) {
  return lhs.getHeight() < maxHeight && rhs.getHeight() < maxHeight;
}

unsigned SizeFacts::addSymbol(Interval range) {
  symbols.push_back({range, std::nullopt});
  return symbols.size() - 1;
}

Polynomial SizeFacts::resolve(const Polynomial &formula) const {
  Polynomial sum;
  for (const auto &[monomial, coefficient] : formula.getTerms()) {
    Polynomial term = coefficient;
    for (unsigned symbol : monomial)
      term = term * symbols[symbol].solution.value_or(Polynomial({symbol}, 1));
    sum = sum + term;
  }
  return sum;
}

static Interval multiply(Interval lhs, Interval rhs) {
  auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  auto [least, most] =
      std::minmax({times(lhs.least, rhs.least), times(lhs.least, rhs.most),
                   times(lhs.most, rhs.least), times(lhs.most, rhs.most)});
  return {least, most};
}

Interval SizeFacts::getRange(const Polynomial &formula) const {
  Interval sum{0, 0};
  Polynomial resolved = resolve(formula);
  for (const auto &[monomial, coefficient] : resolved.getTerms()) {
    auto factor = static_cast<double>(coefficient);
    Interval term{factor, factor};
    for (unsigned symbol : monomial)
      term = multiply(term, symbols[symbol].range);
    sum = {sum.least + term.least, sum.most + term.most};
  }
  return sum;
}

bool SizeFacts::exceeds(const Polynomial &lhs, const Polynomial &rhs,
                        int margin) const {
  if (lhs.getConstant() && rhs.getConstant())
    return margin ? lhs.getConstant() > rhs.getConstant()
                  : lhs.getConstant() >= rhs.getConstant();
  if (!isModest(lhs, rhs))
    return getRange(lhs).least > getRange(rhs).most;
  Polynomial excess = resolve(lhs - rhs - margin);
  if (getRange(excess).least >= 0)
    return true;
  return !excess.getConstant() &&
         llvm::any_of(notNegative, [&](const Polynomial &known) {
           return getRange(excess - known).least >= 0;
         });
}

void SizeFacts::assumeAtLeast(const Polynomial &lhs, const Polynomial &rhs) {
  if (!isModest(lhs, rhs) || isAtLeast(lhs, rhs))
    return;
  Polynomial excess = resolve(lhs - rhs);
  if (excess.getConstant())
    return;
  // A bound on one symbol narrows its range.
  const auto &[monomial, factor] = *excess.getTerms().begin();
  std::optional<int64_t> rest =
      (excess - Polynomial(monomial, factor)).getConstant();
  if (monomial.size() != 1 || !rest) {
    notNegative.push_back(excess);
    return;
  }
  Interval &range = symbols[monomial.front()].range;
  double bound = -static_cast<double>(*rest) / static_cast<double>(factor);
  if (factor > 0)
    range.least = std::max(range.least, std::ceil(bound));
  else
    range.most = std::min(range.most, std::floor(bound));
}

void SizeFacts::solve(unsigned symbol, const Polynomial &solution) {
  symbols[symbol].solution = solution;
  for (Symbol &other : symbols)
    if (other.solution)
      other.solution = resolve(*other.solution);
  double least = symbols[symbol].range.least;
  if (std::abs(least) < maxHeight)
    assumeAtLeast(solution, static_cast<int64_t>(least));
}

void SizeFacts::assumeEqual(const Polynomial &lhs, const Polynomial &rhs) {
  if (!isModest(lhs, rhs))
    return;
  // Solving for the latest symbol leaves formulas in the sizes of the inputs.
  Polynomial zero = resolve(lhs - rhs);
  for (const auto &[monomial, factor] : llvm::reverse(zero.getTerms())) {
    if (monomial.size() != 1)
      continue;
    unsigned symbol = monomial.front();
    std::optional<Polynomial> solution =
        (Polynomial(monomial, factor) - zero).divideExactly(factor);
    if (solution && llvm::none_of(solution->getTerms(), [&](const auto &term) {
          return llvm::is_contained(term.first, symbol);
        }))
      return solve(symbol, *solution);
  }
  assumeAtLeast(lhs, rhs);
  assumeAtLeast(rhs, lhs);
}
