// What a call is passed and what is taken from it. Both stand next to it, in its block.
#pragma once

#include "opt/phase.h"

namespace rtlcc::opt {

// The machine registers that these RTLs read before they, or a call, write them.
std::vector<Expr> inputs_of(const Function& fn, std::span<const Insn> insns);

// The registers that a call writes and the rest of its block reads.
std::vector<Expr> results_of(const Function& fn, Label block, InsnId call);

// What a call finds in `reg`, as the first expression on the way back that `is_enough`; or null.
Expr argument_of(const Function& fn, Label block, InsnId call, Expr reg, bool (*is_enough)(Expr));

// Whether `rtl` calls the C library's function of that name.
bool calls_library(Expr rtl, std::string_view name);

// Whether `rtl` calls a named function that only computes a result, from registers.
bool is_pure_call(Expr rtl);

// Whether `rtl` may write memory that such a function could read.
bool writes_shared_memory(const Function& fn, Expr rtl);

}  // namespace rtlcc::opt
