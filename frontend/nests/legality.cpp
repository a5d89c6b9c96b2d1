// Adds to the dependence test what it does not see: plain variables, and the shape of the bounds.
#include "frontend/nests/legality.h"

#include <algorithm>

#include "frontend/nests/dependence.h"
#include "frontend/nests/liveness.h"

namespace rtlcc::frontend {
namespace {

// The array to keep in the cache is one with rows that the outermost tiled loop comes back to.
rtl::Footprint footprint_of(const std::vector<Reference>& references, int tiled_loops) {
  rtl::Footprint chosen;
  std::tuple<int, bool, std::int64_t> highest{-1, false, 0};
  for (const Reference& reference : references) {
    rtl::Footprint footprint;
    std::map<int, std::int64_t> strides;  // By level, in bytes; 0 if not a constant.
    for (const Selector& step : reference.path) {
      if (!step.subscript) continue;
      footprint.element_bytes = std::max<std::int64_t>(step.element->size(), 1);
      for (const auto& [monomial, value] : step.subscript->value) {
        if (monomial.empty() || monomial[0] >= kFirstSymbol) continue;
        const bool is_known = monomial.size() == 1 && std::abs(value) <= INT16_MAX;
        strides[monomial[0]] = is_known ? std::abs(value) * step.element->size() : 0;
      }
    }
    for (const auto& [level, bytes] : strides) {
      const std::int64_t elements = bytes / footprint.element_bytes;
      if (elements == 1 && level < tiled_loops) footprint.along_row = level;
      if (elements > 1) footprint.row_elements = std::max(footprint.row_elements, elements);
    }
    const std::tuple rank{std::min<int>(std::ssize(strides), 2), !strides.contains(0),
                          footprint.row_elements};
    if (rank > highest) std::tie(highest, chosen) = std::tuple(rank, footprint);
  }
  return chosen;
}

class Judge {
 public:
  Judge(const Nest& nest, const FunctionLoops& context, const Entity& function,
        const Options& options)
      : nest_(nest),
        loops_(nest.loops),
        depth_(static_cast<int>(loops_.size())),
        function_(function) {
    for (int level = 0; level < depth_; ++level)
      from_.emplace_back(loops_.subspan(level), context, function, options);
  }

  Verdict verdict() && {
    rtl::SurveyedNest& survey = verdict_.survey;
    survey.no_unroll = depth_ == 0 ? nest_.end : from_.back().why_bounds_may_change();
    if (depth_ < 2) {
      survey.no_tile = survey.no_jam = nest_.end.empty() ? "it is a single loop" : nest_.end;
    } else {
      choose_tiled_loops();
      choose_jammed_loop();
    }
    return std::move(verdict_);
  }

 private:
  // As many as can be, and of those the innermost. The reason given is that for the innermost two.
  void choose_tiled_loops() {
    rtl::SurveyedNest& survey = verdict_.survey;
    std::string reason;
    for (int count = depth_; count >= 2; --count) {
      for (int first = depth_ - count; first >= 0; --first) {
        if (!is_perfect(first, count)) continue;
        const std::string why = why_not_tiled(first, count);
        if (why.empty()) {
          verdict_.first_tiled = first;
          survey.tiled_loops = count;
          survey.footprint = footprint_of(from_[first].references(), count);
          return;
        }
        if (count == 2 && reason.empty()) reason = why;
      }
    }
    survey.no_tile = reason.empty() ? "statements stand between its loops" : reason;
  }

  bool is_perfect(int first, int count) const {
    return std::ranges::all_of(loops_.subspan(first, count - 1), [](const CountedLoop& loop) {
      return loop.before.empty() && loop.after.empty();
    });
  }

  std::string why_not_tiled(int first, int count) const {
    const std::span<const CountedLoop> tiled = loops_.subspan(first, count);
    for (const CountedLoop& loop : tiled) {
      if (is_live_after(*loop.index, *tiled.front().statement, function_))
        return fmt::format("the last value of '{}' may be used", loop.index->spelling());
      const auto changes = [&](const Entity* e) { return tiled.back().effects.assigns(e); };
      if (&loop != &tiled.front() && mentions(loop.range.first, changes))
        return fmt::format("the start of the loop on '{}' changes", loop.index->spelling());
    }
    const std::string why = why_iterations_are_tied(tiled.back());
    return why.empty() ? from_[first].why_not_permutable(count) : why;
  }

  // The innermost that pays; or else the innermost that is legal. It must lie within the tiles.
  void choose_jammed_loop() {
    rtl::SurveyedNest& survey = verdict_.survey;
    bool is_legal = false;
    for (int level = depth_ - 2; level >= verdict_.first_tiled && !survey.jam_pays; --level) {
      const std::string why = why_not_jammed(level);
      if (level == depth_ - 2) survey.no_jam = why;
      if (!why.empty()) continue;
      survey.jam_pays = from_[level].neighbours_share_data();
      if (!std::exchange(is_legal, true) || survey.jam_pays) verdict_.jammed = level;
      survey.no_jam.clear();
    }
  }

  std::string why_not_jammed(int level) const {
    const CountedLoop& outer = loops_[level];
    const std::span<const CountedLoop> inner = loops_.subspan(level + 1);
    const auto differs = [&](const Entity* e) {
      return e == outer.index ||
             (outer.effects.assigns(e) && std::ranges::count(inner, e, &CountedLoop::index) == 0);
    };
    for (const CountedLoop& loop : inner) {
      if (!mentions(loop.range.first, differs) && !mentions(loop.range.limit, differs)) continue;
      return fmt::format("the bounds of '{}' change with '{}'", loop.index->spelling(),
                         outer.index->spelling());
    }
    const std::string why = why_iterations_are_tied(outer);
    return why.empty() ? from_[level].why_not_jammed() : why;
  }

  // This is what keeps a reduction into a variable in its order.
  std::string why_iterations_are_tied(const CountedLoop& loop) const {
    for (const Entity* variable : loop.effects.assigned) {
      if (is_private_to_iteration(*variable, *loop.statement, function_)) continue;
      return fmt::format("'{}' may carry a value out of an iteration of '{}'", variable->spelling(),
                         loop.index->spelling());
    }
    return "";
  }

  const Nest& nest_;
  std::span<const CountedLoop> loops_;
  int depth_;
  const Entity& function_;
  std::vector<Dependences> from_;  // By the level of their outermost loop.
  Verdict verdict_;
};

}  // namespace

Verdict judge(const Nest& nest, const FunctionLoops& context, const Entity& function,
              const Options& options) {
  return Judge(nest, context, function, options).verdict();
}

}  // namespace rtlcc::frontend
