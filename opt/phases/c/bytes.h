// Words that are put together byte by byte, but exist already: in memory, or in the other order.
#pragma once

#include <optional>

#include "opt/phases/c/values.h"

namespace rtlcc::opt {

struct WholeWord {
  bool swapped = false;
  ValueId word;                  // If valid, the value that holds the bytes.
  std::array<ValueId, 4> loads;  // Otherwise their loads, from the lowest address up.
};

std::optional<WholeWord> find_whole_word(const Values& values, ValueId value);

}  // namespace rtlcc::opt
