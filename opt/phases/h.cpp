// Dead assignment elimination: removes writes to registers that no useful instruction reads, even
// where they feed each other around a loop, and stores that nothing can load.
// Side effects stay. What falls: the number of effects.
#include <algorithm>

#include "opt/phase.h"
#include "opt/support/cells.h"
#include "opt/support/dead_registers.h"
#include "rtl/alias.h"
#include "rtl/cfg.h"
#include "rtl/walk.h"

namespace rtlcc::opt {
namespace {

bool is_plain_store(Expr rtl) {
  return rtl->op == Op::Set && rtl->destination()->is_mem() && !rtl->has(kSideEffect);
}

// Stores to private slots, by liveness. Where cells overlap, only those of a slot never loaded.
void remove_private_stores(Editor& edit) {
  const Function& fn = edit.function();
  const Cells cells(fn);
  const auto references = cells.references();
  if (references.empty()) return;
  std::vector<bool> loaded(fn.slots().size());
  for (const Reference& ref : references) {
    if (!ref.writes) loaded[cells.all()[ref.variable].slot] = true;
  }
  VariableLiveness live(fn, cells.all().size(), references);
  Label block(fn.block_count() - 1);
  for (auto ref = references.rbegin(); ref != references.rend(); ++ref) {
    while (ref->insn < fn.block(block).first) block = block.previous();
    if (!ref->writes) {
      live.out.set(block, ref->variable);
      continue;
    }
    const Cell& cell = cells.all()[ref->variable];
    const bool dead = cell.overlapped ? !loaded[cell.slot] : !live.out.test(block, ref->variable);
    if (dead && is_plain_store(fn.rtl(ref->insn))) edit.erase(ref->insn);
    live.out.reset(block, ref->variable);
  }
}

// Whether a store is overwritten, or its slot ceases to exist, before anything could load it.
bool is_overwritten(const Function& fn, Label block, InsnId store) {
  constexpr std::uint32_t kWindow = 24;
  const Expr mem = fn.rtl(store)->destination();
  const auto covers = [&](Expr later) {
    if (!is_plain_store(later)) return later->op == Op::Return && direct_slot(mem).valid();
    const Offset old = split_offset(mem->address());
    const Offset fresh = split_offset(later->destination()->address());
    return old.base == fresh.base && fresh.offset <= old.offset &&
           old.offset - fresh.offset <= bytes_of(later->destination()->mode) - bytes_of(mem->mode);
  };
  const auto rest =
      fn.insns().subspan(store + 1, std::min(kWindow, fn.block(block).stop - store - 1));
  const auto found = std::ranges::find_if(rest, covers, &Insn::rtl);
  if (found == rest.end()) return false;
  return std::none_of(rest.begin(), found, [&](const Insn& insn) {
    const auto changed = [&](Expr reg) { return facts(insn.rtl).writes(reg); };
    return insn.rtl->has(kSideEffect) || std::ranges::any_of(facts(mem).uses, changed) ||
           may_read(fn, insn.rtl, mem, true);
  });
}

void remove_overwritten_stores(Editor& edit) {
  const Function& fn = edit.function();
  for (const Label block : fn.labels()) {
    for (const InsnId id : fn.block(block).insns()) {
      if (!is_plain_store(fn.rtl(id)) || is_private(fn, fn.rtl(id)->destination())) continue;
      if (is_overwritten(fn, block, id)) edit.erase(id);
    }
  }
}

}  // namespace

void remove_dead_assignments(Editor& edit, const Options& /*options*/) {
  // Dead registers are all found at once, so only a dead store can make more of them.
  do {
    remove_dead_registers(edit);
    remove_private_stores(edit);
    remove_overwritten_stores(edit);
  } while (edit.commit());
}

}  // namespace rtlcc::opt
