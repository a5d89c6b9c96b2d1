// Parses a table's patterns once, and matches RTLs against the few that could fit.
#include "targets/common/pattern.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "rtl/error.h"

namespace rtlcc::targets {

using namespace rtl;

namespace {

struct Spelling {
  std::string_view text;
  Op op;
  Mode mode = Mode::Void;
};

// Longer symbols come before their prefixes.
constexpr Spelling kInfix[] = {{">>u", Op::ShrU}, {">>", Op::Shr}, {"<<", Op::Shl}, {"+", Op::Add},
                               {"-", Op::Sub},    {"*", Op::Mul},  {"/", Op::Div},  {"&", Op::And},
                               {"|", Op::Or},     {"^", Op::Xor}};

// clang-format off
constexpr Spelling kNames[] = {
    {"neg", Op::Neg}, {"not", Op::Not}, {"abs", Op::Abs}, {"sqrt", Op::Sqrt}, {"clz", Op::Clz},
    {"ctz", Op::Ctz}, {"bswap", Op::Bswap}, {"sext", Op::SExt}, {"zext", Op::ZExt},
    {"i8", Op::Trunc, Mode::I8}, {"i16", Op::Trunc, Mode::I16}, {"i32", Op::Trunc, Mode::I32},
    {"fconvert", Op::FConvert}, {"stof", Op::SToF}, {"utof", Op::UToF}, {"ftos", Op::FToS},
    {"ftou", Op::FToU}, {"bitcast", Op::Bitcast}, {"low", Op::LowHalf}, {"high", Op::HighHalf},
    {"divu", Op::DivU}, {"rem", Op::Rem}, {"remu", Op::RemU}, {"mulhigh", Op::MulHigh},
    {"mulhighu", Op::MulHighU}, {"rotr", Op::Rotr}, {"carry", Op::Carry}, {"join", Op::Join},
    {"compare", Op::Compare}, {"eq", Op::Eq}, {"ne", Op::Ne}, {"lt", Op::Lt}, {"le", Op::Le},
    {"gt", Op::Gt}, {"ge", Op::Ge}, {"ltu", Op::LtU}, {"leu", Op::LeU}, {"gtu", Op::GtU},
    {"geu", Op::GeU}, {"branch", Op::Branch}, {"goto", Op::IndirectJump}};
// clang-format on

// An assignment is filed under its source's operator; any other effect under its own.
constexpr std::size_t kOperators = static_cast<std::size_t>(Op::Unreachable) + 1;
std::size_t bucket(bool assignment, Op op) {
  return (assignment ? kOperators : 0) + static_cast<std::size_t>(op);
}
std::size_t bucket_of(Expr rtl) {
  return rtl->op == Op::Set ? bucket(true, rtl->source()->op) : bucket(false, rtl->op);
}

bool appears_in(Expr reg, Expr e) {
  if (e->is_reg()) return registers_overlap(e, reg);
  return std::ranges::any_of(e->operands(), [&](Expr part) { return appears_in(reg, part); });
}

// Calls `visit(first, relation, second)` for each entry of Rule::registers.
template <class Visit>
void for_each_relation(const Selection& s, Visit&& visit) {
  for_each_piece(s.rule->registers, ' ', [&](std::string_view entry) {
    visit(s.operands[entry[0] - '0'], entry[1], s.operands[entry[2] - '0']);
  });
}

void list_registers(Expr e, std::vector<Expr>& out) {
  if (e->is_reg()) out.push_back(e);
  for (const Expr part : e->operands()) list_registers(part, out);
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
      fit &= !appears_in(a, b);
    } else if (a->value != b->value) {
      for_each_bystander(s, a, b, [&](Expr other) { fit &= !appears_in(a, other); });
      s.copies += !a->is_pseudo() && !b->is_pseudo();
    }
  });
  return fit;
}

}  // namespace

class PatternTable::Parser {
 public:
  Parser(std::string_view text, std::vector<Node>& nodes) : rest_(text), nodes_(nodes) {}

  // rtl: effect [';' effect]
  std::uint16_t rtl() {
    std::uint16_t root = effect();
    if (eat(";")) root = pair(Op::Parallel, root, effect());
    if (!rest_.empty()) fail();
    return root;
  }

 private:
  // effect: expression ['=' expression]
  std::uint16_t effect() {
    const std::uint16_t left = expression();
    return eat("=") ? pair(Op::Set, left, expression()) : left;
  }

  // expression: term [infix term]
  std::uint16_t expression() {
    const std::uint16_t left = term();
    for (const Spelling& infix : kInfix) {
      if (eat(infix.text)) return pair(infix.op, left, term());
    }
    return left;
  }

  // term: '(' expression ')' | number | hole ['[' expression ']'] | ['@'] name '(' operands ')'
  std::uint16_t term() {
    if (eat("(")) return closed_by(")");
    if (eat("@")) return call({.op = Op::Builtin, .name = word()});
    if (rest_.empty()) fail();
    if (!std::isalpha(rest_[0])) return number();
    const std::string_view name = word();
    const auto* named = std::ranges::find(kNames, name, &Spelling::text);
    if (named != std::end(kNames)) return call({.op = named->op, .mode = named->mode});
    if (name.size() != 2 || name[1] < '0' || name[1] > '7') fail();
    Node hole{.kind = Node::Hole, .operand_class = name[0], .value = name[1] - '0'};
    if (eat("[")) hole.operands[hole.arity++] = closed_by("]");
    return add(hole);
  }

  std::uint16_t number() {
    Node node{.kind = Node::Number, .op = Op::Const};
    const int base = eat("0x") ? 16 : 10;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), node.value, base);
    if (error != std::errc()) fail();
    rest_.remove_prefix(end - rest_.begin());
    return add(node);
  }

  std::uint16_t call(Node node) {
    if (!eat("(")) fail();
    while (!eat(")")) {
      if (node.arity == node.operands.size()) fail();
      node.operands[node.arity++] = expression();
      eat(",");
    }
    return add(node);
  }

  std::uint16_t closed_by(std::string_view bracket) {
    const std::uint16_t inner = expression();
    if (!eat(bracket)) fail();
    return inner;
  }

  std::string_view word() {
    const auto* end =
        std::ranges::find_if(rest_, [](char c) { return !std::isalnum(c) && c != '_'; });
    const std::string_view found(rest_.begin(), end);
    rest_.remove_prefix(found.size());
    return found;
  }

  bool eat(std::string_view token) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::uint16_t pair(Op op, std::uint16_t a, std::uint16_t b) {
    return add({.op = op, .arity = 2, .operands = {a, b}});
  }
  std::uint16_t add(const Node& node) {
    nodes_.push_back(node);
    return static_cast<std::uint16_t>(nodes_.size() - 1);
  }
  [[noreturn]] void fail() const {
    throw InternalError("bad instruction pattern at '" + std::string(rest_) + "'");
  }

  std::string_view rest_;
  std::vector<Node>& nodes_;
};

PatternTable::PatternTable(std::vector<Rule> rules, const OperandSyntax& syntax)
    : rules_(std::move(rules)), syntax_(syntax), buckets_(2 * kOperators) {
  for (std::size_t i = 0; i < rules_.size(); ++i) {
    const std::string_view text = rules_[i].text;
    const auto instructions = text.empty() ? 0 : std::ranges::count(text, ';') + 1;
    const std::size_t first = nodes_.size();
    const std::uint16_t root = Parser(rules_[i].pattern, nodes_).rtl();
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
    std::vector<Expr> others;
    list_registers(operand, others);
    for (const Expr other : others) out.push_back({Constraint::Apart, reg, other});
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
