// Lowers a translation unit: its external definitions, and all that they reach.
#pragma once

#include "frontend/tree/tree.h"
#include "rtl/module.h"

namespace rtlcc::frontend {

rtl::Module lower(TranslationUnit& unit);

}  // namespace rtlcc::frontend
