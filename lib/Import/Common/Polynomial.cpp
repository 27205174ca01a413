//===- Polynomial.cpp - Formulas of sizes ---------------------------------===//

#include "Import/Common/Polynomial.h"

#include <algorithm>
#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops::importer;

void Polynomial::add(const Monomial &monomial, uint64_t coefficient) {
  int64_t &sum = terms[monomial];
  sum = static_cast<int64_t>(sum + coefficient);
  if (sum == 0)
    terms.erase(monomial);
}

std::optional<int64_t> Polynomial::getConstant() const {
  if (terms.empty())
    return 0;
  const auto &[monomial, coefficient] = *terms.begin();
  return monomial.empty() ? std::optional(coefficient) : std::nullopt;
}

double Polynomial::getHeight() const {
  double height = 0;
  for (const auto &term : terms)
    height = std::max(height, std::abs(static_cast<double>(term.second)));
  return height;
}

Polynomial Polynomial::operator+(const Polynomial &other) const {
  Polynomial sum = *this;
  for (const auto &[monomial, coefficient] : other.terms)
    sum.add(monomial, coefficient);
  return sum;
}

Polynomial Polynomial::operator-(const Polynomial &other) const {
  return *this + other * -1;
}

Polynomial Polynomial::operator*(const Polynomial &other) const {
  Polynomial product;
  for (const auto &[left, leftFactor] : terms) {
    for (const auto &[right, rightFactor] : other.terms) {
      Monomial both;
      std::merge(left.begin(), left.end(), right.begin(), right.end(),
                 std::back_inserter(both));
      product.add(both, static_cast<uint64_t>(leftFactor) * rightFactor);
    }
  }
  return product;
}

std::optional<Polynomial>
Polynomial::divideExactly(const Polynomial &divisor) const {
  if (divisor.terms.empty())
    return std::nullopt;
  const auto &[lead, leadFactor] = *divisor.terms.begin();
  Polynomial quotient, rest = *this;
  while (!rest.terms.empty()) {
    const auto &[monomial, coefficient] = *rest.terms.begin();
    if (coefficient == INT64_MIN || coefficient % leadFactor != 0 ||
        !std::includes(monomial.begin(), monomial.end(), lead.begin(),
                       lead.end()))
      return std::nullopt;
    Monomial others;
    std::set_difference(monomial.begin(), monomial.end(), lead.begin(),
                        lead.end(), std::back_inserter(others));
    Polynomial term(others, coefficient / leadFactor);
    quotient = quotient + term;
    rest = rest - term * divisor;
  }
  return quotient;
}
