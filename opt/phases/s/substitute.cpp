#include <algorithm>

#include "opt/phases/s/selection.h"
#include "rtl/simplify.h"
#include "rtl/walk.h"

namespace rtlcc::opt {
namespace {

Expr compute_substitution(Expr definition, Expr use) {
  if (use->has(kPinned)) return nullptr;
  const auto value_of = [&](Expr reg) {
    for (const Expr effect : effects(definition)) {
      if (effect->op == Op::Set && effect->destination() == reg) return effect->source();
    }
    return reg;
  };
  return simplify(map_accesses(use, value_of, [](Expr reg) { return reg; }));
}

}  // namespace

std::optional<std::int64_t> increment_of(Expr rtl, Expr reg) {
  for (const Expr effect : effects(rtl)) {
    if (effect->op != Op::Set || effect->destination() != reg) continue;
    const Offset sum = split_offset(effect->source());
    if (sum.base == reg) return sum.offset;
  }
  return std::nullopt;
}

// A search meets the same few pairs in instance after instance, so each thread remembers them.
Expr substitute(Expr definition, Expr use) {
  struct Memo {
    Expr definition, use, result;
  };
  constexpr std::size_t kSize = 4096;
  thread_local std::array<Memo, kSize> memos{};
  Memo& memo = memos[(definition->hash + 3 * use->hash) % kSize];
  if (memo.definition != definition || memo.use != use)
    memo = {definition, use, compute_substitution(definition, use)};
  return memo.result;
}

}  // namespace rtlcc::opt
