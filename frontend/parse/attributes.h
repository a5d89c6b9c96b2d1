// The attributes that rtlcc accepts.
#pragma once

#include <string_view>
#include <vector>

namespace rtlcc::frontend {

// Those that it honours, and those that it may ignore because they change no program's meaning.
std::vector<std::string_view> attribute_names();

}  // namespace rtlcc::frontend
