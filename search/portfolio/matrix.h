// The cost of each of many sequences on each of many programs, from any compiler or device.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "search/cost.h"

namespace rtlcc::search {

using Column = std::size_t;  // A position in Matrix::sequences.

// Costs are positive, and kNoCost where the sequence failed.
struct Matrix {
  struct Row {
    std::string program;
    Cost baseline = 0;
    std::vector<Cost> costs;  // By column.
    bool operator==(const Row&) const = default;
  };

  std::vector<std::string> sequences;
  std::vector<Row> rows;

  std::vector<Column> valid_columns() const;  // Those that failed on no program.
  Matrix with_columns(std::span<const Column> columns) const;
  bool operator==(const Matrix&) const = default;
};

std::string to_csv(const Matrix& matrix);

// Reads CSV as spreadsheets save it too. InputError, with the line, if it is wrong or ambiguous.
// `decimal_mark` is '.' or ',', or 0 to tell it from the file.
Matrix parse_matrix(std::string_view text, std::string_view path, char decimal_mark = 0);

}  // namespace rtlcc::search
