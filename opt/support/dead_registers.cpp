#include "opt/support/dead_registers.h"

#include <algorithm>

#include "rtl/cfg.h"
#include "rtl/liveness.h"

namespace rtlcc::opt {
namespace {

// Liveness in which a dead instruction's reads do not count.
class UsefulRegisters {
 public:
  explicit UsefulRegisters(Editor& edit)
      : edit_(edit), fn_(edit.function()), entries_(fn_.block_count()), live_(fn_) {}

  void remove_dead() {
    for (bool again = true; again;) {
      again = false;
      for (const Label block : fn_.labels().reversed()) {
        if (!entries_[block].stale) continue;
        entries_[block].stale = false;
        entries_[block].has_dead = walk(block, false);
        if (!record_entry(block)) continue;
        for (const Label from : fn_.cfg().predecessors(block)) {
          entries_[from].stale = true;
          again |= from >= block;
        }
      }
    }
    for (const Label block : fn_.labels()) {
      if (entries_[block].has_dead) walk(block, true);
    }
  }

 private:
  struct Entry {
    UnitMask hard = 0;
    std::vector<std::uint32_t> pseudos;
    bool stale = true;
    bool has_dead = false;
  };

  // What must remain of an RTL: all of it, some of its effects, or null.
  Expr useful_part(Expr rtl) const {
    const Facts& f = facts(rtl);
    const auto live = [&](Expr reg) { return live_.contains(reg); };
    const bool essential = rtl->has(kSideEffect | kWritesMemory);
    if (!essential && (f.hard_defs & live_.hard()) == 0 && std::ranges::none_of(f.defs, live))
      return nullptr;
    if (rtl->op != Op::Parallel || rtl->has(kPinned | kSideEffect) ||
        std::ranges::all_of(f.defs, live))
      return rtl;
    std::vector<Expr> kept;
    for (const Expr effect : rtl->operands()) {
      if (!effect->sets_register() || live_.contains(effect->destination())) kept.push_back(effect);
    }
    const Expr smaller = parallel(kept);
    return price(fn_.target(), smaller) <= price(fn_.target(), rtl) ? smaller : rtl;
  }

  // Returns whether the block holds anything dead.
  bool walk(Label block, bool remove) {
    live_.clear();
    for (const Label next : fn_.cfg().successors(block))
      live_.add(entries_[next].hard, entries_[next].pseudos);
    bool found = false;
    for (const InsnId id : fn_.block(block).insns().reversed()) {
      const Expr rtl = useful_part(fn_.rtl(id));
      found |= rtl != fn_.rtl(id);
      if (!rtl) {
        if (remove) edit_.erase(id);
        continue;
      }
      if (remove) edit_.replace(id, rtl);
      live_.step_back(rtl);
    }
    return found;
  }

  // Entries only grow, so the iteration ends. Returns whether this one did.
  bool record_entry(Label block) {
    Entry& entry = entries_[block];
    live_.add(entry.hard, entry.pseudos);
    if (live_.hard() == entry.hard && live_.pseudos().size() == entry.pseudos.size()) return false;
    entry.hard = live_.hard();
    entry.pseudos.assign(live_.pseudos().begin(), live_.pseudos().end());
    return true;
  }

  Editor& edit_;
  const Function& fn_;
  std::vector<Entry> entries_;
  RegisterSet live_;
};

}  // namespace

bool remove_dead_registers(Editor& edit) {
  UsefulRegisters(edit).remove_dead();
  return edit.commit();
}

}  // namespace rtlcc::opt
