// Matches RTLs against the few patterns of a table that could fit.
#include "targets/common/pattern.h"

#include <algorithm>
#include <cctype>

#include "rtl/walk.h"

namespace rtlcc::targets {

using namespace rtl;

namespace {

// An assignment is filed under its source's operator; any other effect under its own.
constexpr std::size_t kOperators = static_cast<std::size_t>(Op::Unreachable) + 1;
std::size_t bucket(bool assignment, Op op) {
  return (assignment ? kOperators : 0) + static_cast<std::size_t>(op);
}
std::size_t bucket_of(Expr rtl) {
  return rtl->op == Op::Set ? bucket(true, rtl->source()->op) : bucket(false, rtl->op);
}

// Calls `visit(first, relation, second)` for each entry of Rule::registers.
template <class Visit>
void for_each_relation(const Selection& s, Visit&& visit) {
  for_each_piece(s.rule->registers, ' ', [&](std::string_view entry) {
    visit(s.operands[entry[0] - '0'], entry[1], s.operands[entry[2] - '0']);
  });
}

// Calls `visit` with the operands that a copy into `to` must not destroy.
template <class Visit>
void for_each_bystander(const Selection& s, const Expr& to, const Expr& from, Visit&& visit) {
  for (const Expr& operand : s.operands) {
    if (operand && &operand != &to && &operand != &from) visit(operand);
  }
}

bool registers_fit(Selection& s) {
  bool fit = true;
  for_each_relation(s, [&](const Expr& a, char relation, const Expr& b) {
    if (relation == '!') {
      fit &= !mentions(b, a);
    } else if (a->value != b->value) {
      for_each_bystander(s, a, b, [&](Expr other) { fit &= !mentions(other, a); });
      s.copies += !a->is_pseudo() && !b->is_pseudo();
    }
  });
  return fit;
}

}  // namespace

PatternTable::PatternTable(std::vector<Rule> rules, const OperandSyntax& syntax)
    : rules_(std::move(rules)), syntax_(syntax), buckets_(2 * kOperators) {
  for (std::size_t i = 0; i < rules_.size(); ++i) {
    const std::string_view text = rules_[i].text;
    const auto instructions = text.empty() ? 0 : std::ranges::count(text, ';') + 1;
    const std::size_t first = nodes_.size();
    const std::uint16_t root = parse(rules_[i].pattern);
    for (Node& node : std::span(nodes_).subspan(first)) {
      node.roots =
          node.kind == Node::Hole ? syntax.roots(node.operand_class) : operator_set(node.op);
    }
    add({static_cast<std::uint16_t>(i), root, static_cast<std::uint8_t>(instructions)});
  }
}

void PatternTable::add(Entry entry) {
  const Node& root = nodes_[entry.root];
  if (root.op != Op::Set) return buckets_[bucket(false, root.op)].push_back(entry);
  const Node& source = nodes_[root.operands[1]];
  entry.outline[0] = nodes_[root.operands[0]].roots;
  if (source.kind == Node::Operator && source.arity > 0) {
    entry.outline[1] = nodes_[source.operands[0]].roots;
    entry.outline[2] = nodes_[source.operands[source.arity - 1]].roots;
  }
  for (std::size_t op = 0; op <= static_cast<std::size_t>(Op::Builtin); ++op) {
    if (source.roots >> op & 1) buckets_[bucket(true, static_cast<Op>(op))].push_back(entry);
  }
}

bool PatternTable::operands_match(const Node& node, Expr e, Captures& captures) const {
  if (node.arity == 0) return true;
  const Node& first = nodes_[node.operands[0]];
  if (node.arity == 1) return matches(first, e->left(), captures);
  const Node& second = nodes_[node.operands[1]];
  if (!is_commutative(e->op) && e->op != Op::Parallel) {
    if (e->op == Op::Set && e->destination()->mode != e->source()->mode) return false;
    return matches(first, e->left(), captures) && matches(second, e->right(), captures);
  }
  const Captures before = captures;
  if (matches(first, e->left(), captures) && matches(second, e->right(), captures)) return true;
  captures = before;
  return matches(first, e->right(), captures) && matches(second, e->left(), captures);
}

bool PatternTable::matches(const Node& node, Expr e, Captures& captures) const {
  if (!(node.roots & operator_set(e->op))) return false;
  if (node.kind == Node::Operator) {
    if (e->op != node.op || e->arity != node.arity) return false;
    if (node.mode != Mode::Void && node.mode != e->mode) return false;
    return (e->op != Op::Builtin || e->name() == node.name) && operands_match(node, e, captures);
  }
  if (node.kind == Node::Number) return e->is_const() && e->value == wrap(e->mode, node.value);

  Expr& captured = captures[node.value];
  if (captured) return same_value(captured, e);
  if (!syntax_.accepts(node.operand_class, e)) return false;
  captured = e;
  if (node.arity == 0) return true;
  const Expr mem = e->is_mem() ? e : e->left();
  return matches(nodes_[node.operands[0]], mem->address(), captures);
}

std::optional<Selection> PatternTable::select(Expr rtl) const {
  std::array<OperatorSet, 3> own = {kAnyOperator, kAnyOperator, kAnyOperator};
  bool commutes = false;
  if (rtl->op == Op::Set) {
    const std::span<const Expr> operands = rtl->source()->operands();
    own[0] = operator_set(rtl->destination()->op);
    if (!operands.empty())
      own = {own[0], operator_set(operands.front()->op), operator_set(operands.back()->op)};
    commutes = is_commutative(rtl->source()->op);
  }
  for (const Entry& entry : buckets_[bucket_of(rtl)]) {
    const auto fits = [&](int a, int b) {
      return entry.outline[1] & own[a] && entry.outline[2] & own[b];
    };
    if (!(entry.outline[0] & own[0]) || !(fits(1, 2) || (commutes && fits(2, 1)))) continue;
    const Rule& rule = rules_[entry.rule];
    Selection found{.rule = &rule, .instructions = entry.instructions};
    if (!matches(nodes_[entry.root], rtl, found.operands)) continue;
    if (rule.guard && !rule.guard(found.operands)) continue;
    if (registers_fit(found)) return found;
  }
  return std::nullopt;
}

std::string PatternTable::text(const Selection& selection) const {
  std::string out;
  for_each_relation(selection, [&](Expr to, char relation, Expr from) {
    if (relation != '=' || to->value == from->value) return;
    syntax_.print_copy(to, from, out);
    out += '\n';
  });
  for (const char* at = selection.rule->text; *at; ++at) {
    if (*at == ';') {
      out += '\n';
      ++at;
    } else if (*at != '%' || *++at == '%') {
      out += *at;
    } else {
      const char modifier = std::isdigit(*at) ? '\0' : *at++;
      syntax_.print(modifier, selection.operands[*at - '0'], out);
    }
  }
  if (selection.instructions > 0) out += '\n';
  return out;
}

void PatternTable::constraints(const Selection& selection, std::vector<Constraint>& out) {
  const auto keep_apart = [&](Expr reg, Expr operand) {
    for_each_with(operand, kHasReg, [&](Expr e) {
      if (e->is_reg()) out.push_back({Constraint::Apart, reg, e});
    });
  };
  for_each_relation(selection, [&](const Expr& a, char relation, const Expr& b) {
    if (relation == '!') return keep_apart(a, b);
    if (a->value == b->value) return;
    out.push_back({Constraint::Together, a, b});
    for_each_bystander(selection, a, b, [&](Expr other) { keep_apart(a, other); });
  });
}

bool same_value(Expr a, Expr b) {
  if (a == b) return true;
  if (a->op != b->op || a->mode != b->mode || !(is_unary(a->op) || is_binary(a->op))) return false;
  return std::ranges::equal(a->operands(), b->operands(), same_value);
}

}  // namespace rtlcc::targets
