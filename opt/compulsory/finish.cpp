// The order of the compulsory steps, and the little that they share.
#include "opt/compulsory/assignment.h"
#include "opt/compulsory/finishing.h"
#include "opt/pipeline.h"
#include "rtl/cfg.h"

namespace rtlcc::opt {

using namespace rtl;

namespace {

struct Step {
  std::string_view name;
  void (*run)(Editor&, const Options&);
};

constexpr Step kSteps[] = {
    {"register renaming", rename_for_size}, {"copy clean-up", remove_copies},
    {"tail calls", make_tail_calls},        {"early exits", peel_early_exits},
    {"frame layout", lay_out_frame},        {"macro splitting", split_macros},
    {"compare clean-up", remove_compares},  {"multiple transfers", fuse_transfers},
    {"return copying", copy_returns},       {"predication", predicate},
    {"branch extension", extend_branches},
};

}  // namespace

void finish(Function& fn, const Options& options, Scheduling scheduling, const Observer& observer) {
  if (fn.properties().stage == Stage::Finished) return;
  if (!fn.assigned()) run_step(fn, "register assignment", assign_registers, options, observer);
  for (const Step& step : kSteps) run_step(fn, step.name, step.run, options, observer);
  if (scheduling == Scheduling::Run) run_step(fn, "scheduling", schedule, options, observer);
}

TotalCost total_cost(const Target& target, std::span<const Insn> insns) {
  TotalCost total;
  for (const Insn& insn : insns) {
    const Cost cost = target.cost(insn.rtl).value_or(Cost{});
    total.instructions += cost.instructions;
    total.bytes += cost.bytes;
  }
  return total;
}

UnitMask scratch_units(const Target& target) {
  return target.machine().call_clobbered &
         ~(UnitMask{1} << target.backend().features().link_register);
}

EdgeCounts::EdgeCounts(Editor& edit) : edit_(edit) {}

void EdgeCounts::drop_edge_to(Label block) {
  const Function& fn = edit_.function();
  dropped_.resize(fn.block_count());
  while (block.valid() && ++dropped_[block] == fn.cfg().predecessors(block).size() &&
         !fn.block(block).address) {
    edit_.remove_block(block);
    block = only_successor(fn, block);
  }
}

}  // namespace rtlcc::opt
