// RTLs that use the flags without showing it: branches on a comparison, conditions as values, and
// arithmetic with a carry. Each is legal exactly when the instructions that it splits into are.
#pragma once

#include "targets/arm/instructions.h"

namespace rtlcc::targets::arm {

// Appends the macro's instructions and returns true, or leaves `out` alone.
bool split_macro(const InstructionSet& isa, rtl::Expr rtl, std::vector<rtl::Expr>& out);
void macro_constraints(const InstructionSet& isa, rtl::Expr rtl, std::vector<rtl::Constraint>& out);

// See Target::pair.
std::optional<rtl::FlagPair> pair_with_branch(const InstructionSet& isa, rtl::Expr earlier,
                                              rtl::Expr exit);

// A condition on the flags is ARM's condition code of the same name. Lt and Ge of Builtin "sign"
// are mi and pl.
bool tests_flags(rtl::Expr condition);

}  // namespace rtlcc::targets::arm
