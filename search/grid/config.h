// A search's settings as TOML. Each key is an option of `rtlcc grid`, without its dashes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rtlcc::search::grid {

struct Setting {
  std::string key;
  std::string value;  // As on the command line: [1, 20] is 1:20, and false is off.
  std::string place;  // FILE:LINE
};

// A list of strings gives a setting for each. InputError, with the line.
std::vector<Setting> parse_config(std::string_view text, std::string_view path);

}  // namespace rtlcc::search::grid
