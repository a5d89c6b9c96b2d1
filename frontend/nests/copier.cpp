// See frontend/nests/copier.h. Leaves are shared, since nothing changes them afterwards.
#include "frontend/nests/copier.h"

namespace rtlcc::frontend {

Statement* Copier::copy(const Statement* s) {
  if (s == nullptr) return nullptr;
  Statement* result = arena_->make(*s);
  result->next = nullptr;
  result->expression = copy(s->expression);
  if (s->action == Action::Block) {
    Statement** link = &result->body;
    for (const Statement* item = s->body; item != nullptr; item = item->next) {
      *link = copy(item);
      link = &(*link)->next;
    }
  } else {
    result->body = copy(s->body);
  }
  if (s->action == Action::If) result->otherwise = copy(s->otherwise);
  if (s->action == Action::Declare) result->entity = redeclare(*s->entity);
  return result;
}

// A variable holds its own initializers, so each copy of them needs a new one.
Entity* Copier::redeclare(const Entity& variable) {
  Entity* twin = arena_->make(variable);
  replace(&variable, arena_->make(Expression{.form = Form::Entity,
                                             .is_lvalue = true,
                                             .has_effects = variable.type->has(kVolatile),
                                             .at = variable.at,
                                             .type = variable.type,
                                             .entity = twin}));
  const std::span<Initializer> initializers = arena_->copy(variable.initializers);
  for (Initializer& item : initializers) item.value = copy(item.value);
  twin->initializers = initializers;
  return twin;
}

Expression* Copier::copy(Expression* e) {
  if (e == nullptr || e->is_literal()) return e;
  if (e->form == Form::Entity) {
    const auto found = replacements_.find(e->entity);
    return found == replacements_.end() ? e : found->second;
  }
  Expression* result = arena_->make(*e);
  if (e->form == Form::Statements) result->statement = copy(e->statement);
  result->a = copy(e->a);
  result->b = copy(e->b);
  if (e->form == Form::Conditional) result->c = copy(e->c);
  if (e->form == Form::Call) {
    const std::span<Expression*> values = arena_->copy<Expression*>(e->arguments->values);
    for (Expression*& value : values) value = copy(value);
    result->arguments = arena_->make(Arguments{values, e->arguments->function});
  }
  return result;
}

}  // namespace rtlcc::frontend
