// Where a constant that lies outside the block comes from.
#pragma once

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

}  // namespace rtlcc::opt
