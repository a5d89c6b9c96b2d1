// Copies code in which effects_of finds nothing uncopyable.
#pragma once

#include "frontend/tree/tree.h"

namespace rtlcc::frontend {

class Copier {
 public:
  explicit Copier(Arena& arena) : arena_(&arena) {}

  // From now on, `variable` is `value`, which must be an lvalue if the code assigns to it.
  void replace(const Entity* variable, Expression* value) { replacements_[variable] = value; }

  Statement* copy(const Statement* s);  // Without those that follow it.
  Expression* copy(Expression* e);

 private:
  Entity* redeclare(const Entity& variable);

  Arena* arena_;
  std::unordered_map<const Entity*, Expression*> replacements_;
};

}  // namespace rtlcc::frontend
