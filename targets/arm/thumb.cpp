// The conditions for each 16-bit encoding. A rule's destination is operand 0 and its sources are 1
// and 2; a transfer has its register in 0, its memory in 1 and its address in 2.
#include "targets/arm/thumb.h"

#include <tuple>

#include "targets/arm/registers.h"

namespace rtlcc::targets::arm {

using namespace rtl;

namespace {

Width narrow_if(bool fits) { return fits ? Width::Narrow : Width::Wide; }
Width flagged_if(bool fits) { return fits ? Width::NarrowWithFlags : Width::Wide; }

bool is_scaled(std::int64_t value, int scale, int limit) {
  return value >= 0 && value % scale == 0 && value / scale < limit;
}
bool is_byte(Expr e) { return e->is_const() && is_scaled(e->value, 1, 256); }

Width of_immediate_sum(Expr to, Expr from, std::int64_t value) {
  if (is_sp(to)) return narrow_if(is_scaled(std::abs(value), 4, 128));
  if (is_sp(from)) return narrow_if(is_low(to) && is_scaled(value, 4, 256));
  return flagged_if(is_low(to) && is_low(from) && std::abs(value) < (to == from ? 256 : 8));
}

Width of_sum(const Instruction& i) {
  const auto [to, a, b] = std::tie(i.operands[0], i.operands[1], i.operands[2]);
  if (b->is_const()) {
    if (i.form() == kSubtract && (is_sp(a) || b->value < 0)) return Width::Wide;
    return of_immediate_sum(to, a, b->value);
  }
  if (i.form() == kAdd && !i.sets_flags && !is_sp(a) && (to == a || to == b)) return Width::Narrow;
  return flagged_if(is_low(to) && is_low(a) && is_low(b));
}

Width of_transfer(const Captures& c) {
  const Expr reg = c[0]->is_reg() ? c[0] : c[0]->left();
  const Expr address = c[2];
  if (!is_low(reg)) return Width::Wide;
  if (address->op == Op::Add && is_low(address->left()) && is_low(address->right())) {
    return Width::Narrow;
  }
  if (c[1]->op == Op::SExt) return Width::Wide;
  const int size = bytes_of((c[1]->is_mem() ? c[1] : c[1]->left())->mode);
  const auto [base, offset] = split_offset(address);
  if (is_sp(base) || base->op == Op::Slot) return narrow_if(size == 4 && is_scaled(offset, 4, 256));
  return narrow_if(is_low(base) && is_scaled(offset, size, 32));
}

// Comparisons have the flags as their operand 0; an extension has the register within operand 1.
Width of_low_registers(const Instruction& i) {
  const Captures& c = i.operands;
  if (c[0]->mode == Mode::Flags) {
    const bool compares = std::string_view(i.rule->text).starts_with("cmp");
    return narrow_if(is_low(c[1]) && (compares ? is_scaled(-c[2]->value, 1, 256) : is_low(c[2])));
  }
  return narrow_if(is_low(c[0]) && is_low(unrotated_source(c[1])));
}

}  // namespace

Width thumb_width(const Instruction& instruction) {
  const Expr to = instruction.operands[0];
  const Expr a = instruction.operands[1];
  const Expr b = instruction.operands[2];
  switch (instruction.form()) {
    case kShort: return Width::Narrow;
    case kCompare: return narrow_if(b->is_reg() || (is_low(a) && is_byte(b)));
    case kLowRegisters: return of_low_registers(instruction);
    case kTransfer: return of_transfer(instruction.operands);
    case kFrameAddress:
    case kPool: return narrow_if(is_low(to) && to->mode == Mode::I32);
    case kMove: return a->is_reg() ? Width::Narrow : flagged_if(is_low(to) && is_byte(a));
    case kAdd:
    case kSubtract: return of_sum(instruction);
    case kMultiply:
    case kCommutative: return flagged_if(is_low(a) && is_low(b) && (to == a || to == b));
    case kTwoAddress: return flagged_if(is_low(a) && is_low(b) && to == a);
    case kUnary:
    case kShift: return flagged_if(is_low(to) && is_low(a));
    default: return Width::Wide;
  }
}

}  // namespace rtlcc::targets::arm
