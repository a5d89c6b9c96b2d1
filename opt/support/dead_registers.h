// Writes to registers that no useful instruction reads, even where they feed each other around a
// loop. Side effects stay.
#pragma once

#include "opt/phase.h"

namespace rtlcc::opt {

void remove_dead_registers(Editor& edit);  // All of them, in one round that it commits.

}  // namespace rtlcc::opt
