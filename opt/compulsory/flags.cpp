// Brings the flags into the open by splitting macros, then removes the comparisons whose result an
// earlier instruction has left in the flags, or could.
#include "opt/compulsory/finishing.h"
#include "rtl/cfg.h"
#include "rtl/walk.h"

namespace rtlcc::opt {

using namespace rtl;

namespace {

constexpr int kWindow = 8;  // How many instructions a search looks back.

class CompareRemover {
 public:
  CompareRemover(Editor& edit, Expr flags) : edit_(edit), fn_(edit.function()), flags_(flags) {}

  // Blocks must come in order: a comparison is final once a later one has relied on it.
  void visit(Label block) {
    for (const InsnId id : fn_.block(block).insns()) {
      const Expr rtl = fn_.rtl(id);
      if (rtl->op != Op::Set || rtl->source()->op != Op::Compare) continue;
      if (repeats(block, id) || merge_upward(block, id)) edit_.erase(id);
    }
  }

 private:
  bool changes_flags(Expr rtl) const { return rtl->op == Op::Asm || facts(rtl).writes(flags_); }

  static bool changes_operands(Expr rtl, Expr compare) {
    for (const Expr reg : facts(compare).uses) {
      if (facts(rtl).writes(reg)) return true;
    }
    return false;
  }

  bool repeats(Label block, InsnId id) const {
    const Expr compare = fn_.rtl(id);
    std::uint32_t at = id;
    for (int steps = 0; steps < kWindow; ++steps) {
      if (at == fn_.block(block).first) {
        const std::span<const Label> from = fn_.cfg().predecessors(block);
        if (from.size() != 1 || from[0] >= block) return false;
        block = from[0];
        at = fn_.block(block).stop;
        continue;
      }
      const Expr rtl = fn_.rtl(InsnId(--at));
      if (changes_operands(rtl, compare)) return false;
      if (changes_flags(rtl)) return first_effect(rtl) == compare;
    }
    return false;
  }

  bool merge_upward(Label block, InsnId id) {
    const Expr compare = fn_.rtl(id);
    if (is_float(compare->source()->left()->mode)) return false;
    for (std::uint32_t at = id; at > fn_.block(block).first && id - at < kWindow;) {
      const InsnId earlier(--at);
      const Expr rtl = fn_.rtl(earlier);
      if (changes_flags(rtl) || facts(rtl).reads(flags_)) return false;
      if (changes_operands(rtl, compare)) return merge_with_definition(block, earlier, id);
      const bool related = rtl->sets_register() && !rtl->has(kHasMem) &&
                           rtl->source()->mentions == compare->source()->mentions;
      if (related && edit_.try_replace(earlier, parallel({compare, rtl}))) return true;
    }
    return false;
  }

  // `r = x; compare(r, 0)`, and the count that stops below zero: `r = a - 1; compare(r, -1)`.
  bool merge_with_definition(Label block, InsnId definition, InsnId id) {
    const Expr rtl = fn_.rtl(definition);
    const Expr compared = fn_.rtl(id)->source();
    if (!rtl->sets_register() || rtl->has(kHasMem) || rtl->destination() != compared->left())
      return false;
    const Expr value = rtl->source();
    const auto setting = [&](Expr a, std::int64_t b) {
      return parallel({set(flags_, binary(Op::Compare, a, constant(a->mode, b))), rtl});
    };
    if (compared->right()->is_const(0)) {
      return replace_setter(block, definition, setting(value, 0), id, [&](Expr condition) {
        return value->is_reg() ? condition
                               : edit_.target().backend().test_of_result(condition, value);
      });
    }
    if (!compared->right()->is_const(-1) || value->op != Op::Add || !value->right()->is_const(-1))
      return false;
    return replace_setter(
        block, definition, setting(value->left(), 1), id, [&](Expr condition) -> Expr {
          if (condition->op != Op::Eq && condition->op != Op::Ne) return nullptr;
          return binary(condition->op == Op::Eq ? Op::LtU : Op::GeU, flags_, condition->right());
        });
  }

  // Lets `setter` stand for the comparison at `id`, if `adapt` can change all conditions to suit.
  template <class Adapt>
  bool replace_setter(Label block, InsnId at, Expr setter, InsnId id, Adapt&& adapt) {
    if (!edit_.target().legal(setter)) return false;
    std::vector<std::pair<InsnId, Expr>> users;
    for (InsnId user = id.next(); user < fn_.block(block).stop; user = user.next()) {
      const Expr rtl = fn_.rtl(user);
      if (facts(rtl).reads(flags_)) {
        const Expr condition =
            rtl->op == Op::If || rtl->op == Op::Branch ? adapt(rtl->left()) : nullptr;
        if (!condition) return false;
        users.emplace_back(user, with_operand(rtl, 0, condition));
      }
      if (changes_flags(rtl)) break;
    }
    edit_.replace(at, setter);
    for (const auto& [user, rtl] : users) edit_.replace(user, rtl);
    return true;
  }

  Editor& edit_;
  const Function& fn_;
  Expr flags_;
};

}  // namespace

void split_macros(Editor& edit, const Options&) {
  const Function& fn = edit.function();
  std::vector<Expr> parts;
  for (const InsnId id : fn.insn_ids()) {
    const Expr rtl = fn.rtl(id);
    parts.clear();
    if (rtl->op == Op::Use || rtl->op == Op::Clobber || rtl->op == Op::Nop) {
      edit.erase(id);
    } else if (edit.target().backend().split(rtl, parts)) {
      edit.replace(id, parts.back());
      parts.pop_back();
      for (const Expr part : parts) edit.insert_before(id, part);
    }
  }
  edit.commit();
}

void remove_compares(Editor& edit, const Options&) {
  const Expr flags = edit.target().backend().features().flags;
  if (!flags) return;
  CompareRemover remover(edit, flags);
  for (const Label block : edit.function().labels()) remover.visit(block);
  edit.commit();
}

}  // namespace rtlcc::opt
