// What an RTL reads and writes, worked out once for each distinct RTL.
#pragma once

#include "rtl/expr.h"

namespace rtlcc::rtl {

struct Facts {
  UnitMask hard_uses = 0;
  UnitMask hard_defs = 0;  // With what a call clobbers.
  // Each register once, in order of appearance. A predicated write also reads its register.
  std::span<const Expr> uses;
  std::span<const Expr> defs;    // Without what a call clobbers.
  std::span<const Expr> loads;   // Mem nodes.
  std::span<const Expr> stores;  // Mem nodes.
  Op control = Op::Nop;          // The terminator within, predicated or not.
  bool falls_through = true;

  bool reads(Expr reg) const { return touches(hard_uses, uses, reg); }
  bool writes(Expr reg) const { return touches(hard_defs, defs, reg); }
  // The machine units live before the RTL, given those live after it.
  UnitMask live_before(UnitMask after) const { return (after & ~hard_defs) | hard_uses; }
  bool ends_block() const { return control != Op::Nop; }
  // The Mem of an RTL that has exactly one; else null.
  Expr only_access() const {
    return loads.size() + stores.size() != 1 ? nullptr : loads.empty() ? stores[0] : loads[0];
  }

 private:
  static bool touches(UnitMask hard, std::span<const Expr> registers, Expr reg) {
    if (!reg->is_pseudo()) return (hard & reg->unit_mask()) != 0;
    for (const Expr other : registers) {
      if (other->value == reg->value) return true;
    }
    return false;
  }
};

const Facts& compute_facts(Expr rtl);

inline const Facts& facts(Expr rtl) {
  const Facts* known = rtl->cached_facts.load(std::memory_order_acquire);
  return known ? *known : compute_facts(rtl);
}

// Whether one of two RTLs writes a register that the other reads or writes.
bool share_registers(Expr a, Expr b);

}  // namespace rtlcc::rtl
