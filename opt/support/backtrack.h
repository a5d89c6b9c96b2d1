// What is known on one edge of the control-flow graph, found by walking backwards from it.
#pragma once

#include <optional>

#include "opt/phase.h"

namespace rtlcc::opt {

// Which pseudos are written exactly once, and where. Such a pseudo means the same everywhere.
class SoleDefinitions {
 public:
  explicit SoleDefinitions(const Function& fn);
  InsnId find(Expr reg) const;  // No id if there is none, or several.

 private:
  const Function& fn_;
  mutable std::vector<InsnId> definitions_;  // Made on first use.
};

// The value that `e` has when control passes from `from` to `to`, if that is a constant. A
// condition may also be decided by the branches taken on the way. With `sole`, the walk goes on
// past joins, as long as only pseudos with one definition are concerned.
Expr constant_on_edge(const Function& fn, Label from, Label to, Expr e,
                      const SoleDefinitions* sole = nullptr);

// `e` as an expression of the registers before `rtl`, given as one of those after it; null if the
// RTL gives a register in `e` a value that cannot be told that way.
Expr before(Expr rtl, Expr e);

}  // namespace rtlcc::opt
