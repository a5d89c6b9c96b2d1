// The RTLs that look alike on every machine: calls, inline assembly, and libgcc's helpers.
#pragma once

#include <string>

#include "rtl/expansion.h"

namespace rtlcc::targets {

// Nop, Use, Clobber and Unreachable: legal everywhere, and no instruction at all.
bool is_marker(rtl::Expr rtl);

// Whether an RTL that starts with a Call or TailCall has a callee that is a symbol or a register,
// and beside it only effects on the registers that the call clobbers.
bool is_plain_call(rtl::Expr rtl);

// The cost of an Asm, at `statement_bytes` a statement, if its constraints accept its operands.
std::optional<rtl::Cost> asm_cost(const rtl::Target& target, rtl::Expr rtl, int statement_bytes);
void asm_constraints(rtl::Expr rtl, std::vector<rtl::Constraint>& out);

// An Asm's template with its operands filled in. `print` is given a modifier letter or 0, and
// returns false if the operand does not take it. `serial` stands for %=.
using AsmPrinter = std::function<bool(char modifier, rtl::Expr operand, std::string& out)>;
std::string asm_text(rtl::Expr rtl, std::uint32_t serial, const AsmPrinter& print);

// Emit `destination = operator(operand)` from shifts and masks, where no instruction does it.
void expand_popcount(rtl::Expr destination, rtl::Expr operand, rtl::Expansion& out);

// Emits a floating-point load or store at an unaligned address through integer registers, and
// returns true; false for any other effect.
bool expand_unaligned_float(rtl::Expr effect, rtl::Expansion& out);

// Emits a load or store at `register + constant` as an addition of the constant's upper bits, which
// neighbouring accesses can share, and an access at the rest. False for any other effect, and if
// `only_immediate` is set and that addition is not one instruction.
bool expand_far_access(rtl::Expr effect, bool only_immediate, rtl::Expansion& out);

// Emits `destination = symbol` for Relocation::TlsDynamic, as a call to __tls_get_addr with
// Builtin "tls_index" in `argument`, which also brings the result.
void expand_dynamic_tls(rtl::Expr destination, rtl::Expr symbol, rtl::Expr argument,
                        rtl::Expansion& out);

rtl::Expr builtin(std::string_view name, rtl::Mode mode, std::initializer_list<rtl::Expr> operands);

constexpr std::int64_t round_up(std::int64_t n, std::int64_t unit) {
  return (n + unit - 1) / unit * unit;
}
constexpr rtl::UnitMask unit_range(int first, int last) {
  return (~rtl::UnitMask{0} >> (63 - last)) & (~rtl::UnitMask{0} << first);
}

// Gives a machine `count` allocatable integer registers, for -fregs=N. It keeps at least `fewest`.
void set_register_count(rtl::Machine& machine, std::optional<int> count, int fewest);

}  // namespace rtlcc::targets
