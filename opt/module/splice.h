// Putting callees' bodies in the place of calls.
#pragma once

#include <map>

#include "rtl/function.h"

namespace rtlcc::opt {

// Whether a function's body means the same inside another.
bool can_be_inlined(const rtl::Function& callee);

// Whether a call gives the callee all that it reads, and takes only what it returns. C without
// prototypes allows calls that do not.
bool call_fits(const rtl::Function& caller, rtl::Label block, rtl::InsnId call,
               const rtl::Function& callee);

using Callees = std::map<std::uint32_t, const rtl::Function*>;  // By the call's InsnId.
rtl::Function splice(const rtl::Function& caller, const Callees& callees);

}  // namespace rtlcc::opt
