// Distances are computed in unsigned arithmetic, and an index takes only values that lie between
// its first and its last, so nothing overflows however near the bounds are to their type's ends.
// Bounds are evaluated only for iterations in which the original evaluates them.
#include "frontend/nests/rewrite.h"

#include <algorithm>

#include "frontend/check/term.h"
#include "frontend/nests/copier.h"

namespace rtlcc::frontend {
namespace {

using Code = std::vector<Statement*>;

// Arithmetic on the values of one loop's index.
class Axis {
 public:
  Axis(Checker& checker, const CountedLoop& loop)
      : checker_(checker), at_(loop.statement->at), step_(loop.step), index_(loop.index) {}

  const Type* type() const { return index_->type->unqualified; }
  Term index() const { return {checker_, checker_.entity(index_, at_)}; }
  Operator ahead() const { return step_ > 0 ? Operator::Lt : Operator::Gt; }
  Term precedes(Term a, Term b) const { return a.apply(ahead(), b); }
  Term earlier(Term a, Term b) const { return precedes(a, b).choose(a, b).as(type()); }
  Term later(Term a, Term b) const { return precedes(a, b).choose(b, a).as(type()); }

  // The value that no other precedes, or with `last`, that precedes no other.
  Term extreme(bool last) const {
    const std::uint64_t least = type()->is_signed ? std::uint64_t{1} << (type()->precision - 1) : 0;
    return number(type(), last == (step_ > 0) ? least - 1 : least);
  }

  // For a value that the index is known to reach.
  Term stepped(Term from, int steps) const {
    return from.apply(forwards(), from.number(steps * std::abs(step_))).as(type());
  }

  Term trips(Term first, Operator test, Term limit) const {
    Term count = distance(first.as(limit.type()), limit);
    const Term one = count.number(1);
    const bool is_strict = test == ahead();
    if (!is_strict || std::abs(step_) != 1) {
      if (is_strict) count = count - one;
      count = count.apply(Operator::Div, count.number(std::abs(step_))) + one;
    }
    return first.apply(test, limit).choose(count, count.number(0));
  }

  Term advanced(Term from, Term trips) const {
    return from.as(trips.type()).apply(forwards(), trips * from.number(std::abs(step_))).as(type());
  }

  // The index's value once the loop has ended.
  Term end(Term first, Operator test, Term limit) const {
    return advanced(first, trips(first, test, limit));
  }

  // `steps` on from `from`, but no further than `end`, which `from` precedes.
  Term at_most(Term from, int steps, Term end) const {
    const Term room = distance(from, end);
    const std::uint64_t length = steps * std::abs(step_);
    if (length > INT32_MAX) return end;
    const Term next = from.as(room.type()).apply(forwards(), number(room.type(), length));
    return (room > number(room.type(), length)).choose(next.as(type()), end).as(type());
  }

 private:
  Operator forwards() const { return step_ > 0 ? Operator::Add : Operator::Sub; }
  Term number(const Type* type, std::uint64_t value) const {
    return {checker_, checker_.integer(type, static_cast<std::int64_t>(value), at_)};
  }
  Term distance(Term from, Term to) const {
    const Types& types = checker_.unit().types;
    const Type* count = types.integer(types.promoted(to.type())->size(), false);
    return step_ > 0 ? to.as(count) - from.as(count) : from.as(count) - to.as(count);
  }

  Checker& checker_;
  Location at_;
  std::int64_t step_;
  Entity* index_;
};

class Rewriter {
 public:
  Rewriter(const Nest& nest, const Rewrite& rewrite, TranslationUnit& unit)
      : loops_(nest.loops),
        rewrite_(rewrite),
        unit_(unit),
        checker_(unit),
        top_(rewrite.tiles.empty() ? rewrite.unrolled : rewrite.first_tiled),
        at_(loops_[top_].statement->at),
        tiles_(loops_.size()) {}

  // The statement that starts the outermost index stays where it is, and is not repeated.
  void run() {
    CountedLoop& outermost = loops_[top_];
    if (!outermost.range.first->is_integer())
      outermost.range.first = axis(top_).index().expression();
    Code code;
    add_tile_loops(top_, code);
    Statement* next = outermost.statement->next;
    *outermost.statement = *block(code);
    outermost.statement->next = next;
  }

 private:
  struct Tile {
    Term start, end;
    bool cuts_bounds;  // The loop's own bounds vary within the tile, and apply too.
  };

  struct Span {  // A Range whose bounds are literals or variables.
    Term first;
    Operator test;
    Term limit;
  };

  void add_tile_loops(int level, Code& code) {
    if (level - top_ == std::ssize(rewrite_.tiles))
      return add_loop(top_, {Copier(unit_.arena)}, code);
    const Axis along = axis(level);
    const int size = rewrite_.tiles[level - top_];
    const bool varies = bounds_vary(level);
    const auto [low, high] = varies ? add_hull(level, code) : add_ends(level, code);
    const Expression* trips = along.trips(low, along.ahead(), high).expression();
    if (trips->is_integer() && static_cast<std::uint64_t>(trips->integer) <= std::uint64_t(size)) {
      if (trips->integer != 0) add_tile_loops(level + 1, code);  // One tile holds it all.
      return;
    }
    const Term start = variable(along.type());
    const Term end = variable(along.type());
    tiles_[level].emplace(Tile{start, end, varies});
    Code body = {set(end, along.at_most(start, size, high))};
    add_tile_loops(level + 1, body);
    code.push_back(set(start, low));
    code.push_back(loop(along.precedes(start, high), body, set(start, end)));
  }

  bool bounds_vary(int level) const {
    const auto is_outer_index = [&](const Entity* e) {
      return std::any_of(&loops_[top_], &loops_[level],
                         [&](auto& loop) { return loop.index == e; });
    };
    const Range& range = loops_[level].range;
    return mentions(range.first, is_outer_index) || mentions(range.limit, is_outer_index);
  }

  std::pair<Term, Term> add_ends(int level, Code& code) {
    Copier as_it_is(unit_.arena);
    const auto [first, test, limit] = own_span(level, as_it_is, code);
    return {first, held(axis(level).end(first, test, limit), code)};
  }

  // The least range that covers the loop at `level` throughout the tiles of the loops around it,
  // found by running those loops with nothing else in them.
  std::pair<Term, Term> add_hull(int level, Code& code) {
    const Axis along = axis(level);
    const Term low = variable(along.type());
    const Term high = variable(along.type());
    Code inner;
    const auto [first, end] = add_ends(level, inner);
    Statement* widen =
        block({set(low, along.earlier(low, first)), set(high, along.later(high, end))});
    inner.push_back(statement({.action = Action::If,
                               .expression = along.precedes(first, end).expression(),
                               .body = widen}));
    for (int outer = level - 1; outer >= top_; --outer) {
      Code around;
      Copier as_it_is(unit_.arena);
      const Span span = tiled_span(outer, as_it_is, around);
      around.push_back(set(axis(outer).index(), span.first));
      around.push_back(stepping_loop(outer, span.test, span.limit, 1, inner));
      inner = std::move(around);
    }
    code.insert(code.end(), {set(low, along.extreme(true)), set(high, along.extreme(false))});
    code.insert(code.end(), inner.begin(), inner.end());
    return {low, high};
  }

  Span own_span(int level, Copier& copier, Code& code) {
    const Range& range = loops_[level].range;
    const Term first = held(Term(checker_, copier.copy(range.first)).as(axis(level).type()), code);
    return {first, range.test, held({checker_, copier.copy(range.limit)}, code)};
  }

  // The part of a loop's range that lies in the current tile.
  Span tiled_span(int level, Copier& copier, Code& code) {
    const std::optional<Tile>& tile = tiles_[level];
    const Axis along = axis(level);
    if (!tile) return own_span(level, copier, code);
    if (!tile->cuts_bounds) return {tile->start, along.ahead(), tile->end};
    const auto [first, test, limit] = own_span(level, copier, code);
    const Term end = held(along.end(first, test, limit), code);
    const Term skipped_to = held(along.earlier(tile->start, end), code);
    return {held(along.end(first, along.ahead(), skipped_to), code), along.ahead(),
            held(along.earlier(tile->end, end), code)};
  }

  // The loop at `level`, with one copy of its body for each copier.
  void add_loop(int level, std::vector<Copier> copiers, Code& code) {
    const Axis along = axis(level);
    const auto [first, test, limit] = tiled_span(level, copiers.front(), code);
    code.push_back(set(along.index(), first));
    if (level == rewrite_.unrolled && rewrite_.factor > 1) {
      const Term trips = held(along.trips(first, test, limit), code);
      const Term factor = trips.number(rewrite_.factor);
      const Term rest = held(trips.apply(Operator::Rem, factor), code);
      const Term unrolled = trips - rest;
      if (!is(unrolled, 0)) {
        const Term stop = held(along.advanced(first, unrolled), code);
        Code body = body_of(level, unrolled_copiers(level, copiers.front()));
        if (is(unrolled, rewrite_.factor)) {
          code.insert(code.end(), {block(body), set(along.index(), stop)});
        } else {
          code.push_back(stepping_loop(level, along.ahead(), stop, rewrite_.factor, body));
        }
      }
      // An index that wraps round never fails the test, and a call in the body may count on that.
      if (is(rest, 0) && is(along.advanced(first, trips).apply(test, limit), 0)) return;
    }
    code.push_back(stepping_loop(level, test, limit, 1, body_of(level, std::move(copiers))));
  }

  // Jammed copies run side by side, so each needs variables of its own.
  std::vector<Copier> unrolled_copiers(int level, const Copier& original) {
    const Axis along = axis(level);
    const bool jams = level + 1 < std::ssize(loops_);
    std::vector<Copier> copiers(rewrite_.factor, original);
    for (int copy = 1; copy < rewrite_.factor; ++copy) {
      copiers[copy].replace(loops_[level].index, along.stepped(along.index(), copy).expression());
      for (const Entity* own : loops_[level].effects.assigned) {
        if (jams && std::ranges::count(loops_, own, &CountedLoop::index) == 0)
          copiers[copy].replace(own, variable(own->type).expression());
      }
    }
    return copiers;
  }

  Code body_of(int level, std::vector<Copier> copiers) {
    const CountedLoop& counted = loops_[level];
    const bool is_innermost = level + 1 == std::ssize(loops_);
    Code code;
    const auto add_copies = [&](const Code& part) {
      for (Copier& copier : copiers) {
        Code copy;
        for (const Statement* s : part) copy.push_back(copier.copy(s));
        code.push_back(block(copy));
        if (!is_innermost || !counted.effects.continues) continue;
        code.back() = statement({.action = Action::DoLoop,  // For `continue` to go to its end.
                                 .expression = checker_.integer(unit_.types[Kind::Int], 0, at_),
                                 .body = code.back()});
      }
    };
    add_copies(counted.before);
    if (is_innermost) return code;
    add_loop(level + 1, copiers, code);
    add_copies(counted.after);
    return code;
  }

  Statement* stepping_loop(int level, Operator test, Term limit, int steps, const Code& body) {
    const Axis along = axis(level);
    const Term index = along.index();
    Statement* result =
        loop(index.apply(test, limit), body, set(index, along.stepped(index, steps)));
    result->at = loops_[level].statement->at;
    return result;
  }

  static bool is(Term term, std::int64_t value) {
    return term.expression()->is_integer() && term.expression()->integer == value;
  }

  Axis axis(int level) { return {checker_, loops_[level]}; }

  Term variable(const Type* type) {
    return {checker_, checker_.entity(checker_.temporary(type, at_), at_)};
  }

  Term held(Term value, Code& code) {
    Expression* setup = nullptr;
    const Term result = value.held(setup);
    if (setup != nullptr) code.push_back(evaluation(setup));
    return result;
  }

  Statement* statement(Statement s) {
    s.at = at_;
    return unit_.arena.make(s);
  }

  Statement* evaluation(Expression* e) {
    return statement({.action = Action::Evaluate, .expression = e});
  }

  Statement* set(Term variable, Term value) {
    return evaluation(checker_.assign(variable.expression(), value.expression(), at_));
  }

  Statement* block(const Code& code) {
    Statement* first = nullptr;
    std::for_each(code.rbegin(), code.rend(),
                  [&](Statement* s) { s->next = std::exchange(first, s); });
    return statement({.action = Action::Block, .body = first, .outer_guard = nullptr});
  }

  Statement* loop(Term test, const Code& body, const Statement* step) {
    return statement({.action = Action::Loop,
                      .expression = test.expression(),
                      .body = block(body),
                      .step = step->expression});
  }

  std::vector<CountedLoop> loops_;
  const Rewrite& rewrite_;
  TranslationUnit& unit_;
  Checker checker_;
  int top_;  // The outermost level that changes.
  Location at_;
  std::vector<std::optional<Tile>> tiles_;  // By level.
};

}  // namespace

void rewrite_nest(const Nest& nest, const Rewrite& rewrite, TranslationUnit& unit) {
  if (!rewrite.tiles.empty() || rewrite.factor > 1) Rewriter(nest, rewrite, unit).run();
}

}  // namespace rtlcc::frontend
