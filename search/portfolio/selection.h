// Choosing sequences from a matrix, and comparing them.
#pragma once

#include <array>
#include <cstdint>

#include "search/portfolio/matrix.h"

namespace rtlcc::search {

// "The best" of a program is its lowest cost in any column.
enum class Criterion : std::uint8_t {
  KSet,   // The most programs cheaper than their baseline (Nobre 3).
  Bst,    // The most programs at their best (this and the next four: da Silva 3.2).
  Lim,    // The most programs within a factor of their best.
  Sum,    // The least total cost.
  Geo,    // The least geometric mean of the ratios to the best.
  Cap,    // The least worst ratio to the best.
  Cover,  // As Lim, until no further sequence brings in a program.
};
inline constexpr std::array<std::string_view, 7> kCriterionNames = {"kset", "bst", "lim",  "sum",
                                                                    "geo",  "cap", "cover"};

struct Rule {
  Criterion criterion = Criterion::KSet;
  double within = 1.03;          // The factor of Lim and Cover.
  bool beside_baseline = false;  // A program may keep its baseline, so only gains count.
  bool operator==(const Rule&) const = default;
};

// Up to `count` columns that never failed. Each is the one that does best by the rule together with
// those before it, every program getting the cheapest of them. Ties go to the better geometric
// mean, and then to the earlier column.
std::vector<Column> select(const Matrix& matrix, const Rule& rule, std::size_t count);

// By column, the rule's figure for that sequence alone: a number of programs, a total or a ratio.
std::vector<double> scores(const Matrix& matrix, const Rule& rule);
std::size_t rank_of(Column column, std::span<const double> scores, Criterion criterion);  // From 1.

// The geometric mean of the ratios to the baseline, when each program gets the cheapest column.
double combined_ratio(const Matrix& matrix, std::span<const Column> columns, bool beside_baseline);

// Between each two of the columns, and then the baseline: the Euclidean distance between their
// vectors of ratios to the best (da Silva 4.3).
std::vector<std::vector<double>> distances(const Matrix& matrix, std::span<const Column> columns);

}  // namespace rtlcc::search
