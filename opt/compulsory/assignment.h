// Register assignment.
#pragma once

#include "opt/options.h"
#include "rtl/editor.h"

namespace rtlcc::opt {

// Gives every pseudo a machine register, spilling where it must. The stage becomes Assigned.
void assign_registers(rtl::Editor& edit, const Options& options);

}  // namespace rtlcc::opt
