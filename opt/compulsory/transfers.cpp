// Joins loads, or stores, of neighbouring words into one instruction, along with a step of their
// base register.
#include <algorithm>

#include "opt/compulsory/finishing.h"
#include "rtl/alias.h"

namespace rtlcc::opt {

using namespace rtl;

namespace {

constexpr std::uint32_t kWindow = 16;  // Instructions, from the first access.

struct Access {
  InsnId id;
  Expr base = nullptr;  // Null if the instruction is no plain load or store.
  std::int64_t offset = 0;
  Mode mode = Mode::Void;
  bool load = false;
};

Access access_at(const Function& fn, InsnId id) {
  const Expr rtl = fn.rtl(id);
  if (rtl->op != Op::Set || !rtl->has(kHasMem)) return {};
  const bool load = rtl->sets_register();
  const Expr mem = rtl->operand(load);
  if (!mem->is_mem() || !rtl->operand(!load)->is_reg()) return {};
  const auto [base, offset] = split_offset(mem->address());
  return base && base->is_reg() ? Access{id, base, offset, mem->mode, load} : Access{};
}

class Fuser {
 public:
  explicit Fuser(Editor& edit) : edit_(edit), fn_(edit.function()) {}

  void visit(InsnId id, std::uint32_t stop) {
    const Access first = access_at(fn_, id);
    if (!first.base) return;
    gather(first, std::min(stop, id + kWindow));
    const auto size = std::ssize(run_);
    const auto own = std::ranges::find(run_, id, &Access::id) - run_.begin();
    for (auto length = size; length > 1; --length) {
      for (auto start = std::max<std::ptrdiff_t>(own - length + 1, 0);
           start <= own && start + length <= size; ++start) {
        if (try_fuse(std::span(run_).subspan(start, length))) return;
      }
    }
  }

 private:
  // Finds the accesses that adjoin the first, in order of address, and the base's next change.
  void gather(const Access& first, std::uint32_t stop) {
    step_ = {};
    near_.clear();
    for (InsnId id = first.id; id < stop; id = id.next()) {
      const Access a = access_at(fn_, id);
      if (a.base == first.base && a.mode == first.mode && a.load == first.load) near_.push_back(a);
      const Expr rtl = fn_.rtl(id);
      if (!facts(rtl).writes(first.base)) continue;
      const bool steps = rtl->sets_register() && split_offset(rtl->source()).base == first.base;
      if (steps && !(first.base->flags & kFixed)) step_ = id;
      break;
    }
    run_.assign(1, first);
    const auto extend = [&](std::int64_t offset, bool at_front) {
      const auto found = std::ranges::find(near_, offset, &Access::offset);
      if (found != near_.end()) run_.insert(at_front ? run_.begin() : run_.end(), *found);
      return found != near_.end();
    };
    const int width = bytes_of(first.mode);
    while (extend(run_.back().offset + width, false)) {
    }
    while (extend(run_.front().offset - width, true)) {
    }
  }

  bool try_fuse(std::span<const Access> accesses) {
    members_.clear();
    for (const Access& a : accesses) members_.push_back(a.id);
    if (step_.valid()) {
      members_.push_back(step_);
      if (try_members()) return true;
      members_.pop_back();
    }
    return try_members();
  }

  bool try_members() {
    rtls_.clear();
    for (const InsnId id : members_) rtls_.push_back(fn_.rtl(id));
    const Expr fused = edit_.target().backend().fuse(rtls_);
    if (!fused) return false;
    const auto place = std::ranges::find_if(members_, [&](InsnId id) { return can_meet_at(id); });
    if (place == members_.end()) return false;
    for (const InsnId id : members_) {
      if (id != *place) edit_.erase(id);
    }
    edit_.replace(*place, fused);
    return true;
  }

  bool can_meet_at(InsnId place) const {
    const auto is_member = [&](InsnId id) {
      return std::ranges::find(members_, id) != members_.end();
    };
    for (const InsnId member : members_) {
      const auto [low, high] = std::minmax(member, place);
      for (InsnId other = low.next(); other < high; other = other.next()) {
        if (is_member(other)) continue;
        if (depends(fn_, fn_.rtl(std::min(other, member)), fn_.rtl(std::max(other, member))))
          return false;
      }
    }
    return true;
  }

  Editor& edit_;
  const Function& fn_;
  std::vector<Access> near_, run_;
  InsnId step_;
  std::vector<InsnId> members_;
  std::vector<Expr> rtls_;
};

}  // namespace

void fuse_transfers(Editor& edit, const Options&) {
  const Function& fn = edit.function();
  if (!edit.target().backend().features().multiple_transfers) return;
  Fuser fuser(edit);
  for (const Label block : fn.labels()) {
    for (const InsnId id : fn.block(block).insns()) fuser.visit(id, fn.block(block).stop);
  }
  edit.commit();
}

}  // namespace rtlcc::opt
