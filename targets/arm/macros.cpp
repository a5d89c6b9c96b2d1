// Splits macros into instructions that set and read the flags.
#include "targets/arm/macros.h"

#include <algorithm>
#include <utility>

#include "rtl/walk.h"
#include "targets/arm/registers.h"
#include "targets/common/effects.h"

namespace rtlcc::targets::arm {

using namespace rtl;

namespace {

Expr number(std::int64_t value) { return constant(Mode::I32, value); }
Expr on_flags(Op op) { return binary(op, flags_register(), number(0)); }
Expr on_sign(Op op) {
  return binary(op, builtin("sign", Mode::I32, {flags_register()}), number(0));
}
Expr compare(Expr a, Expr b) { return set(flags_register(), binary(Op::Compare, a, b)); }
Expr setting_flags(Expr effect) { return parallel({compare(effect->source(), number(0)), effect}); }

bool is_equality(Op op) { return op == Op::Eq || op == Op::Ne; }

// Given a condition on the flags from comparing a register with zero: the same test on the flags
// that an instruction sets while it computes `value` into that register. Null if there is none.
Expr test_of_result(Expr condition, Expr value) {
  const Op op = condition->op;
  if (is_equality(op) || !condition->left()->is_reg()) return condition;
  // Without overflow, V is clear, as it is after a comparison with zero.
  const bool arithmetic = value->op == Op::Add || value->op == Op::Sub || value->op == Op::Neg;
  if (arithmetic && value->flags & kNoOverflow && op <= Op::Ge) return condition;
  return op == Op::Lt || op == Op::Ge ? on_sign(op) : nullptr;
}

// After vcmp, "less" clears the carry, and "unordered" sets both carry and overflow.
Op float_code(Op op) {
  switch (op) {
    case Op::Lt: return Op::LtU;
    case Op::Le: return Op::LeU;
    case Op::LtU: return Op::Lt;
    case Op::LeU: return Op::Le;
    default: return op;
  }
}

struct Comparison {
  Op op;
  Expr a;
  Expr b;
};

// The same comparison against the neighbouring constant: `a < 5` as `a <= 4`.
std::optional<Comparison> neighbour(const Comparison& c) {
  if (!c.b->is_const() || is_equality(c.op)) return std::nullopt;
  const bool is_signed = c.op <= Op::Ge;
  const int order = static_cast<int>(c.op) - static_cast<int>(is_signed ? Op::Lt : Op::LtU);
  const bool down = order == 0 || order == 3;  // Lt and Ge.
  const std::int64_t edge = is_signed ? (down ? INT32_MIN : INT32_MAX) : (down ? 0 : -1);
  if (c.b->value == edge) return std::nullopt;
  const auto op = static_cast<Op>(static_cast<int>(c.op) + (order % 2 == 0 ? 1 : -1));
  return Comparison{op, c.a, number(c.b->value + (down ? -1 : 1))};
}

// A term that is 1 exactly when a subtraction borrows, as the `a <u b` of that subtraction.
std::optional<Comparison> as_borrow(Expr e) {
  if (!is_condition(e->op) || e->left()->mode != Mode::I32) return std::nullopt;
  const Comparison c{e->op, e->left(), e->right()};
  switch (e->op) {
    case Op::LtU: return c;
    case Op::GtU: return Comparison{Op::LtU, c.b, c.a};
    case Op::LeU: return neighbour(c);
    case Op::Eq: return c.b->is_const(0) ? neighbour({Op::LeU, c.a, c.b}) : std::nullopt;
    case Op::Ne:
      if (c.b->is_const(0)) return Comparison{Op::LtU, c.b, c.a};
      return std::nullopt;
    default: return std::nullopt;
  }
}

// The upper word of a wide sum: x + y + carry, or x - y - borrow.
struct CarrySum {
  Expr carry = nullptr;  // The Carry or condition.
  bool borrows = false;
  std::array<Expr, 2> added = {};
  Expr subtracted = nullptr;
  std::int64_t constant = 0;

  bool gather(Expr e, bool negated) {
    if (e->op == Op::Add || e->op == Op::Sub) {
      return gather(e->left(), negated) && gather(e->right(), negated != (e->op == Op::Sub));
    }
    if (e->op == Op::Neg) return gather(e->left(), !negated);
    if (e->is_const()) {
      constant += negated ? -e->value : e->value;
      return true;
    }
    const bool is_carry = e->op == Op::Carry || is_condition(e->op);
    if (is_carry) borrows = negated;
    Expr& place = is_carry ? carry : negated ? subtracted : added[added[0] != nullptr];
    return !std::exchange(place, e);
  }
};

std::optional<CarrySum> carry_sum(Expr e) {
  CarrySum sum;
  if (e->mode != Mode::I32 || !sum.gather(e, false) || !sum.carry) return std::nullopt;
  if (sum.borrows ? sum.added[1] : sum.subtracted) return std::nullopt;
  return sum;
}

class Splitter {
 public:
  Splitter(const InstructionSet& isa, std::vector<Expr>& out)
      : isa_(isa), out_(out), start_(out.size()) {}

  bool split(Expr rtl) {
    if (rtl->has(kHasMem | kHasSlot) || (rtl->mentions & bit(kFlags) && has_flags(rtl)))
      return false;
    if (rtl->op == Op::Branch) return attempt(split_branch(rtl->left()));
    if (rtl->op == Op::Parallel && rtl->arity == 2) {
      return attempt(split_wide(rtl->left(), rtl->right())) ||
             attempt(split_wide(rtl->right(), rtl->left()));
    }
    if (!rtl->sets_register() || !is_core(rtl->destination())) return false;
    const Expr to = rtl->destination();
    const Expr value = rtl->source();
    if (is_condition(value->op)) return attempt(split_truth(to, value));
    return attempt(split_upper_word(to, value)) || attempt(split_conditional(to, value));
  }

 private:
  static bool has_flags(Expr e) {
    return e->mode == Mode::Flags || std::ranges::any_of(e->operands(), has_flags);
  }
  bool attempt(bool succeeded) {
    if (!succeeded) out_.resize(start_);
    return succeeded;
  }
  bool add(Expr rtl) {
    const bool predicated = rtl->op == Op::If;
    const std::optional<Instruction> found = isa_.select(predicated ? rtl->right() : rtl);
    if (!found || (predicated && found->form() == kPool)) return false;
    out_.push_back(rtl);
    return true;
  }

  // These add what sets the flags, and give the condition to test on them; or null.
  Expr test(Expr condition) {
    if (!is_condition(condition->op)) return nullptr;
    Comparison c{condition->op, condition->left(), condition->right()};
    if (!c.a->is_reg() && c.b->is_reg()) c = {swapped(c.op), c.b, c.a};
    if (is_float(c.a->mode)) return add(compare(c.a, c.b)) ? on_flags(float_code(c.op)) : nullptr;
    // Against zero, the comparison may come free with the instruction before it.
    const std::optional<Comparison> other = neighbour(c);
    if (other && other->b->is_const(0)) c = *other;
    if (c.b->is_const(0) && c.op == Op::GtU) c.op = Op::Ne;
    if (c.b->is_const(0) && c.op == Op::LeU) c.op = Op::Eq;
    if (!c.a->is_reg()) return c.b->is_const(0) ? test_operation(c.op, c.a) : nullptr;
    if (is_equality(c.op) && c.b->op == Op::Neg) {
      return test_operation(c.op, binary(Op::Add, c.a, c.b->left()));
    }
    if (add(compare(c.a, c.b))) return on_flags(c.op);
    return other && add(compare(other->a, other->b)) ? on_flags(other->op) : nullptr;
  }

  Expr test_operation(Op op, Expr operation) {
    if (operation->op == Op::Carry && is_equality(op)) {
      return add_carry(operation) ? on_flags(op == Op::Ne ? Op::GeU : Op::LtU) : nullptr;
    }
    if (!is_binary(operation->op) || !add(compare(operation, number(0)))) return nullptr;
    return test_of_result(on_flags(op), operation);
  }

  bool add_carry(Expr carry) {
    return add(compare(binary(Op::Add, carry->left(), carry->right()), number(0)));
  }

  bool split_branch(Expr condition) {
    const Expr code = test(condition);
    if (code) out_.push_back(branch(code));
    return code;
  }

  bool split_truth(Expr to, Expr condition) {
    const Expr a = condition->left();
    const Expr b = condition->right();
    if (is_core(a) && condition->op == Op::Eq && b->is_const(0)) {
      return add(set(to, unary(Op::Clz, a))) && add(set(to, shift(Op::ShrU, to, 5)));
    }
    if (a->mode == Mode::I32 && condition->op == Op::Ne) {
      const Expr difference = b->is_const(0) ? a : binary(Op::Sub, a, b);
      if (add(setting_flags(set(to, difference))))
        return add(when(on_flags(Op::Ne), set(to, number(1))));
    }
    return choose(to, condition, 1, 0);
  }

  bool choose(Expr to, Expr condition, std::int64_t if_true, std::int64_t if_false) {
    const Expr code = test(condition);
    // In Thumb the second predicate costs nothing, and lets the move be narrow.
    const Expr otherwise = set(to, number(if_false));
    return code && add(isa_.thumb() ? when(reversed(code), otherwise) : otherwise) &&
           add(when(code, set(to, number(if_true))));
  }

  // -condition, condition << n, and `x op condition` for an operator of which 0 is the identity.
  bool split_conditional(Expr to, Expr value) {
    if (value->op == Op::Neg) return choose(to, value->left(), -1, 0);
    if (!is_binary(value->op)) return false;
    Expr x = value->left();
    Expr condition = value->right();
    if (value->op == Op::Shl && condition->is_const() && condition->bits() < 32) {
      return choose(to, x, std::int64_t{1} << condition->value, 0);
    }
    const Op op = value->op;
    if (op != Op::Add && op != Op::Sub && op != Op::Or && op != Op::Xor) return false;
    if (op != Op::Sub && is_condition(x->op)) std::swap(x, condition);
    if (x->is_const() && op == Op::Add) return choose(to, condition, x->value + 1, x->value);
    const Expr code = is_core(x) ? test(condition) : nullptr;
    return code && (to == x || add(set(to, x))) &&
           add(when(code, set(to, binary(op, to, number(1)))));
  }

  bool split_upper_word(Expr to, Expr value) {
    const std::optional<CarrySum> sum = carry_sum(value);
    if (!sum) return false;
    const Expr carry = sum->carry;
    bool flags_set = false;
    if (sum->borrows) {
      const std::optional<Comparison> borrow = as_borrow(carry);
      flags_set = borrow && borrow->a->is_reg() && add(compare(borrow->a, borrow->b));
    } else if (carry->op == Op::Carry) {
      flags_set = add_carry(carry);
    } else if (carry->op == Op::GeU && is_core(carry->left())) {
      flags_set = add(compare(carry->left(), carry->right()));
    }
    return flags_set && add_upper_word(to, *sum);
  }

  bool add_upper_word(Expr to, const CarrySum& sum) {
    Expr x = sum.added[0];
    Expr y = sum.borrows ? sum.subtracted : sum.added[1];
    if (x && y && sum.constant != 0) return false;
    if (!x && !y) {
      if (!add(set(to, number(sum.constant)))) return false;
      x = to;
      y = number(0);
    }
    if (!x) x = number(sum.constant);
    if (!y) y = number(sum.borrows ? -sum.constant : sum.constant);
    const Op op = sum.borrows ? Op::Sub : Op::Add;
    return add(set(to, binary(op, binary(op, x, y), on_flags(sum.borrows ? Op::LtU : Op::GeU))));
  }

  // Whether computing `low` leaves the sum's carry in the flags.
  static bool produces(Expr low, const CarrySum& sum) {
    const auto is = [&](Op op, Expr a, Expr b) {
      return low->op == op && same_value(low->left(), a) && same_value(low->right(), b);
    };
    if (!sum.borrows) {
      const Expr c = sum.carry;
      return c->op == Op::Carry &&
             (is(Op::Add, c->left(), c->right()) || is(Op::Add, c->right(), c->left()));
    }
    const std::optional<Comparison> c = as_borrow(sum.carry);
    if (!c) return false;
    if (low->op == Op::Neg) return c->a->is_const(0) && same_value(low->left(), c->b);
    return is(Op::Sub, c->a, c->b) ||
           (c->b->is_const() && c->b->value != 0 && is(Op::Add, c->a, number(-c->b->value)));
  }

  bool split_wide(Expr low, Expr high) {
    if (!low->sets_register() || !high->sets_register()) return false;
    const std::optional<CarrySum> sum = carry_sum(high->source());
    if (!sum || !produces(low->source(), *sum) || !add(setting_flags(low))) return false;
    return add_upper_word(high->destination(), *sum) && !mentions(out_.back(), low->destination());
  }

  const InstructionSet& isa_;
  std::vector<Expr>& out_;
  std::size_t start_;
};

}  // namespace

bool split_macro(const InstructionSet& isa, Expr rtl, std::vector<Expr>& out) {
  return Splitter(isa, out).split(rtl);
}

void macro_constraints(const InstructionSet& isa, Expr rtl, std::vector<Constraint>& out) {
  std::vector<Expr> parts;
  if (rtl->op == Op::Branch || !split_macro(isa, rtl, parts)) return;
  if (rtl->op == Op::Parallel) {
    const Expr low = parts.front()->right()->destination();
    for_each_with(parts.back(), kHasReg, [&](Expr e) {
      if (is_core(e)) out.push_back({Constraint::Apart, low, e});
    });
  }
  for (const Expr part : parts) {
    if (part->is_copy()) out.push_back({Constraint::Together, part->destination(), part->source()});
  }
}

std::optional<FlagPair> pair_with_branch(const InstructionSet& isa, Expr earlier, Expr exit) {
  std::vector<Expr> parts;
  if (!earlier->sets_register() || earlier->has(kHasMem) || !split_macro(isa, exit, parts))
    return {};
  const Expr a = parts.front()->source()->left();
  const Expr b = parts.front()->source()->right();
  const Expr code = parts.back()->left();
  const Expr value = earlier->source();
  const auto pair = [&](Expr comparison, Expr condition) -> std::optional<FlagPair> {
    const Expr setter = parallel({comparison, earlier});
    if (!condition || !isa.select(setter)) return {};
    return FlagPair{setter, branch(condition)};
  };
  if (is_float(a->mode)) return {};
  // `r = a - b` beside a comparison of a with b.
  if (!mentions(exit, earlier->destination())) return pair(parts.front(), code);
  if (earlier->destination() != a) return {};
  if (b->is_const(0))
    return pair(compare(value, b), value->is_reg() ? code : test_of_result(code, value));
  // A count that stops below zero borrows.
  if (!b->is_const(-1) || value->op != Op::Add || !value->right()->is_const(-1) ||
      !is_equality(code->op))
    return {};
  return pair(compare(value->left(), number(1)), on_flags(code->op == Op::Eq ? Op::LtU : Op::GeU));
}

bool tests_flags(Expr condition) {
  if (!is_condition(condition->op) || !condition->right()->is_const(0)) return false;
  const Expr tested = condition->left();
  if (tested->op != Op::Builtin) return tested->is_reg() && tested->mode == Mode::Flags;
  return tested->name() == "sign" && (condition->op == Op::Lt || condition->op == Op::Ge);
}

}  // namespace rtlcc::targets::arm
