// Loop transformations, inner loops first: invariant code motion, memory kept in a register across
// iterations, recurrence elimination, strength reduction and induction-variable elimination.
// What falls: the work inside loops, deepest first.
#include "opt/phases/l/transformations.h"

namespace rtlcc::opt {

void transform_loops(Editor& edit, const Options& options) {
  const auto every = [](const Function& /*fn*/, const Loop& /*loop*/) { return true; };
  for_each_loop(edit, every, [&](LoopBody& body) {
    if (hoist_invariants(body, options.goal)) return true;
    if (options.goal == Goal::Speed && promote_memory(body)) return true;
    const Induction induction(body);
    if (induction.basics.empty()) return false;
    if (skip_iterations(body, induction)) return true;
    if (options.goal == Goal::Speed && eliminate_recurrence(body, induction)) return true;
    return reduce_induction(body, induction, options.goal);
  });
}

}  // namespace rtlcc::opt
