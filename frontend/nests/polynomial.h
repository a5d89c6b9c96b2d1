// Polynomials with integer coefficients, and systems of constraints on them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace rtlcc::frontend {

using Monomial = std::vector<int>;  // Its variables, sorted. The constant term has none.
using Polynomial = std::map<Monomial, std::int64_t>;  // No coefficient is 0.

Polynomial constant_polynomial(std::int64_t value);
Polynomial variable_polynomial(int variable);

// Each of these raises std::overflow_error if a coefficient, or the polynomial, grows too large.
Polynomial operator+(Polynomial a, const Polynomial& b);
Polynomial operator-(Polynomial a, const Polynomial& b);
Polynomial operator*(const Polynomial& a, const Polynomial& b);
Polynomial operator*(const Polynomial& a, std::int64_t factor);

struct Constraints {
  std::vector<Polynomial> zero;
  std::vector<Polynomial> not_negative;
};

// False only if no integers satisfy them. Each monomial counts as a variable of its own.
bool may_hold(Constraints constraints);

}  // namespace rtlcc::frontend
