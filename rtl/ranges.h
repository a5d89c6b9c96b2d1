// Undoing register assignment, so that live ranges can be compared or placed anew.
#pragma once

#include "rtl/editor.h"

namespace rtlcc::rtl {

// Gives each live range of a machine register a new pseudo, unless a calling convention or an asm
// statement pins it. Returns the register that each new pseudo replaced, in the pseudos' order,
// which is that of their first appearance. The caller commits.
std::vector<Expr> rename_live_ranges(Editor& edit);

// The same for each pseudo that is written more than once, as those in copied blocks are.
void separate_live_ranges(Editor& edit);

}  // namespace rtlcc::rtl
