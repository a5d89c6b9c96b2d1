// Invariant calls: a division, or a call that only computes a result, moves out of the loop with
// its arguments. Only before assignment, since the call clobbers registers where it arrives.
#include "opt/support/calls.h"

#include <algorithm>

#include "opt/phases/l/transformations.h"

namespace rtlcc::opt {
namespace {

bool writes_only_variables(const LoopBody& body) {
  return std::ranges::none_of(body.memory_writers, [&](InsnId id) {
    return writes_shared_memory(body.fn, body.fn.rtl(id));
  });
}

// The C library's own functions without arguments, such as the one behind isalpha, cannot fail.
bool may_run_early(const LoopBody& body, Label block, InsnId id) {
  constexpr float kOften = 1.0F / 8;
  const Expr call = first_effect(body.fn.rtl(id));
  if (!(call->flags & kConstCall))
    return writes_only_variables(body) && body.surely_runs(block, id);
  if (call->arity == 1 && call->left()->name().starts_with("__"))
    return body.frequency(block) >= kOften;
  return body.surely_runs(block, id);
}

bool is_in_pseudos(Expr e) { return facts(e).hard_uses == 0; }

bool hoist(LoopBody& body, Label block, InsnId id) {
  const Function& fn = body.fn;
  const Expr rtl = fn.rtl(id);
  const std::vector<Expr> results = results_of(fn, block, id);
  std::vector<Argument> arguments;
  for (const Expr reg : first_effect(rtl)->operands().subspan(1)) {
    const Expr value = argument_of(fn, block, id, reg, is_in_pseudos);
    if (!value || value->has(kHasMem) || !body.is_invariant(value)) return false;
    arguments.push_back({reg, value});
  }
  const auto code = results.empty() ? std::nullopt : call_before(body, rtl, arguments);
  if (!code) return false;
  body.add_before(*code);
  for (const Expr reg : results) {
    const Expr kept = body.take_register(reg->mode);
    const Expr copy = set(kept, reg);
    body.add_before({&copy, 1});
    body.edit.insert_before(id, set(reg, kept));
    // What follows from the result is invariant too, once it no longer passes through `reg`.
    const InsnId next = id.next();
    if (fn.rtl(next)->is_copy() && fn.rtl(next)->source() == reg)
      body.edit.replace(next, set(fn.rtl(next)->destination(), kept));
  }
  body.edit.erase(id);
  return true;
}

}  // namespace

std::optional<std::vector<Expr>> call_before(LoopBody& body, Expr call,
                                             std::span<const Argument> arguments) {
  std::vector<Expr> code, moves;
  for (const auto& [reg, value] : arguments) {
    const Expr held = body.take_register(reg->mode);
    const auto rtls = body.expand_before(set(held, value));
    if (!rtls) return std::nullopt;
    code.insert(code.end(), rtls->begin(), rtls->end());
    moves.push_back(set(reg, held));
  }
  code.insert(code.end(), moves.begin(), moves.end());
  code.push_back(call);
  return code;
}

bool hoist_calls(LoopBody& body) {
  if (body.fn.assigned() || !body.has_call) return false;
  bool changed = false;
  for (const Label block : body.loop.blocks) {
    for (const InsnId id : body.fn.block(block).insns()) {
      if (is_pure_call(body.fn.rtl(id)) && may_run_early(body, block, id) &&
          hoist(body, block, id)) {
        changed = true;
        break;  // The block's other calls wait until its RTLs show this change.
      }
    }
  }
  return changed;
}

}  // namespace rtlcc::opt
