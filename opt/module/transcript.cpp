#include "opt/module/transcript.h"

#include <algorithm>

#include "rtl/walk.h"

namespace rtlcc::opt {
namespace {

// The machine registers that these RTLs read before they, or a call, write them.
std::vector<Expr> inputs_of(const Function& fn, std::span<const Insn> insns) {
  std::vector<Expr> inputs;
  UnitMask settled = fn.target().machine().fixed;
  for (const Insn& insn : insns) {
    for (const Expr reg : facts(insn.rtl).uses) {
      if ((reg->unit_mask() & ~settled) != 0) inputs.push_back(reg);
      settled |= reg->unit_mask();
    }
    if (insn.rtl->has(kHasCall)) break;
    settled |= facts(insn.rtl).hard_defs;
  }
  return inputs;
}

}  // namespace

Transcript::Transcript(FunctionBuilder& out, const Function& fn)
    : out_(out), fn_(fn), pseudos_(fn.unit_count() - kFirstPseudo) {
  for (std::size_t i = 0; i < fn.block_count(); ++i) labels_.push_back(out.new_label());
}

void Transcript::start(Label block) {
  if (block != 0) out_.place(labels_[block], fn_.block(block).address, fn_.block(block).marks);
}

void Transcript::copy(Label block, InsnId id) {
  const Insn& insn = fn_.insn(id);
  std::vector<Label> targets;
  if (id == fn_.block(block).back()) {
    for (const Label target : fn_.targets(block)) targets.push_back(labels_[target]);
  }
  out_.set_origin({insn.origin.line, insn.origin.file});
  out_.emit(translate(insn.rtl), targets);
}

Expr Transcript::translate(Expr e) {
  if (!e->has(kHasPseudo | kHasSlot)) return e;
  if (const Offset sum = split_offset(e); sum.base->op == Op::Slot)
    return plus(slots[sum.base->slot()], sum.offset);
  if (!e->is_reg()) return map_operands(e, [&](Expr operand) { return translate(operand); });
  Expr& reg = pseudos_[e->unit() - kFirstPseudo];
  if (!reg) reg = out_.new_pseudo(e->mode);
  return reg;
}

std::vector<Expr> parameters_of(const Function& fn) { return inputs_of(fn, fn.insns(Label(0))); }

bool passes_parameters(Expr call, const Function& callee) {
  return std::ranges::all_of(parameters_of(callee), [&](Expr reg) {
    return std::ranges::find(call->operands(), reg) != call->operands().end();
  });
}

std::vector<Expr> results_of(const Function& fn, Label block, InsnId call) {
  return inputs_of(fn, fn.insns(block).subspan(call + 1 - fn.block(block).first));
}

}  // namespace rtlcc::opt
