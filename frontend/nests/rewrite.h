// Tiles and unrolls a nest, in place. It trusts that the result is legal.
#pragma once

#include "frontend/nests/loops.h"

namespace rtlcc::frontend {

struct Rewrite {
  int first_tiled = 0;     // A level of the nest.
  std::vector<int> tiles;  // For the loops from there on; none for no tiling.
  int unrolled = 0;        // A level, not outside `first_tiled` if there are tiles.
  int factor = 1;
};

void rewrite_nest(const Nest& nest, const Rewrite& rewrite, TranslationUnit& unit);

}  // namespace rtlcc::frontend
