// See targets/common/expansions.h.
#include "targets/common/expansions.h"

#include <algorithm>

#include "rtl/facts.h"
#include "rtl/walk.h"
#include "targets/common/effects.h"

namespace rtlcc::targets {

using namespace rtl;

namespace {

Expr repeated_byte(Mode mode, std::uint64_t byte) {
  return constant(mode, static_cast<std::int64_t>(byte * 0x0101010101010101));
}

}  // namespace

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

}  // namespace rtlcc::targets
