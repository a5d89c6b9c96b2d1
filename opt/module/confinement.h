// Static variables that no pointer can reach.
#pragma once

#include "opt/interprocedural.h"

namespace rtlcc::opt {

// Finds the static variables whose addresses only ever lead to loads and stores of them. No pointer
// can reach those, so in the functions that the policy optimizes their references become kConfined;
// or kReadOnly, if nothing stores to them, and a scalar's then become its first value.
void mark_confined_variables(rtl::Module& module, const InliningPolicy& policy);

}  // namespace rtlcc::opt
