// Checks the invariants that every phase relies on and keeps. verify.cpp lists them.
#pragma once

#include <optional>
#include <string>

#include "rtl/function.h"

namespace rtlcc::rtl {

// The first broken invariant, with its block and RTL; nothing if the function is sound.
std::optional<std::string> find_fault(const Function& fn);

}  // namespace rtlcc::rtl
