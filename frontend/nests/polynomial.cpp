// Equations are substituted away, and inequalities go by Fourier-Motzkin elimination. Dividing each
// constraint by the gcd of its coefficients rules out many solutions that are not integers.
#include "frontend/nests/polynomial.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace rtlcc::frontend {
namespace {

constexpr std::int64_t kLargestCoefficient = std::int64_t{1} << 60;
constexpr std::size_t kMostTerms = 64;
constexpr std::size_t kHighestDegree = 8;
constexpr std::size_t kMostInequalities = 400;

void add_term(Polynomial& p, const Monomial& monomial, std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  std::int64_t& sum = p[monomial];
  if (__builtin_mul_overflow(a, b, &product) || __builtin_add_overflow(sum, product, &sum) ||
      sum > kLargestCoefficient || sum < -kLargestCoefficient || p.size() > kMostTerms ||
      monomial.size() > kHighestDegree) {
    throw std::overflow_error("a polynomial is too large");
  }
  if (sum == 0) p.erase(monomial);
}

Polynomial plus_multiple(Polynomial a, const Polynomial& b, std::int64_t factor) {
  for (const auto& [monomial, value] : b) add_term(a, monomial, value, factor);
  return a;
}

std::int64_t coefficient(const Polynomial& p, const Monomial& monomial) {
  const auto found = p.find(monomial);
  return found == p.end() ? 0 : found->second;
}

std::int64_t content(const Polynomial& p) {  // The gcd of all but the constant; 0 if that is all.
  std::int64_t divisor = 0;
  for (const auto& [monomial, value] : p) {
    if (!monomial.empty()) divisor = std::gcd(divisor, value);
  }
  return divisor;
}

void divide(Polynomial& p, std::int64_t divisor) {  // The constant is rounded down.
  for (auto& term : p) term.second = term.second / divisor - (term.second % divisor < 0);
  if (coefficient(p, {}) == 0) p.erase(Monomial{});
}

// Leaves only inequalities. False if an equation has no solution.
bool remove_equations(Constraints& system) {
  while (!system.zero.empty()) {
    Polynomial equation = std::move(system.zero.back());
    system.zero.pop_back();
    if (equation.empty()) continue;
    const std::int64_t divisor = content(equation);
    if (divisor == 0 || coefficient(equation, {}) % divisor != 0) return false;
    divide(equation, divisor);
    const auto unit = std::ranges::find_if(equation, [](const auto& term) {
      return !term.first.empty() && std::abs(term.second) == 1;
    });
    if (unit == equation.end()) {
      system.not_negative.insert(system.not_negative.end(), {equation, equation * -1});
      continue;
    }
    for (std::vector<Polynomial>* list : {&system.zero, &system.not_negative}) {
      for (Polynomial& p : *list) {
        const std::int64_t factor = -coefficient(p, unit->first) * unit->second;
        if (factor != 0) p = plus_multiple(std::move(p), equation, factor);
      }
    }
  }
  return true;
}

// The variable whose elimination makes the fewest new inequalities.
Monomial cheapest_variable(const std::vector<Polynomial>& inequalities) {
  std::map<Monomial, std::pair<int, int>> signs;
  for (const Polynomial& p : inequalities) {
    for (const auto& [monomial, value] : p) {
      if (!monomial.empty()) ++(value > 0 ? signs[monomial].first : signs[monomial].second);
    }
  }
  const auto pairs = [](const auto& entry) { return entry.second.first * entry.second.second; };
  return std::ranges::min_element(signs, {}, pairs)->first;
}

bool may_all_hold(std::vector<Polynomial> inequalities) {
  while (inequalities.size() <= kMostInequalities) {
    std::vector<Polynomial> open;
    for (Polynomial& p : inequalities) {
      if (const std::int64_t divisor = content(p); divisor != 0) {
        divide(p, divisor);
        if (std::ranges::find(open, p) == open.end()) open.push_back(std::move(p));
      } else if (coefficient(p, {}) < 0) {
        return false;
      }
    }
    if (open.empty()) return true;
    const Monomial variable = cheapest_variable(open);
    inequalities.clear();
    for (const Polynomial& lower : open) {
      const std::int64_t a = coefficient(lower, variable);
      if (a == 0) inequalities.push_back(lower);
      if (a <= 0) continue;
      for (const Polynomial& upper : open) {
        const std::int64_t b = coefficient(upper, variable);
        if (b < 0) inequalities.push_back(plus_multiple(lower * -b, upper, a));
      }
    }
  }
  return true;
}

}  // namespace

Polynomial constant_polynomial(std::int64_t value) {
  Polynomial p;
  add_term(p, {}, value, 1);
  return p;
}

Polynomial variable_polynomial(int variable) { return {{{variable}, 1}}; }

Polynomial operator+(Polynomial a, const Polynomial& b) {
  return plus_multiple(std::move(a), b, 1);
}

Polynomial operator-(Polynomial a, const Polynomial& b) {
  return plus_multiple(std::move(a), b, -1);
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  Polynomial product;
  for (const auto& [x, u] : a) {
    for (const auto& [y, v] : b) {
      Monomial both;
      std::ranges::merge(x, y, std::back_inserter(both));
      add_term(product, both, u, v);
    }
  }
  return product;
}

Polynomial operator*(const Polynomial& a, std::int64_t factor) {
  return plus_multiple({}, a, factor);
}

bool may_hold(Constraints constraints) {
  try {
    return remove_equations(constraints) && may_all_hold(std::move(constraints.not_negative));
  } catch (const std::overflow_error&) {
    return true;
  }
}

}  // namespace rtlcc::frontend
