// -trace-phases: what each step did to a function, on standard error.
#pragma once

#include <string>

#include "rtl/function.h"

namespace rtlcc::driver {

// The lines that differ, marked - and +, each change under the label of its block.
std::string describe_change(std::string_view before, std::string_view after);

// An opt::Observer's `step`.
void trace_step(char letter, std::string_view name, const rtl::Function* before,
                const rtl::Function& after);

}  // namespace rtlcc::driver
