// Tiling, unrolling and padding of a parsed file. docs/grid.md says what is legal.
#pragma once

#include "frontend/tree/tree.h"
#include "rtl/reshaping.h"

namespace rtlcc::frontend {

rtl::Survey survey_nests(TranslationUnit& unit);

// Does what is legal of `wanted`. Gives a message for each part that it leaves undone.
std::vector<std::string> reshape(TranslationUnit& unit, const rtl::Reshaping& wanted);

}  // namespace rtlcc::frontend
