// What a tree contains, worked out when it is interned.
#pragma once

#include "rtl/expr.h"

namespace rtlcc::rtl {

// The traits of a new node, whose operands already have theirs.
Traits traits_of(Expr node);

}  // namespace rtlcc::rtl
