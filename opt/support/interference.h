// Which pseudos cannot share a register, and which would like to.
#pragma once

#include <vector>

#include "opt/phase.h"

namespace rtlcc::opt {

// How much an instruction in `block` counts toward the goal.
float weight_of(const Function& fn, Label block, Goal goal);

class Interference {
 public:
  using Index = std::uint32_t;
  static constexpr Index kNone = UINT32_MAX;

  struct Node {
    Expr reg;
    UnitMask forbidden = 0;  // Machine units in use somewhere during its life.
    float weight = 0;        // Of its references.
    std::vector<Index> neighbours;
  };
  // A copy, or a pair of operands that are cheaper as one register. `a` is a pseudo.
  struct Affinity {
    Expr a;
    Expr b;
    float weight;
  };

  // Nodes are the pseudos from `first` up, in order of appearance.
  Interference(const Function& fn, Goal goal, Unit first = kFirstPseudo);

  Index index(Expr reg) const {
    return reg->unit() < first_ ? kNone : indices_[reg->unit() - first_];
  }

  void remove_duplicates();  // Among the neighbours of each node.

  std::vector<Node> nodes;
  std::vector<Affinity> affinities;  // The heaviest first.

 private:
  void add_conflict(Expr a, Expr b);
  void add_affinity(Expr a, Expr b, float weight);

  Unit first_;
  std::vector<Index> indices_;
};

}  // namespace rtlcc::opt
