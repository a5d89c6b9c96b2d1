// What memory holds at the point that a walk of the dominator tree has reached. The state is a
// chain of the writes so far; a load looks back along it for the last one that concerns it.
#pragma once

#include "opt/phases/c/values.h"

namespace rtlcc::opt {

class Memory {
 public:
  using State = std::uint32_t;

  Memory(const Function& fn, Values& values) : fn_(fn), values_(values) {
    events_.reserve(fn.insns().size() / 2 + 4);
    events_.emplace_back();
  }

  State state() const { return state_; }
  void rewind(State state) { state_ = state; }

  ValueId load(Expr mem, ValueId address);
  State shared_state();  // Since when nothing that a callee could read has changed.
  void store(Expr mem, ValueId address, ValueId value);
  void disturb(Expr rtl);  // It writes memory in a way that gives no value.
  void join(Label block);  // Any path from the block's dominator may have been taken.

 private:
  struct Event {
    State previous = 0;
    Expr what = nullptr;  // The Mem stored, or the disturbing RTL; null for a join.
    Values::Sum address;
    ValueId value;
    Label block;
    // Of a join: its RTLs in `writers_`, once they have been collected.
    std::uint32_t first = 0, stop = 0;
    enum : std::uint8_t { kPending, kListed, kTooMany } region = kPending;
  };

  void add(Event event);
  void collect_writers(Event& join);
  template <class Test>
  bool any_writer(Event& join, const Test& test);
  bool changes(Event& event, Expr mem, Values::Sum address);

  const Function& fn_;
  Values& values_;
  std::vector<Event> events_;
  std::vector<Expr> writers_;
  std::vector<Label> visited_for_, pending_;
  State state_ = 0;
};

}  // namespace rtlcc::opt
