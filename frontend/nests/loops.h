// Counted loops, and the nests that they form.
#pragma once

#include <unordered_set>

#include "frontend/nests/walk.h"

namespace rtlcc::frontend {

// for (index = first; index TEST limit; ...), with the test made in the type of `limit`.
struct Range {
  Expression* first = nullptr;
  Operator test = Operator::Lt;  // Lt or Le going up; Gt or Ge going down.
  Expression* limit = nullptr;

  bool is_strict() const { return test == Operator::Lt || test == Operator::Gt; }
};

// The index does not wrap, and only the step changes it. The bounds have no effects, and the limit
// reads no plain variable that the loop assigns; whether it reads memory that changes is a question
// for the dependence test.
struct CountedLoop {
  Statement* statement = nullptr;
  Entity* index = nullptr;
  Range range;  // If no statement just before the loop sets the index, `first` is the index itself.
  std::int64_t step = 1;
  Effects effects;  // Of the body.
  // The body, around the next loop of the nest. The innermost has all of it in `before`.
  std::vector<Statement*> before, after;
};

// An innermost loop, and the counted loops around it that hold no other loop.
struct Nest {
  Statement* innermost = nullptr;
  std::vector<CountedLoop> loops;  // The outermost first. None if `innermost` is not counted.
  std::string end;                 // Why there are no more of them.
};

struct FunctionLoops {
  std::vector<Nest> nests;  // In the order of the source.
  // Pointers, as in `a[0] + k`, that constant bounds take past the ends of their array.
  std::unordered_set<const Expression*> overruns;
};

FunctionLoops find_loops(const Entity& function, TranslationUnit& unit);

bool is_decay(const Expression& e);  // An array, as a pointer to its first element.

}  // namespace rtlcc::frontend
