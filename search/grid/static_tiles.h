// Two classic ways to choose a tile without running anything. Both reason about a direct-mapped
// cache, and count in an array's elements. `row` is the length of its rows, or 0 if unknown; then
// only the cache's capacity counts.
#pragma once

#include <cstdint>

namespace rtlcc::search::grid {

// Lam, Rothberg and Wolf: the side of the largest square whose rows do not evict one another.
int lrw_tile(std::int64_t cache, std::int64_t row);

struct Rectangle {
  int width = 1;  // Along a row.
  int rows = 1;
  bool operator==(const Rectangle&) const = default;
};

// Coleman and McKinley's TSS: among the rectangles without such conflicts, whose widths are the
// remainders of Euclid's algorithm, one whose working set is large but fits, and which other arrays
// disturb least.
Rectangle tss_tile(std::int64_t cache, std::int64_t line, std::int64_t row);

}  // namespace rtlcc::search::grid
