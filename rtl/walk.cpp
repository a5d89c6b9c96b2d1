#include "rtl/walk.h"

#include <algorithm>

#include "rtl/facts.h"

namespace rtlcc::rtl {
namespace {

Expr replace_reads(Expr e, Expr reg, Expr value) {
  if (!(e->mentions & reg->mentions)) return e;
  if (e == reg) return value;
  if (e->op == Op::Clobber) return e;
  if (e->sets_register()) return with_operand(e, 1, replace_reads(e->source(), reg, value));
  return map_operands(e, [&](Expr operand) { return replace_reads(operand, reg, value); });
}

}  // namespace

bool mentions(Expr e, Expr reg) {
  if (!(e->mentions & reg->mentions)) return false;
  if (e->is_reg()) return registers_overlap(e, reg);
  return std::ranges::any_of(e->operands(), [&](Expr operand) { return mentions(operand, reg); });
}

Expr replace_all(Expr e, Expr from, Expr to) {
  if (e == from) return to;
  if ((e->mentions & from->mentions) != from->mentions) return e;
  return map_operands(e, [&](Expr operand) { return replace_all(operand, from, to); });
}

bool reads_only_as(Expr rtl, Expr reg) {
  return std::ranges::none_of(
      facts(rtl).uses, [&](Expr used) { return used != reg && registers_overlap(used, reg); });
}

Expr replace_uses(Expr rtl, Expr reg, Expr value) {
  if (rtl->has(kPinned) || !reads_only_as(rtl, reg)) return nullptr;
  return replace_reads(rtl, reg, value);
}

}  // namespace rtlcc::rtl
