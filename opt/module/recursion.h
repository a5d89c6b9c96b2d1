// Recursion that can be a loop.
#pragma once

#include "rtl/function.h"

namespace rtlcc::opt {

// Turns an unoptimized function's calls of itself into jumps to its start, where it only returns
// their result, or an integer sum or product of it. The function must satisfy can_be_inlined().
void loop_tail_recursion(rtl::Function& fn);

}  // namespace rtlcc::opt
