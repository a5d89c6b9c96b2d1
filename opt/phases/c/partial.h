// Partial redundancy: a load or product at the start of a join, whose value some of the ways in
// already hold, is computed on the other ways only. Code only ever moves against forward edges.
#pragma once

#include <vector>

#include "opt/phase.h"

namespace rtlcc::opt {

class PartialRedundancy {
 public:
  PartialRedundancy(Editor& edit, Goal goal) : edit_(edit), fn_(edit.function()), goal_(goal) {}

  // The instructions of a join that would give the same result at its very start.
  std::span<const InsnId> candidates(Label join);
  // At the end of `from`, `holder` has the value of the candidate `id`.
  void offer(InsnId id, Label join, Label from, Expr holder) {
    offers_.push_back({id, join, from, holder});
  }
  // The function must be as it was when the offers were made.
  void eliminate();

 private:
  struct Offer {
    InsnId id;
    Label join, from;
    Expr holder;
  };

  bool can_compute_on(Label from, Label join) const;
  UnitMask busy_for(InsnId id, Label join) const;
  bool move_up(std::span<const Offer> offers);

  Editor& edit_;
  const Function& fn_;
  Goal goal_;
  Label split_join_, split_block_;  // The block put on the edge that falls into a join.
  Label listed_;
  std::vector<InsnId> candidates_;  // Of `listed_`.
  std::vector<Offer> offers_;
};

}  // namespace rtlcc::opt
