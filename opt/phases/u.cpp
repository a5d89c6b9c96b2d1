// Useless jump removal: drops a jump or branch whose only target is the next block.
// What falls: the number of terminators.
#include <algorithm>

#include "opt/phase.h"

namespace rtlcc::opt {

void remove_useless_jumps(Editor& edit, const Options& /*options*/) {
  const Function& fn = edit.function();
  do {
    for (const Label block : fn.labels()) {
      const auto targets = fn.targets(block);
      const auto is_next = [&](Label target) { return target == block.next(); };
      if (!targets.empty() && std::ranges::all_of(targets, is_next))
        edit.set_fallthrough(block, block.next());
    }
  } while (edit.commit());
}

}  // namespace rtlcc::opt
