// Calls of <math.h> that need not be made.
#pragma once

#include "frontend/check/checker.h"

namespace rtlcc::frontend {

// The value of an elementary function of constants, correctly rounded, or a square as a product.
// Null if the call has to stay, as it does where it would set errno for its constants.
Expression* simplify_mathematics(Checker& checker, const Expression& call);

}  // namespace rtlcc::frontend
