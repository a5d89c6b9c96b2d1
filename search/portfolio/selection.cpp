// Every criterion is a figure gathered over the rows, so one greedy loop serves them all.
#include "search/portfolio/selection.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace rtlcc::search {
namespace {

// Figures this close are equal: 1.03 times 100 is 103, and a sum does not depend on its order.
constexpr double kRounding = 1e-12;

bool counts_programs(Criterion criterion) {
  return criterion != Criterion::Sum && criterion != Criterion::Geo && criterion != Criterion::Cap;
}

bool is_better(double a, double b, Criterion criterion) {
  return counts_programs(criterion) ? a > b : a < b * (1 - kRounding);
}

struct Score {
  double figure = 0;
  double mean = 0;  // Geo's figure.
};

// The programs' costs under the columns taken so far.
class Team {
 public:
  Team(const Matrix& matrix, const Rule& rule) : matrix_(matrix), rule_(rule) {
    for (const Matrix::Row& row : matrix.rows) {
      costs_.push_back(rule.beside_baseline ? row.baseline : kNoCost);
      best_.push_back(std::min(costs_.back(), std::ranges::min(row.costs)));
    }
  }

  void add(Column column) {
    for (std::size_t i = 0; i < costs_.size(); ++i)
      costs_[i] = std::min(costs_[i], matrix_.rows[i].costs[column]);
  }

  // What the team would score with each of these added.
  std::vector<Score> with_each(std::span<const Column> columns) const {
    std::vector<Score> scores(columns.size());
    for (std::size_t i = 0; i < costs_.size(); ++i) {
      const Matrix::Row& row = matrix_.rows[i];
      for (std::size_t at = 0; at < columns.size(); ++at) {
        const Cost cost = std::min(costs_[i], row.costs[columns[at]]);
        const double ratio = cost == kNoCost ? kNoCost : cost / best_[i];
        scores[at].mean += std::log(ratio);
        gather(scores[at].figure, cost, ratio, row.baseline);
      }
    }
    for (Score& score : scores) {
      score.mean = std::exp(score.mean / static_cast<double>(costs_.size()));
      if (rule_.criterion == Criterion::Geo) score.figure = score.mean;
    }
    return scores;
  }

 private:
  void gather(double& figure, Cost cost, double ratio, Cost baseline) const {
    switch (rule_.criterion) {
      case Criterion::KSet: figure += cost < baseline; break;
      case Criterion::Bst: figure += ratio == 1; break;
      case Criterion::Lim:
      case Criterion::Cover: figure += ratio <= rule_.within * (1 + kRounding); break;
      case Criterion::Sum: figure += cost; break;
      case Criterion::Cap: figure = std::max(figure, ratio); break;
      case Criterion::Geo: break;
    }
  }

  const Matrix& matrix_;
  Rule rule_;
  std::vector<Cost> costs_;  // By row.
  std::vector<Cost> best_;
};

}  // namespace

std::vector<Column> select(const Matrix& matrix, const Rule& rule, std::size_t count) {
  const auto beats = [&](const Score& a, const Score& b) {
    if (is_better(a.figure, b.figure, rule.criterion)) return true;
    return !is_better(b.figure, a.figure, rule.criterion) &&
           is_better(a.mean, b.mean, Criterion::Geo);
  };
  Team team(matrix, rule);
  std::vector<Column> chosen, left = matrix.valid_columns();
  for (double covered = -1; chosen.size() < count && !left.empty();) {
    const std::vector<Score> scores = team.with_each(left);
    const auto winner = std::min_element(scores.begin(), scores.end(), beats);
    if (rule.criterion == Criterion::Cover && winner->figure == covered) break;
    covered = winner->figure;
    const auto column = left.begin() + (winner - scores.begin());
    chosen.push_back(*column);
    team.add(*column);
    left.erase(column);
  }
  return chosen;
}

std::vector<double> scores(const Matrix& matrix, const Rule& rule) {
  std::vector<Column> columns(matrix.sequences.size());
  std::iota(columns.begin(), columns.end(), Column{0});
  std::vector<double> figures;
  for (const Score& score : Team(matrix, rule).with_each(columns)) figures.push_back(score.figure);
  return figures;
}

std::size_t rank_of(Column column, std::span<const double> scores, Criterion criterion) {
  return 1 + std::ranges::count_if(
                 scores, [&](double other) { return is_better(other, scores[column], criterion); });
}

double combined_ratio(const Matrix& matrix, std::span<const Column> columns, bool beside_baseline) {
  double logarithms = 0;
  for (const Matrix::Row& row : matrix.rows) {
    Cost cost = beside_baseline ? row.baseline : kNoCost;
    for (const Column column : columns) cost = std::min(cost, row.costs[column]);
    logarithms += std::log(cost / row.baseline);
  }
  return std::exp(logarithms / static_cast<double>(matrix.rows.size()));
}

std::vector<std::vector<double>> distances(const Matrix& matrix, std::span<const Column> columns) {
  const std::size_t size = columns.size() + 1;
  std::vector<std::vector<double>> table(size, std::vector<double>(size));
  for (const Matrix::Row& row : matrix.rows) {
    const Cost best = std::ranges::min(row.costs);
    const auto ratio = [&](std::size_t at) {
      return (at < columns.size() ? row.costs[columns[at]] : row.baseline) / best;
    };
    for (std::size_t a = 0; a < size; ++a) {
      for (std::size_t b = 0; b < size; ++b) table[a][b] += std::pow(ratio(a) - ratio(b), 2);
    }
  }
  for (std::vector<double>& line : table) {
    for (double& squares : line) squares = std::sqrt(squares);
  }
  return table;
}

}  // namespace rtlcc::search
