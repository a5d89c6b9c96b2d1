// @FILE on a command line stands for the arguments in that file, quoted as for gcc.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace rtlcc::driver {

// What follows `--` belongs to the user's program, and is left alone.
std::vector<std::string> expand_response_files(std::span<const std::string> arguments);

}  // namespace rtlcc::driver
