// Merging one RTL into another that reads its results.
#pragma once

#include "opt/phase.h"

namespace rtlcc::opt {

// `use` with the results of `definition` replaced by how they are computed, simplified. Null if it
// cannot take them.
Expr substitute(Expr definition, Expr use);

}  // namespace rtlcc::opt
