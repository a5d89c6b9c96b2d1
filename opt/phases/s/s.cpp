// Instruction selection: two or three instructions of a block that a register links become one,
// when the target has one that is no dearer. It also folds constants, and then lets memory accesses
// step their own pointers. What falls: the number of RTLs, then their size.
#include "opt/phases/s/selection.h"

namespace rtlcc::opt {

void select_instructions(Editor& edit, const Options& options) {
  const Function& fn = edit.function();
  // An access that steps its pointer combines with little else, so that comes last.
  for (bool again = true; again;) {
    Selection selection(edit, options);
    for (const Label block : fn.labels()) selection.combine_in(block);
    if (edit.commit()) continue;
    for (const Label block : fn.labels()) selection.fold_increments_in(block);
    again = edit.commit();
  }
}

}  // namespace rtlcc::opt
