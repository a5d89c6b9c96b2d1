// Functions that only compute a result.
#pragma once

#include "rtl/function.h"

namespace rtlcc::opt {

// The flag that calls of a function may carry: kConstCall, kPureCall or none.
rtl::Flags purity_of(const rtl::Function& fn);

}  // namespace rtlcc::opt
