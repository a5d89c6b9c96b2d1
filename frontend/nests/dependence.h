// The dependence test: which orders of some loops' iterations leave their effect on memory as it
// is. Level 0 is the outermost of the loops given; those around it stay as they are.
#pragma once

#include "frontend/nests/references.h"

namespace rtlcc::frontend {

class Dependences {
 public:
  Dependences(std::span<const CountedLoop> loops, const FunctionLoops& context,
              const Entity& function, const Options& options);

  // Each gives a reason, or nothing if there is none.
  std::string why_bounds_may_change() const;
  std::string why_not_permutable(int levels) const;  // The outermost, which are perfectly nested.
  std::string why_not_jammed() const;  // Iterations of level 0, run side by side in the others.

  // Whether neighbouring iterations of level 0 use the same data or lines in the innermost loop.
  bool neighbours_share_data() const;
  const std::vector<Reference>& references() const { return found_.all; }

 private:
  // Whether, given the constraints under which iterations touch the same memory by `a` and by `b`,
  // the new order may run the second before the first.
  using Reversal = std::function<bool(const Reference& a, const Reference& b, const Constraints&)>;

  std::string why_not_reordered(const Reversal& reverses) const;
  std::string why_may_change(Reference::Role least) const;
  bool may_overlap(const Reference& a, const Reference& b) const;
  bool is_fixed_parameter(const Entity* pointer) const;
  std::optional<Constraints> meeting(const Reference& a, const Reference& b) const;
  void add_domain(Constraints& system, int levels, int shift) const;
  // How much later the second iteration is than the first, in the loop at `level`.
  Polynomial lead(int level) const;

  std::span<const CountedLoop> loops_;
  const Entity& function_;
  Effects function_effects_;
  References found_;
};

}  // namespace rtlcc::frontend
