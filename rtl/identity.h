// Telling function instances apart.
#pragma once

#include <compare>

#include "rtl/function.h"

namespace rtlcc::rtl {

struct Hash {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 mistakes the implied comparison with 0.
  auto operator<=>(const Hash&) const = default;
};

Hash hash_bytes(std::span<const std::byte> bytes);

// Of all that later phases can see, with pseudos numbered in order of appearance. It is the same
// in every process, and leaves out the name and the origins.
Hash exact_hash(const Function& fn);

// The same after giving each live range a register of its own: equal for instances that differ
// only in the names of their registers.
Hash equivalent_hash(const Function& fn);

}  // namespace rtlcc::rtl
