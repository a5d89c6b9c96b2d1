// Where the members of a struct or union lie.
#pragma once

#include "frontend/tree/type.h"

namespace rtlcc::frontend {

struct LayoutRules {
  bool packed = false;
  int align = 0;  // From an attribute on the whole.
  int pack = 0;   // From #pragma pack.
  bool unnamed_bit_fields_align = false;
  std::int64_t max_size = 0;
};

// Places tag.members and completes the tag. False if it would be larger than allowed.
bool lay_out(Tag& tag, const LayoutRules& rules, Arena& arena);

// The leaves that the result refers to are those of a tag, or else are kept in `storage`.
Anatomy anatomy_of(const Type* type, std::vector<Leaf>& storage);

// The members that lead to the one called `name`, through anonymous ones, the outermost last.
// Empty if there is none.
std::vector<const Member*> find_member(const Tag& tag, const Name* name);

// A hash that is the same in every run (FNV-1a), for names that end up in the RTL.
constexpr std::uint32_t stable_hash(std::string_view text, std::uint32_t seed = 2166136261U) {
  for (const char c : text) seed = (seed ^ static_cast<unsigned char>(c)) * 16777619U;
  return seed;
}

}  // namespace rtlcc::frontend
