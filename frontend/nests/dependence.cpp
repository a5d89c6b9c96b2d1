// Two references meet if, for some pair of iterations within the bounds, all their subscripts are
// equal. The second iteration's indices are the first's variables, shifted by kSecond.
#include "frontend/nests/dependence.h"

#include <algorithm>
#include <set>
#include <stdexcept>

namespace rtlcc::frontend {
namespace {

constexpr int kSecond = rtl::kMaxNestDepth;
constexpr int kTrips = 2 * rtl::kMaxNestDepth;  // From an index to the count of its steps so far.
constexpr std::size_t kMostPairs = 20'000;

bool has_index(const Monomial& monomial) { return !monomial.empty() && monomial[0] < kFirstSymbol; }

Polynomial shifted(const Polynomial& p, int shift) {
  Polynomial result;
  for (const auto& [monomial, value] : p) {
    Monomial moved = monomial;
    for (int& variable : moved) variable += variable < kSecond ? shift : 0;
    result[moved] = value;
  }
  return result;
}

Polynomial less_one(const Polynomial& p) { return p - constant_polynomial(1); }

Constraints with(Constraints system, std::initializer_list<Polynomial> not_negative) {
  system.not_negative.insert(system.not_negative.end(), not_negative);
  return system;
}

struct Division {
  Polynomial divisor, quotient, remainder;
};

// By a symbol, or by a constant; the constant term goes to the nearest multiple.
Division divided(const Polynomial& p, const Monomial& symbol, std::int64_t constant) {
  Division result{{{symbol, constant}}};
  for (const auto& [monomial, value] : p) {
    if (!std::ranges::includes(monomial, symbol)) continue;
    Monomial rest;
    std::ranges::set_difference(monomial, symbol, std::back_inserter(rest));
    const std::int64_t rounding = monomial.empty() ? (value < 0 ? -constant : constant) / 2 : 0;
    const std::int64_t times = (value + rounding) / constant;
    if (times != 0 && (monomial.empty() || value % constant == 0)) result.quotient[rest] = times;
  }
  result.remainder = p - result.quotient * result.divisor;
  return result;
}

// Adds `p = 0`. Subscripts such as `i * n + j` are split into rows and columns where the bounds
// keep the columns within a row: n * q + r = 0 and -n < r < n mean that q = r = 0.
void add_equation(Constraints& system, const Polynomial& p) {
  std::set<std::pair<std::int64_t, Monomial>, std::greater<>> strides;
  for (const auto& [monomial, value] : p) {
    if (!has_index(monomial)) continue;
    if (monomial.size() == 1 && std::abs(value) > 1) strides.emplace(std::abs(value), Monomial{});
    for (const int variable : monomial) {
      if (variable >= kFirstSymbol) strides.emplace(1, Monomial{variable});
    }
  }
  for (const auto& [constant, symbol] : strides) {
    const auto [row, rows, columns] = divided(p, symbol, constant);
    if (may_hold(with(system, {columns - row})) || may_hold(with(system, {columns * -1 - row})))
      continue;
    add_equation(system, rows);
    return add_equation(system, columns);
  }
  system.zero.push_back(p);
}

// Whether subscripts are equal only when their polynomials are. One that wraps is still within its
// array, so if it runs in every iteration and moves in small steps, it is off by the same multiple
// of 2^32 throughout, and so is another that differs from it by a little.
bool wraps_alike(const Reference& a, const Subscript& x, const Reference& b, const Subscript& y,
                 std::span<const CountedLoop> loops) {
  if (!x.may_wrap && !y.may_wrap) return true;
  std::int64_t small = 1 << 20;
  for (const CountedLoop& loop : loops) small /= std::abs(loop.step);
  const auto is_small = [&](const auto& term) { return std::abs(term.second) <= small; };
  const Polynomial difference = x.value - y.value;
  return !a.is_conditional && !b.is_conditional && difference.size() == difference.count({}) &&
         std::ranges::all_of(x.value, is_small) && std::ranges::all_of(y.value, is_small);
}

bool has_other_names(const Entity& object) {
  return object.is_aliased || object.has_asm_label || object.is_weak();
}

bool no_pointer_reaches(const Entity& object) {
  return object.type->is_scalar() && !object.address_taken && !has_other_names(object) &&
         object.linkage != Entity::Linkage::External && !object.attributes.has(Attributes::kUsed);
}

bool is_constant(const Reference& r) {
  return !r.through_pointer &&
         (r.base->is_string || (r.base->is_static && r.base->type->has(kConst)));
}

bool is_restricted(const Reference& r) {
  return r.base != nullptr && r.through_pointer && r.base->type->has(kRestrict);
}

bool has_same_base(const Reference& a, const Reference& b) {
  return a.base != nullptr && a.base == b.base && a.through_pointer == b.through_pointer;
}

bool is_exact(const Reference& r) {
  return r.path_is_whole &&
         std::ranges::all_of(r.path, [](const Selector& s) { return s.member || s.subscript; });
}

std::string conflict_between(const Reference& a, const Reference& b) {
  if (a.name != b.name) return fmt::format("'{}' and '{}' may overlap", a.name, b.name);
  if (has_same_base(a, b) && is_exact(a) && is_exact(b))
    return fmt::format("a dependence on '{}' would be reversed", a.name);
  return fmt::format("an access to '{}' is not by affine subscripts within its bounds", a.name);
}

// Whether the subscripts before `end` involve the index at `level`, or any index if it is -1.
bool varies(const Reference& r, std::size_t end, int level) {
  const auto involves = [&](const auto& term) {
    return has_index(term.first) && (level < 0 || term.first[0] == level);
  };
  return std::any_of(r.path.begin(), r.path.begin() + end, [&](const Selector& s) {
    return s.subscript && std::ranges::any_of(s.subscript->value, involves);
  });
}

bool walks_along_row(const Reference& r, int level) {
  if (r.path.empty() || !r.path.back().subscript || varies(r, r.path.size() - 1, level))
    return false;
  const Polynomial& last = r.path.back().subscript->value;
  return last.contains({level}) && std::abs(last.at({level})) == 1;
}

}  // namespace

Dependences::Dependences(std::span<const CountedLoop> loops, const FunctionLoops& context,
                         const Entity& function, const Options& options)
    : loops_(loops),
      function_(function),
      function_effects_(effects_of({&function.body->statement, 1})),
      found_(find_references(loops, context, signed_overflow_wraps(function, options))) {}

// A parameter that keeps its value cannot be based on any of the function's restricted pointers.
bool Dependences::is_fixed_parameter(const Entity* pointer) const {
  return std::ranges::count(function_.body->parameters, pointer) > 0 &&
         !function_effects_.assigns(pointer);
}

bool Dependences::may_overlap(const Reference& a, const Reference& b) const {
  if (is_constant(a) || is_constant(b)) return false;
  if (has_same_base(a, b)) return true;
  if (!a.through_pointer && !b.through_pointer)
    return has_other_names(*a.base) || has_other_names(*b.base);
  const auto keeps_apart = [&](const Reference& one, const Reference& other) {
    if (!one.through_pointer) return no_pointer_reaches(*one.base);
    return is_restricted(one) &&
           (!other.through_pointer || is_restricted(other) || is_fixed_parameter(other.base));
  };
  return !keeps_apart(a, b) && !keeps_apart(b, a);
}

void Dependences::add_domain(Constraints& system, int levels, int shift) const {
  for (int level = 0; level < levels; ++level) {
    const CountedLoop& loop = loops_[level];
    const auto& [first, limit] = found_.bounds[level];
    const Polynomial index = variable_polynomial(level + shift);
    if (first) {
      const Polynomial trips = variable_polynomial(level + shift + kTrips);
      system.zero.push_back(shifted(*first, shift) + trips * loop.step - index);
      system.not_negative.push_back(trips);
    }
    if (!limit) continue;
    const Polynomial room = (shifted(*limit, shift) - index) * (loop.step > 0 ? 1 : -1);
    system.not_negative.push_back(loop.range.is_strict() ? less_one(room) : room);
  }
}

// Nothing if they never meet.
std::optional<Constraints> Dependences::meeting(const Reference& a, const Reference& b) const {
  if (!may_overlap(a, b)) return std::nullopt;
  Constraints system;
  try {
    add_domain(system, a.level + 1, 0);
    add_domain(system, b.level + 1, kSecond);
    const std::size_t shared = has_same_base(a, b) ? std::min(a.path.size(), b.path.size()) : 0;
    for (std::size_t at = 0; at < shared; ++at) {
      if (a.path[at].member != b.path[at].member) return std::nullopt;
      const std::optional<Subscript>& x = a.path[at].subscript;
      const std::optional<Subscript>& y = b.path[at].subscript;
      if (x && y && wraps_alike(a, *x, b, *y, loops_))
        add_equation(system, x->value - shifted(y->value, kSecond));
    }
  } catch (const std::overflow_error&) {
    return Constraints{};
  }
  return may_hold(system) ? std::optional(system) : std::nullopt;
}

Polynomial Dependences::lead(int level) const {
  return (variable_polynomial(level + kSecond) - variable_polynomial(level)) *
         (loops_[level].step > 0 ? 1 : -1);
}

std::string Dependences::why_may_change(Reference::Role least) const {
  for (const Reference& read : found_.all) {
    if (read.role < least || is_constant(read)) continue;
    const std::string_view use = read.role == Reference::Role::Bound ? "bound" : "subscript";
    if (!found_.opaque.empty())
      return fmt::format("{}, which may change '{}' in a {}", found_.opaque, read.name, use);
    for (const Reference& write : found_.all) {
      if (write.writes && meeting(read, write))
        return fmt::format("a store to '{}' may change '{}' in a {}", write.name, read.name, use);
    }
  }
  return "";
}

std::string Dependences::why_bounds_may_change() const {
  return why_may_change(Reference::Role::Bound);
}

std::string Dependences::why_not_reordered(const Reversal& reverses) const {
  if (!found_.opaque.empty()) return found_.opaque;
  if (!found_.fixed_order.empty()) return found_.fixed_order;
  if (found_.all.size() * std::ranges::count(found_.all, true, &Reference::writes) > kMostPairs)
    return "the nest has too many references to test";
  for (const Reference& a : found_.all) {
    for (const Reference& b : found_.all) {
      if ((!a.writes && !b.writes) || std::max(a.role, b.role) != Reference::Role::Data) continue;
      const std::optional<Constraints> system = meeting(a, b);
      if (system && reverses(a, b, *system)) return conflict_between(a, b);
    }
  }
  return why_may_change(Reference::Role::Subscript);
}

// No dependence may go forwards in one of the loops and backwards in another.
std::string Dependences::why_not_permutable(int levels) const {
  return why_not_reordered([&](const Reference&, const Reference&, const Constraints& system) {
    for (int inner = 1; inner < levels; ++inner) {
      for (int outer = 0; outer < inner; ++outer) {
        if (may_hold(with(system, {less_one(lead(outer)), less_one(lead(inner) * -1)})))
          return true;
      }
    }
    return false;
  });
}

// A later iteration of level 0 overtakes an earlier one wherever it is behind in the other loops,
// or level with it there and at an earlier position.
std::string Dependences::why_not_jammed() const {
  return why_not_reordered([&](const Reference& a, const Reference& b, const Constraints& system) {
    Constraints level_so_far = with(system, {less_one(lead(0))});
    for (int level = 1; level <= std::min(a.level, b.level); ++level) {
      if (may_hold(with(level_so_far, {less_one(lead(level) * -1)}))) return true;
      level_so_far.zero.push_back(lead(level));
    }
    return b.position < a.position && may_hold(level_so_far);
  });
}

bool Dependences::neighbours_share_data() const {
  const int innermost = static_cast<int>(loops_.size()) - 1;
  std::vector<Reference> moving;
  std::ranges::copy_if(found_.all, std::back_inserter(moving), [&](const Reference& r) {
    return r.level == innermost && is_exact(r) && varies(r, r.path.size(), -1);
  });
  return std::ranges::any_of(moving, [&](const Reference& a) {
    if (!varies(a, a.path.size(), 0) || walks_along_row(a, 0)) return true;
    return std::ranges::any_of(moving, [&](const Reference& b) {
      const auto system = &a != &b && has_same_base(a, b) ? meeting(a, b) : std::nullopt;
      return system && may_hold(with(*system, {less_one(lead(0))}));
    });
  });
}

}  // namespace rtlcc::frontend
