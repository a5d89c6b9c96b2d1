// See frontend/nests/walk.h.
#include "frontend/nests/walk.h"

#include <algorithm>

namespace rtlcc::frontend {
namespace {

class MentionFinder final : public Walker {
 public:
  explicit MentionFinder(const std::function<bool(const Entity*)>& wanted) : wanted_(wanted) {}
  bool found = false;

 private:
  void visit(Expression& e) override {
    found |= e.form == Form::Entity && wanted_(e.entity);
    parts(e);
  }

  const std::function<bool(const Entity*)>& wanted_;
};

// Each copy of a declaration gets room of its own in the frame.
bool is_small(const Entity& object) {
  constexpr std::int64_t kMostBytes = 256;
  return object.initializers.size() <= 1 && object.type->size() <= kMostBytes;
}

std::string_view obstacle_in(const Statement& s) {
  switch (s.action) {
    case Action::Block:
      return s.guard != s.outer_guard ? "declares a variable-length array or a cleanup" : "";
    case Action::Declare: return is_small(*s.entity) ? "" : "initializes an array or a struct";
    case Action::Switch: return "holds a switch";
    case Action::Label: return "holds a label";
    case Action::Goto:
    case Action::GotoValue:
    case Action::Break:
    case Action::Return: return "may leave early";
    case Action::Asm: return "holds inline assembly";
    default: return "";
  }
}

std::string_view obstacle_in(const Expression& e) {
  switch (e.form) {
    case Form::CompoundLiteral: return "holds a compound literal";
    case Form::Alloca: return "calls alloca";
    case Form::VaArg: return "uses va_arg";
    case Form::Convert:
      return e.type->variably_modified ? "converts to a variably modified type" : "";
    case Form::Call: {
      const Entity* callee = e.callee();
      return callee && callee->attributes.has(Attributes::kReturnsTwice) ? "calls setjmp" : "";
    }
    default: return "";
  }
}

class EffectFinder final : public Walker {
 public:
  Effects effects;

 private:
  void visit(Statement& s) override {
    effects.continues |= s.action == Action::Continue;
    note(obstacle_in(s), s.action == Action::Declare ? s.entity : nullptr);
    parts(s);
  }

  void visit(Expression& e) override {
    const bool writes = e.form == Form::Assign || e.form == Form::Update;
    Entity* written = writes ? plain_variable(*e.a) : nullptr;
    if (written != nullptr && std::ranges::count(effects.changed, written) == 0)
      effects.changed.push_back(written);
    note(obstacle_in(e), written);
    parts(e);
  }

  void note(std::string_view obstacle, Entity* written) {
    ++effects.nodes;
    if (effects.uncopyable.empty()) effects.uncopyable = obstacle;
    if (written != nullptr && is_plain_variable(*written) && !effects.assigns(written))
      effects.assigned.push_back(written);
  }
};

}  // namespace

void Walker::parts(Statement& s) {
  walk(s.expression);
  if (s.action == Action::Block) {
    for (Statement* item = s.body; item != nullptr; item = item->next) visit(*item);
  } else {
    walk(s.body);
  }
  if (s.action == Action::If) walk(s.otherwise);
  if (s.action == Action::Loop) walk(s.step);
  if (s.action == Action::Declare) {
    for (const Initializer& item : s.entity->initializers) walk(item.value);
  }
  if (s.action != Action::Asm) return;
  for (const AsmOperand& operand : s.assembly->outputs) walk(operand.value);
  for (const AsmOperand& operand : s.assembly->inputs) walk(operand.value);
}

void Walker::parts(Expression& e) {
  if (e.form == Form::Statements) walk(e.statement);
  walk(e.a);
  walk(e.b);
  if (e.form == Form::Conditional) walk(e.c);
  if (e.form == Form::Call) {
    for (Expression* argument : e.arguments->values) walk(argument);
  }
  if (e.form == Form::CompoundLiteral) {
    for (const Initializer& item : e.entity->initializers) walk(item.value);
  }
}

bool is_plain_variable(const Entity& entity) {
  return !entity.is_static && !entity.address_taken && !entity.has_asm_label &&
         entity.type->is_scalar() && !entity.type->has(kVolatile);
}

Entity* plain_variable(const Expression& e) {
  return e.form == Form::Entity && is_plain_variable(*e.entity) ? e.entity : nullptr;
}

bool mentions(Expression* e, const std::function<bool(const Entity*)>& wanted) {
  MentionFinder finder(wanted);
  finder.walk(e);
  return finder.found;
}

bool Effects::assigns(const Entity* variable) const {
  return std::ranges::find(assigned, variable) != assigned.end();
}

Effects effects_of(std::span<Statement* const> code) {
  EffectFinder finder;
  for (Statement* s : code) finder.walk(s);
  return std::move(finder.effects);
}

}  // namespace rtlcc::frontend
