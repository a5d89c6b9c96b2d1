// Whether a plain variable carries a value out of a loop, or from one iteration to another.
#pragma once

#include "frontend/tree/tree.h"

namespace rtlcc::frontend {

// Whether `function` may read the value that `variable` has when `loop` ends.
bool is_live_after(const Entity& variable, const Statement& loop, const Entity& function);

// Whether it is dead there, and each iteration assigns it before reading it.
bool is_private_to_iteration(const Entity& variable, const Statement& loop, const Entity& function);

}  // namespace rtlcc::frontend
