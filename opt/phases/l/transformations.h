// The parts of phase l. Each returns whether it changed the loop.
#pragma once

#include "opt/loops/induction.h"
#include "opt/support/backtrack.h"

namespace rtlcc::opt {

bool hoist_invariants(LoopBody& body, Goal goal);
bool promote_memory(LoopBody& body);
bool eliminate_recurrence(LoopBody& body, const Induction& induction);
bool skip_iterations(LoopBody& body, const Induction& induction);
bool reduce_induction(LoopBody& body, const Induction& induction, Goal goal);

}  // namespace rtlcc::opt
