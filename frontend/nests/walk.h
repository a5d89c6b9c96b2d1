// Going over the typed tree.
#pragma once

#include "frontend/tree/tree.h"

namespace rtlcc::frontend {

// Visits everything under a node. An override goes deeper by calling `parts`.
class Walker {
 public:
  virtual ~Walker() = default;

  void walk(Statement* s) {
    if (s != nullptr) visit(*s);
  }
  void walk(Expression* e) {
    if (e != nullptr) visit(*e);
  }

 protected:
  virtual void visit(Statement& s) { parts(s); }
  virtual void visit(Expression& e) { parts(e); }
  void parts(Statement& s);
  void parts(Expression& e);
};

// An automatic scalar that nothing reads or changes but by its name. All else counts as memory.
bool is_plain_variable(const Entity& entity);
Entity* plain_variable(const Expression& e);  // The one that `e` names, or null.

bool mentions(Expression* e, const std::function<bool(const Entity*)>& wanted);

// What a piece of code does, apart from its references to memory.
struct Effects {
  std::vector<Entity*> assigned;  // Plain variables, in the order of their first assignment.
  std::vector<Entity*> changed;   // Those of them that are assigned other than by a declaration.
  std::string_view uncopyable;    // What keeps it from being a counted loop's body, if anything.
  bool continues = false;
  std::size_t nodes = 0;

  bool assigns(const Entity* variable) const;
};

Effects effects_of(std::span<Statement* const> code);

}  // namespace rtlcc::frontend
