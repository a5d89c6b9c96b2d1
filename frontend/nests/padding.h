// Array padding: longer rows, for arrays whose layout the program cannot observe.
#pragma once

#include "frontend/nests/loops.h"

namespace rtlcc::frontend {

class Arrays {
 public:
  struct Array {
    Entity* entity = nullptr;
    std::string name;  // As in a plan.
    std::string no_pad;
    std::vector<Expression*> elements;  // Each use of one.
  };

  explicit Arrays(TranslationUnit& unit);

  // Every function must be added before anything else is asked.
  void add_function(const Entity& function, const FunctionLoops& loops);

  std::vector<const Array*> used_in(Statement& code) const;
  std::vector<const Array*> named(std::string_view name) const;  // Scopes may hide one by another.
  std::string pad(const Array& array, int elements);             // Why not, if it did not.

 private:
  class UseFinder;
  Array& entry(Entity* entity, const Entity* function);
  std::string why_not_padded(const Entity& array) const;

  TranslationUnit& unit_;
  std::unordered_set<const Entity*> stored_;  // Those whose address is in a static's first value.
  std::unordered_map<const Entity*, Array> arrays_;
  std::vector<const Array*> in_order_;
};

}  // namespace rtlcc::frontend
