// One pass forwards over the function. The variable goes stale at the points in question, and fresh
// where it is assigned; a read of it while it may be stale is what we look for.
#include "frontend/nests/liveness.h"

#include <unordered_set>

#include "frontend/nests/walk.h"

namespace rtlcc::frontend {
namespace {

bool is_goto_label(const Statement& s) {
  return s.action == Action::Label && s.entity->name != nullptr;
}

// Finds the statements within which the variable may go stale: those around the loop, or around a
// label that a goto from anywhere may reach.
class Spoilers final : public Walker {
 public:
  explicit Spoilers(const Statement& loop) : loop_(loop) {}
  std::unordered_set<const Statement*> found;

 private:
  void visit(Statement& s) override {
    const std::size_t before = met_;
    parts(s);
    if (met_ != before) found.insert(&s);
    met_ += &s == &loop_ || is_goto_label(s);
  }

  const Statement& loop_;
  std::size_t met_ = 0;
};

class StaleReads final : public Walker {
 public:
  StaleReads(const Entity& variable, const Statement& loop, bool each_iteration)
      : variable_(variable), loop_(loop), each_iteration_(each_iteration), spoilers_(loop) {}

  bool occur_in(const Entity& function) {
    spoilers_.walk(function.body->statement);
    walk(function.body->statement);
    return found_;
  }

 private:
  void visit(Statement& s) override {
    switch (s.action) {
      case Action::If: return either(s.expression, s.body, s.otherwise);
      case Action::Loop:
      case Action::DoLoop: return visit_loop(s);
      case Action::Switch: {
        walk(s.expression);
        const bool outer = std::exchange(stale_at_switch_, stale_);
        walk(s.body);
        stale_ |= std::exchange(stale_at_switch_, outer) || spoilers_.found.contains(&s);
        return;
      }
      case Action::Label: stale_ |= is_goto_label(s) || stale_at_switch_; return;
      case Action::Declare:
        parts(s);
        stale_ &= s.entity != &variable_;
        return;
      default: return parts(s);
    }
  }

  void visit(Expression& e) override {
    if (e.form == Form::Conditional) return either(e.a, e.b, e.c);
    if (e.form == Form::And || e.form == Form::Or) return either<Expression>(e.a, e.b, nullptr);
    if (e.form == Form::Assign && plain_variable(*e.a) == &variable_) {
      walk(e.b);
      stale_ = false;
      return;
    }
    found_ |= stale_ && plain_variable(e) == &variable_;
    parts(e);
  }

  template <class Arm>
  void either(Expression* test, Arm* first, Arm* second) {
    walk(test);
    const bool before = stale_;
    walk(first);
    const bool after_first = std::exchange(stale_, before);
    walk(second);
    stale_ |= after_first;
  }

  // No point of a loop is worse off than `worst`, so it serves for every back edge and exit.
  void visit_loop(Statement& s) {
    const bool worst = stale_ || spoilers_.found.contains(&s) || (s.has_label && stale_at_switch_);
    stale_ = worst;
    if (s.action == Action::Loop) walk(s.expression);
    stale_ |= &s == &loop_ && each_iteration_;
    walk(s.body);
    stale_ = worst;
    walk(s.action == Action::Loop ? s.step : s.expression);
    stale_ = worst || &s == &loop_;
  }

  const Entity& variable_;
  const Statement& loop_;
  bool each_iteration_;
  Spoilers spoilers_;
  bool stale_ = false;
  bool stale_at_switch_ = false;
  bool found_ = false;
};

}  // namespace

bool is_live_after(const Entity& variable, const Statement& loop, const Entity& function) {
  return StaleReads(variable, loop, false).occur_in(function);
}

bool is_private_to_iteration(const Entity& variable, const Statement& loop,
                             const Entity& function) {
  return !StaleReads(variable, loop, true).occur_in(function);
}

}  // namespace rtlcc::frontend
