// See search/grid/static_tiles.h.
#include "search/grid/static_tiles.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "rtl/reshaping.h"

namespace rtlcc::search::grid {
namespace {

// How many rows a tile of this width can have before one lands on another, up to `most`.
std::int64_t rows_that_fit(std::int64_t cache, std::int64_t row, std::int64_t width,
                           std::int64_t most) {
  most = std::min(most, cache / width);
  for (std::int64_t apart = 1; row != 0 && apart < most; ++apart) {
    const std::int64_t offset = apart * row % cache;
    if (std::min(offset, cache - offset) < width) return apart;
  }
  return most;
}

}  // namespace

int lrw_tile(std::int64_t cache, std::int64_t row) {
  int side = 1;
  while (side != row && rows_that_fit(cache, row, side + 1, side + 1) > side) ++side;
  return side;
}

Rectangle tss_tile(std::int64_t cache, std::int64_t line, std::int64_t row) {
  if (row == 0) row = std::lround(std::sqrt(cache));
  // The tile, a row of another array, and a line of a third.
  const auto working_set = [&](std::int64_t w, std::int64_t h) { return w * h + w + line; };
  const auto interference = [](double w, double h) { return (2 * w + h) / (w * h); };
  std::int64_t width = std::min(row, cache);
  std::int64_t rows = std::min(cache / width, row);
  for (std::int64_t wider = row, next = cache % row; next > line;
       wider = std::exchange(next, wider % next)) {
    const std::int64_t w = next / line * line;
    const std::int64_t h = rows_that_fit(cache, row, next, row);
    const bool is_better = working_set(w, h) > working_set(width, rows) &&
                           interference(w, h) < interference(width, rows);
    if (working_set(w, h) < cache && (is_better || working_set(width, rows) > cache)) {
      width = w;
      rows = h;
    }
  }
  while (width > line && working_set(width, rows) > cache) width -= line;
  return {static_cast<int>(std::min<std::int64_t>(width, rtl::kMaxTile)), static_cast<int>(rows)};
}

}  // namespace rtlcc::search::grid
