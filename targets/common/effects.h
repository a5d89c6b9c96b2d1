// The RTLs that look alike on every machine: markers, calls and builtins.
#pragma once

#include "rtl/make.h"

namespace rtlcc::targets {

// Nop, Use, Clobber and Unreachable: legal everywhere, and no instruction at all.
bool is_marker(rtl::Expr rtl);

// Whether an RTL that starts with a Call or TailCall has a callee that is a symbol or a register,
// and beside it only effects on the registers that the call clobbers.
bool is_plain_call(rtl::Expr rtl);

rtl::Expr builtin(std::string_view name, rtl::Mode mode, std::initializer_list<rtl::Expr> operands);

}  // namespace rtlcc::targets
