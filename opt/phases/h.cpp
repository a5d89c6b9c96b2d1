// Dead assignment elimination: removes writes to registers that no useful instruction reads, even
// where they feed each other around a loop, and stores that nothing can load.
// Side effects stay. What falls: the number of effects.
#include <algorithm>

#include "opt/phase.h"
#include "opt/support/cells.h"
#include "rtl/alias.h"
#include "rtl/cfg.h"
#include "rtl/walk.h"

namespace rtlcc::opt {
namespace {

// Liveness in which a dead instruction's reads do not count.
class UsefulRegisters {
 public:
  explicit UsefulRegisters(Editor& edit)
      : edit_(edit),
        fn_(edit.function()),
        entries_(fn_.block_count()),
        pseudos_(fn_.unit_count() - kFirstPseudo) {}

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

  bool is_live(Expr reg) const {
    return reg->is_pseudo() ? pseudos_.contains(reg->unit() - kFirstPseudo)
                            : (hard_ & reg->unit_mask()) != 0;
  }

  // What must remain of an RTL: all of it, some of its effects, or null.
  Expr useful_part(Expr rtl) const {
    const Facts& f = facts(rtl);
    const auto live = [&](Expr reg) { return is_live(reg); };
    const bool essential = rtl->has(kSideEffect | kWritesMemory);
    if (!essential && (f.hard_defs & hard_) == 0 && std::ranges::none_of(f.defs, live))
      return nullptr;
    if (rtl->op != Op::Parallel || rtl->has(kPinned | kSideEffect) ||
        std::ranges::all_of(f.defs, live))
      return rtl;
    std::vector<Expr> kept;
    for (const Expr effect : rtl->operands()) {
      if (!effect->sets_register() || is_live(effect->destination())) kept.push_back(effect);
    }
    const Expr smaller = parallel(kept);
    return price(fn_.target(), smaller) <= price(fn_.target(), rtl) ? smaller : rtl;
  }

  // Returns whether the block holds anything dead.
  bool walk(Label block, bool remove) {
    hard_ = 0;
    pseudos_.clear();
    for (const Label next : fn_.cfg().successors(block)) {
      hard_ |= entries_[next].hard;
      for (const std::uint32_t member : entries_[next].pseudos) pseudos_.insert(member);
    }
    bool found = false;
    for (const InsnId id : fn_.block(block).insns().reversed()) {
      const Expr rtl = useful_part(fn_.rtl(id));
      found |= rtl != fn_.rtl(id);
      if (!rtl) {
        if (remove) edit_.erase(id);
        continue;
      }
      if (remove) edit_.replace(id, rtl);
      const Facts& f = facts(rtl);
      hard_ = (hard_ & ~f.hard_defs) | f.hard_uses;
      if (!rtl->has(kHasPseudo)) continue;
      for (const Expr reg : f.defs) {
        if (reg->is_pseudo()) pseudos_.erase(reg->unit() - kFirstPseudo);
      }
      for (const Expr reg : f.uses) {
        if (reg->is_pseudo()) pseudos_.insert(reg->unit() - kFirstPseudo);
      }
    }
    return found;
  }

  // Entries only grow, so the iteration ends. Returns whether this one did.
  bool record_entry(Label block) {
    Entry& entry = entries_[block];
    for (const std::uint32_t member : entry.pseudos) pseudos_.insert(member);
    if ((hard_ & ~entry.hard) == 0 && pseudos_.members().size() == entry.pseudos.size())
      return false;
    entry.hard |= hard_;
    entry.pseudos.assign(pseudos_.members().begin(), pseudos_.members().end());
    return true;
  }

  Editor& edit_;
  const Function& fn_;
  std::vector<Entry> entries_;
  UnitMask hard_ = 0;
  SparseSet pseudos_;
};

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
    UsefulRegisters(edit).remove_dead();
    edit.commit();
    remove_private_stores(edit);
    remove_overwritten_stores(edit);
  } while (edit.commit());
}

}  // namespace rtlcc::opt
