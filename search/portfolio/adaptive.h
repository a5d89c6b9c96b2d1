// The order in which to try a portfolio on a new program (Nobre 4.1), and how well that works.
#pragma once

#include "search/portfolio/selection.h"

namespace rtlcc::search {

// The first column comes first. After that, the training program whose speed-up under the last
// sequence was closest to the new program's names the next: its own best among those not tried.
// Programs that are equally close decide together. With no rows, the columns keep their order.
class AdaptiveOrder {
 public:
  explicit AdaptiveOrder(const Matrix& training)  // It must outlive this, and hold no failure.
      : training_(&training) {}

  bool is_done() const { return tried_.size() == training_->sequences.size(); }
  Column current() const { return current_; }
  void advance(double speedup);  // That of the current column: baseline over cost, 0 if it failed.

 private:
  std::vector<const Matrix::Row*> closest_rows(double speedup) const;

  const Matrix* training_;
  std::vector<Column> tried_;
  Column current_ = 0;
};

// Geometric means of the speed-up from the best of so many tries, or the baseline if that is
// better.
struct Gain {
  double in_order = 1;
  double adaptive = 1;
};

// Two-fold cross-validation (Nobre 6): the programs are split at random, and `count` sequences
// chosen on each half are tried on the other. By number of evaluations, from 1. Empty if there is
// only one program.
std::vector<Gain> cross_validate(const Matrix& matrix, const Rule& rule, std::size_t count,
                                 std::uint64_t seed);

}  // namespace rtlcc::search
