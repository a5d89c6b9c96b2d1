// The steps that look at a whole module: before the first phase, and after the last.
#pragma once

#include <functional>

#include "opt/options.h"
#include "rtl/module.h"

namespace rtlcc::opt {

// For a caller: the goal to inline for, or nothing to inline only what is marked Always.
using InliningPolicy = std::function<std::optional<Goal>(const rtl::Definition& caller)>;

// Replaces calls by their callees' unoptimized bodies, where that pays, and uses what else the
// whole module shows: pure functions, recursion that can loop, and statics that no pointer reaches.
// No function is removed.
void inline_calls(rtl::Module& module, const InliningPolicy& policy);

// Removes inline-only definitions, and local functions and variables that nothing reaches.
void remove_unreferenced(rtl::Module& module);

}  // namespace rtlcc::opt
