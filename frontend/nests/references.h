// What some loops of a nest read and write, in terms of their indices.
#pragma once

#include "frontend/nests/loops.h"
#include "frontend/nests/polynomial.h"
#include "rtl/reshaping.h"

namespace rtlcc::frontend {

// In a polynomial, variable k is the index of the loop at level k. From kFirstSymbol up, they are
// values that the loops do not change. Those between are for the dependence test.
inline constexpr int kFirstSymbol = 4 * rtl::kMaxNestDepth;

struct Subscript {
  Polynomial value;
  bool may_wrap = false;  // It is right only modulo a power of two.
};

// One step from an object to a part of it: a member, or else an element.
struct Selector {
  const Member* member = nullptr;
  const Type* element = nullptr;
  std::optional<Subscript> subscript;  // Nothing if it is not a polynomial.
};

struct Reference {
  // What of its value the analysis takes to be the same throughout the loops.
  enum class Role : std::uint8_t { Data, Subscript, Bound };

  const Entity* base = nullptr;  // The object, or a pointer that does not change. Null if neither.
  bool through_pointer = true;
  std::string_view name;       // For messages.
  std::vector<Selector> path;  // From the base to what is accessed, or to something around it.
  bool path_is_whole = false;
  bool writes = false;
  bool is_conditional = false;
  Role role = Role::Data;
  int level = 0;     // Of the innermost loop around it.
  int position = 0;  // Rises in the order of the source, each time that a loop begins or ends.
};

struct LoopBounds {
  std::optional<Polynomial> first, limit;  // Exact, if known.
};

struct References {
  std::vector<Reference> all;
  std::vector<LoopBounds> bounds;  // By level.
  std::string opaque;              // What may touch any memory, such as a call; or empty.
  std::string fixed_order;         // What else forbids any reordering; or empty.
};

References find_references(std::span<const CountedLoop> loops, const FunctionLoops& context,
                           bool signed_overflow_wraps);

}  // namespace rtlcc::frontend
