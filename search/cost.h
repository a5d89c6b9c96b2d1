// What a search minimizes.
#pragma once

#include <limits>

namespace rtlcc::search {

// Instructions, bytes, cycles or seconds. Whole numbers are exact up to 2^53.
using Cost = double;

// Of something that failed or was not costed. It is worse than every real cost.
inline constexpr Cost kNoCost = std::numeric_limits<Cost>::infinity();

}  // namespace rtlcc::search
