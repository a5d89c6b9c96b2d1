// Tiling, unrolling and padding as plain data: what the frontend finds in a file, and what a search
// or a plan asks of it. It is here because neither of those folders may include the other.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rtlcc::rtl {

inline constexpr int kMaxTile = 1'000'000;
inline constexpr int kMaxUnroll = 256;
inline constexpr int kMaxPad = 4096;
inline constexpr int kMaxNestDepth = 8;  // Of a deeper nest, the innermost loops count.

struct NestChoice {
  std::string function;
  int number = 1;  // Among the function's nests, in the order of the source.
  // Iterations in a tile: one size for all tiled loops, or one for each, the outermost first.
  std::vector<int> tile = {1};
  int unroll = 1;
  bool jam = false;  // Unroll an outer loop and fuse the copies, rather than the innermost.
  bool operator==(const NestChoice&) const = default;
};

struct ArrayChoice {
  std::string name;  // FUNCTION.NAME for one that is declared in a function.
  int pad = 0;       // Elements added to each row.
  bool operator==(const ArrayChoice&) const = default;
};

struct Reshaping {  // Of one source file.
  std::vector<NestChoice> nests;
  std::vector<ArrayChoice> arrays;
  bool empty() const { return nests.empty() && arrays.empty(); }
  bool operator==(const Reshaping&) const = default;
};

// The array that a tile should keep in the cache, for the static choice of a tile's size.
struct Footprint {
  std::int64_t element_bytes = 8;
  std::int64_t row_elements = 0;  // 0 if it is not a constant.
  int along_row = -1;             // Which of the tiled loops steps along a row, if one does.
};

// In these two, each `no_` member is why a transformation is illegal, or empty if it is legal.
struct SurveyedNest {
  std::string function;
  int number = 1;
  std::uint16_t file = 0;  // As in Origin.
  std::uint32_t first_line = 0;
  std::uint32_t last_line = 0;
  int depth = 1;
  int tiled_loops = 0;
  std::string no_tile, no_jam, no_unroll;
  bool jam_pays = false;  // The copies would share data.
  Footprint footprint;
  std::vector<std::string> arrays;  // The named ones that it uses.
};

struct SurveyedArray {
  std::string name;
  std::string no_pad;
};

struct Survey {
  std::vector<SurveyedNest> nests;
  std::vector<SurveyedArray> arrays;  // Those that some nest uses.
};

}  // namespace rtlcc::rtl
