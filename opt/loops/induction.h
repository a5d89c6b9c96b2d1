// Induction variables: the registers that each iteration steps by a fixed amount, and the values
// and addresses that are linear in them.
#pragma once

#include "opt/loops/loop_body.h"

namespace rtlcc::opt {

// variable * scale + rest + offset, where `variable` means its value when the iteration starts.
// `scale` and `rest` are invariant; null stands for no such term.
struct Linear {
  Mode mode = Mode::Void;  // Void: not linear.
  Expr variable = nullptr;
  Expr scale = nullptr;
  Expr rest = nullptr;
  std::int64_t offset = 0;
  bool exact = true;  // No step of its computation can wrap around.

  bool known() const { return mode != Mode::Void; }
  bool same_but_offset(const Linear& other) const {
    return mode == other.mode && variable == other.variable && scale == other.scale &&
           rest == other.rest;
  }
  Expr value(Expr of_variable) const;  // As an expression.
};

class Induction {
 public:
  struct Basic {
    Expr reg;
    Expr step;
    bool exact;
  };
  // An instruction of the loop, in an order in which they can run.
  struct Site {
    InsnId id;
    Label block;
    bool every_iteration;  // Exactly once in each that completes.
    Linear result;         // Of a plain assignment to a register.
    Expr mem;              // Of a plain load or store.
    Linear address;
  };
  // A read of a register whose value is linear; `source` is kAtStart for a variable's own value.
  struct Link {
    std::uint32_t reader;
    std::uint32_t source;
    Expr reg;
  };
  static constexpr std::uint32_t kAtStart = UINT32_MAX;
  // The branch that ends a block on every iteration's path: the loop goes on while `left op right`.
  struct Test {
    std::uint32_t site;
    Label stay, leave;
    Op op;
    Linear left, right;
  };

  explicit Induction(const LoopBody& body);

  const Basic* basic(Expr reg) const;
  bool is_induction(const Linear& form) const {
    return form.known() && form.variable && basic(form.variable);
  }
  // Of a register that the loop writes: whether it does so on every path, outside inner loops.
  bool is_steady(Expr reg) const { return !states_[state_of_[reg->unit()] - 1].unsteady; }
  Expr step_of(const Linear& form) const;  // What one iteration adds to it.

  std::vector<Basic> basics;
  std::vector<Site> sites;
  std::vector<Link> links;  // In order of reader.
  std::vector<Test> tests;

 private:
  struct State {
    Expr reg = nullptr;
    Linear form;
    std::uint32_t site = kAtStart;
    Label block;
    bool unsteady = false;  // Written on only some paths, or in an inner loop.
  };

  bool is_reducible() const;
  std::vector<Label> blocks_in_running_order() const;
  bool on_every_path(Label block) const;
  State& state(Unit unit);
  Linear read(Expr reg, Label block);
  Linear evaluate(Expr e, Label block);
  void visit(InsnId id, Label block, bool every_iteration);
  void note_test(Label block);
  void find_basics();

  const LoopBody& body_;
  std::vector<std::uint32_t> state_of_;  // By unit: an index plus one.
  std::vector<State> states_;
};

}  // namespace rtlcc::opt
