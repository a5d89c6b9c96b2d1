// Legality, constraints and expansions that do not depend on the machine.
#include "targets/common/effects.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "rtl/error.h"
#include "rtl/facts.h"
#include "rtl/walk.h"

namespace rtlcc::targets {

using namespace rtl;

namespace {

bool is_output(Expr operand) { return operand->op == Op::AsmOperand && operand->flags & kOutput; }

bool constraint_accepts(const Target& target, Expr operand) {
  const Expr value = operand->left();
  const auto accepted = [&](char letter) {
    return std::isdigit(letter) ? value->is_reg() : target.accepts(letter, value);
  };
  return std::ranges::any_of(operand->name(), accepted);
}

// Keeps `reg` apart from every register that `operand` reads.
void keep_from_inputs(Expr reg, Expr operand, std::vector<Constraint>& out) {
  if (operand->left()->is_reg() && !(operand->flags & kInput)) return;
  for_each_with(operand, kHasReg, [&](Expr e) {
    if (e->is_reg() && e != reg) out.push_back({Constraint::Apart, reg, e});
  });
}

Expr repeated_byte(Mode mode, std::uint64_t byte) {
  return constant(mode, static_cast<std::int64_t>(byte * 0x0101010101010101));
}

}  // namespace

bool is_marker(Expr rtl) {
  if (rtl->op == Op::Use || rtl->op == Op::Clobber) return rtl->left()->is_reg();
  return rtl->op == Op::Nop || rtl->op == Op::Unreachable;
}

bool is_plain_call(Expr rtl) {
  const Expr call = first_effect(rtl);
  const Expr callee = call->left();
  if (callee->op != Op::Symbol && !(callee->is_reg() && !(callee->flags & kFixed))) return false;
  return std::ranges::all_of(effects(rtl).subspan(1), [&](Expr effect) {
    if (effect->op == Op::Use) return true;
    if (!effect->sets_register() && effect->op != Op::Clobber) return false;
    return (effect->destination()->unit_mask() & static_cast<UnitMask>(call->value)) != 0;
  });
}

std::optional<Cost> asm_cost(const Target& target, Expr rtl, int statement_bytes) {
  for (const Expr operand : rtl->operands()) {
    if (operand->op == Op::AsmOperand && !constraint_accepts(target, operand)) return std::nullopt;
  }
  int statements = 0;
  bool open = false;
  for (const char c : rtl->name()) {
    if (c == '\n' || c == ';') {
      open = false;
    } else if (c == ':' && open) {  // It was a label.
      open = false;
      --statements;
    } else if (!open && !std::isspace(static_cast<unsigned char>(c))) {
      open = true;
      ++statements;
    }
  }
  const auto limited = [](int n) { return static_cast<std::uint16_t>(std::min(n, UINT16_MAX)); };
  return Cost{limited(statements), limited(statements * statement_bytes), 1};
}

void asm_constraints(Expr rtl, std::vector<Constraint>& out) {
  for (const Expr operand : rtl->operands()) {
    const bool clobber = operand->op == Op::Clobber;
    if (!(clobber || is_output(operand)) || !operand->left()->is_reg()) continue;
    const Expr reg = operand->left();
    const bool early = clobber || operand->name().find('&') != std::string_view::npos;
    for (const Expr other : rtl->operands()) {
      if (other == operand || other->op != Op::AsmOperand) continue;
      if (early) keep_from_inputs(reg, other, out);
      if (is_output(other) && other->left()->is_reg() && other->left() != reg) {
        out.push_back({Constraint::Apart, reg, other->left()});
      }
    }
  }
}

std::string asm_text(Expr rtl, std::uint32_t serial, const AsmPrinter& print) {
  const std::string_view text = rtl->name();
  const auto at = [&](std::size_t i) -> unsigned char { return i < text.size() ? text[i] : 0; };
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%' || at(++i) == '%') {
      out += text[i];
    } else if (at(i) == '=') {
      out += std::to_string(serial);
    } else {
      const char modifier = std::isalpha(at(i)) ? text[i++] : '\0';
      const bool numbered = std::isdigit(at(i));
      std::size_t index = at(i) - '0';
      if (numbered && std::isdigit(at(i + 1))) index = 10 * index + (at(++i) - '0');
      if (!numbered || index >= rtl->arity || rtl->operand(index)->op != Op::AsmOperand ||
          !print(modifier, rtl->operand(index)->left(), out)) {
        throw InputError(fmt::format("invalid operand or modifier after '%' in asm \"{}\"", text));
      }
    }
  }
  return out;
}

// Sums neighbouring bits, pairs and nibbles, then all bytes by one multiplication.
void expand_popcount(Expr destination, Expr operand, Expansion& out) {
  const Mode mode = operand->mode;
  const auto masked = [&](Expr e, std::uint64_t byte) {
    return binary(Op::And, e, repeated_byte(mode, byte));
  };
  Expr x = out.in_register(operand);
  x = out.in_register(binary(Op::Sub, x, masked(shift(Op::ShrU, x, 1), 0x55)));
  x = out.in_register(binary(Op::Add, masked(x, 0x33), masked(shift(Op::ShrU, x, 2), 0x33)));
  x = out.in_register(masked(binary(Op::Add, shift(Op::ShrU, x, 4), x), 0x0f));
  const Expr sum = binary(Op::Mul, x, repeated_byte(mode, 1));
  out.emit(set(destination, shift(Op::ShrU, sum, bits_of(mode) - 8)));
}

bool expand_unaligned_float(Expr effect, Expansion& out) {
  if (effect->op != Op::Set || !is_float(effect->source()->mode)) return false;
  const auto unaligned = [](Expr e) { return e->is_mem() && e->flags & kUnaligned; };
  const bool store = unaligned(effect->destination());
  const Expr mem = store ? effect->destination() : effect->source();
  if (!unaligned(mem) || !(store || effect->sets_register())) return false;

  const Mode integer = std::min(integer_mode(bytes_of(mem->mode)), out.target().machine().word);
  const Expr address = out.in_register(mem->address());
  const auto part = [&](int offset) {
    return memory(integer, plus(address, offset), mem->alias(), mem->flags);
  };
  const bool whole = bytes_of(integer) == bytes_of(mem->mode);
  if (store) {
    const Expr value = out.in_register(effect->source());
    const auto bits = [&](Op op) { return out.in_register(convert(op, integer, value)); };
    out.emit(set(part(0), bits(whole ? Op::Bitcast : Op::LowHalf)));
    if (!whole) out.emit(set(part(4), bits(Op::HighHalf)));
    return true;
  }
  const Expr low = out.in_register(part(0));
  out.emit(set(effect->destination(), whole ? convert(Op::Bitcast, mem->mode, low)
                                            : binary(Op::Join, low, out.in_register(part(4)))));
  return true;
}

bool expand_far_access(Expr effect, bool only_immediate, Expansion& out) {
  if (effect->op != Op::Set || !effect->has(kHasMem)) return false;
  const Facts& f = facts(effect);
  if (!f.only_access()) return false;
  const Expr address = f.only_access()->address();
  const auto [base, offset] = split_offset(address);
  if (!base || !base->is_reg() || offset == 0) return false;
  for (const int bits : {12, 11, 10, 8}) {
    const std::int64_t low = offset & ((1 << bits) - 1);
    // Where offsets are signed, one more bit can be had by rounding up.
    for (const std::int64_t rest : {low, low - (1 << bits)}) {
      const Expr upper = plus(base, offset - rest);
      if (!out.target().legal(replace_all(effect, address, plus(base, rest)))) continue;
      if (only_immediate && !out.target().legal(set(pseudo(base->mode, kFirstPseudo), upper)))
        continue;
      out.emit(replace_all(effect, address, plus(out.in_register(upper), rest)));
      return true;
    }
  }
  return false;
}

void expand_dynamic_tls(Expr destination, Expr symbol, Expr argument, Expansion& out) {
  const Machine& machine = out.target().machine();
  out.emit(set(argument, builtin("tls_index", machine.word, {symbol})));
  const Expr lookup = call(rtl::symbol(machine.word, "__tls_get_addr", Relocation::Got),
                           {&argument, 1}, machine.call_clobbered, kConstCall | kHelper);
  out.emit(lookup);
  out.emit(set(destination, argument));
}

Expr builtin(std::string_view name, Mode mode, std::initializer_list<Expr> operands) {
  return intern_named(Op::Builtin, mode, 0, name, {operands.begin(), operands.size()});
}

void set_register_count(Machine& machine, std::optional<int> count, int fewest) {
  constexpr int kMost = 1024;
  if (!count) return;
  if (*count < fewest || *count > kMost) {
    throw InputError(fmt::format("-fregs={} is out of range: {} takes {} to {} registers", *count,
                                 machine.name, fewest, kMost));
  }
  const int real = static_cast<int>(machine.integer_units.size());
  machine.extra_integers = std::max(*count - real, 0);
  machine.integer_units.resize(std::min(*count, real));
}

}  // namespace rtlcc::targets
