// Recognizes counted loops, and joins them into nests from the inside out.
#include "frontend/nests/loops.h"

#include <algorithm>

#include "rtl/reshaping.h"

namespace rtlcc::frontend {
namespace {

constexpr std::int64_t kLongestStep = 1 << 16;

// The statements that run one after another, through blocks that need nothing done at their end.
void flatten(Statement* s, std::vector<Statement*>& list) {
  if (s->action == Action::Block && s->guard == s->outer_guard) {
    for (Statement* item = s->body; item != nullptr; item = item->next) flatten(item, list);
  } else if (s->action != Action::Evaluate || s->expression != nullptr) {
    list.push_back(s);
  }
}

bool is_loop(const Statement& s) {
  if (s.action != Action::DoLoop) return s.action == Action::Loop;
  return !s.expression->is_integer() || s.expression->integer != 0;  // Not a macro's wrapping.
}

Expression* unconverted(Expression* e) { return e->form == Form::Convert ? e->a : e; }

bool may_be_negative(const Expression& e) {
  if (e.form == Form::Convert && e.a->type->is_integer() && preserves_value(e.a->type, e.type))
    return may_be_negative(*e.a);
  return e.type->is_signed && (!e.is_integer() || e.integer < 0);
}

struct Increment {
  Entity* index = nullptr;
  std::int64_t step = 0;
};

// i++, i -= 2, i = i + 3 and so on.
std::optional<Increment> increment_in(Expression* e) {
  if (e == nullptr || (e->form != Form::Update && e->form != Form::Assign)) return std::nullopt;
  Entity* index = e->a->form == Form::Entity ? e->a->entity : nullptr;
  const Expression* sum = e->form == Form::Update ? e : unconverted(e->b);
  if (index == nullptr || (sum != e && sum->form != Form::Binary)) return std::nullopt;
  const Expression* old = unconverted(sum->a);
  if (old->form != Form::Entity || old->entity != index || !sum->b->is_integer() ||
      (sum->op != Operator::Add && sum->op != Operator::Sub)) {
    return std::nullopt;
  }
  // A sum in another type than the index's own might wrap where the index's would not.
  const Type* computation = sum->b->type;
  const bool is_narrow = index->type->kind < Kind::Int;
  if (computation->precision < index->type->precision ||
      (!is_narrow && index->type->is_signed && computation->kind != index->type->kind))
    return std::nullopt;
  const std::int64_t size = sum->b->integer;
  if (size == 0 || size > kLongestStep || size < -kLongestStep) return std::nullopt;
  return Increment{index, sum->op == Operator::Add ? size : -size};
}

// The value that `s` gives to `index`, if that is all that it does.
Expression* first_value(const Statement* s, const Entity* index) {
  Expression* value = nullptr;
  if (s == nullptr) return nullptr;
  if (s->action == Action::Declare && s->entity == index && index->initializers.size() == 1) {
    value = index->initializers.front().value;
  } else if (s->action == Action::Evaluate && s->expression->form == Form::Assign &&
             plain_variable(*s->expression->a) == index) {
    value = s->expression->b;
  }
  return value != nullptr && !value->has_effects ? value : nullptr;
}

Operator mirrored(Operator test) {
  switch (test) {
    case Operator::Lt: return Operator::Gt;
    case Operator::Le: return Operator::Ge;
    case Operator::Gt: return Operator::Lt;
    case Operator::Ge: return Operator::Le;
    default: return test;
  }
}

struct Recognized {
  CountedLoop loop;
  bool has_start = false;  // The statement before it is its `index = first`.
  std::string fault;       // Why it is not counted.
};

class Recognizer {
 public:
  Recognizer(TranslationUnit& unit, bool wraps) : unit_(unit), wraps_(wraps) {}

  Recognized recognize(Statement& s, const Statement* previous) const {
    Recognized result{{.statement = &s}};
    flatten(s.body, result.loop.before);
    result.fault = fault_of(result, previous);
    return result;
  }

 private:
  std::string fault_of(Recognized& result, const Statement* previous) const {
    CountedLoop& loop = result.loop;
    const Statement& s = *loop.statement;
    if (s.action != Action::Loop) return "tests at its end";
    const bool steps_in_body =
        s.step == nullptr && !loop.before.empty() && loop.before.back()->action == Action::Evaluate;
    const auto increment = increment_in(steps_in_body ? loop.before.back()->expression : s.step);
    if (!increment) return "does not step one index by a constant";
    if (steps_in_body) loop.before.pop_back();
    Entity* index = loop.index = increment->index;
    loop.step = increment->step;
    const Type* type = index->type;
    if (!type->is_integer() || type->kind == Kind::Bool || type->has_odd_precision())
      return "has no integer index";
    if (!is_plain_variable(*index)) {
      return fmt::format("has an index, '{}', that is static or volatile, or has its address taken",
                         index->spelling());
    }
    loop.effects = effects_of(loop.before);
    if (!loop.effects.uncopyable.empty()) return std::string(loop.effects.uncopyable);
    if (steps_in_body && loop.effects.continues) return "may skip its step";
    if (loop.effects.assigns(index))
      return fmt::format("changes its index '{}' in its body", index->spelling());

    loop.range.first = first_value(previous, index);
    result.has_start = loop.range.first != nullptr;
    if (!result.has_start) {
      loop.range.first = unit_.arena.make(Expression{
          .form = Form::Entity, .is_lvalue = true, .at = s.at, .type = type, .entity = index});
    }
    if (!take_test(s.expression, loop)) return "does not run its index up or down to a limit";
    const auto changes = [&](const Entity* e) { return e == index || loop.effects.assigns(e); };
    if (loop.range.limit->has_effects || mentions(loop.range.limit, changes))
      return "has a limit that may change";
    return may_wrap(loop) ? "has an index that may wrap round" : "";
  }

  bool cannot_overflow(const Type* type) const {
    return type->is_signed && type->kind >= Kind::Int && !wraps_;
  }

  bool take_test(const Expression* test, CountedLoop& loop) const {
    if (test == nullptr || test->form != Form::Compare || !test->a->type->is_integer())
      return false;
    const bool on_left = plain_variable(*unconverted(test->a)) == loop.index;
    if (!on_left && plain_variable(*unconverted(test->b)) != loop.index) return false;
    Range& range = loop.range;
    range.limit = on_left ? test->b : test->a;
    range.test = on_left ? test->op : mirrored(test->op);
    const bool rises = loop.step > 0;
    if (range.test == Operator::Ne && std::abs(loop.step) == 1) {
      // It must not start beyond its limit, and reach it by wrapping.
      const Expression* low = rises ? range.first : range.limit;
      const bool from_zero = !loop.index->type->is_signed && low->is_integer() && low->integer == 0;
      if (cannot_overflow(loop.index->type) || (from_zero && !may_be_negative(*range.limit)))
        range.test = rises ? Operator::Lt : Operator::Gt;
    }
    const Operator upwards = rises ? range.test : mirrored(range.test);
    return upwards == Operator::Lt || upwards == Operator::Le;
  }

  bool may_wrap(const CountedLoop& loop) const {
    const Type* type = loop.index->type;
    const auto& [first, test, limit] = loop.range;
    if (!preserves_value(type, limit->type)) {  // As with `int i` and a limit of type size_t.
      return !cannot_overflow(type) || limit->type->precision < type->precision || loop.step < 0 ||
             !first->is_integer() || first->integer < 0;
    }
    // With a power of two for its step, a loop that wraps never fails its test. C lets us assume
    // that one without calls or volatile accesses does; any other is only unrolled, and runs on.
    if (cannot_overflow(type) || std::has_single_bit<std::uint64_t>(std::abs(loop.step)))
      return false;
    if (!limit->is_integer() || limit->integer != static_cast<std::int32_t>(limit->integer))
      return true;
    const std::int64_t beyond = limit->integer + loop.step;
    return type->wrap(beyond) != beyond || (!type->is_signed && beyond < 0) ||
           (!limit->type->is_signed && limit->integer < 0);
  }

  TranslationUnit& unit_;
  bool wraps_;
};

struct Interval {
  std::int64_t least = 0;
  std::int64_t most = 0;
};

class LoopFinder final : public Walker {
 public:
  LoopFinder(const Entity& function, TranslationUnit& unit)
      : unit_(unit), recognizer_(unit, signed_overflow_wraps(function, unit.options)) {}

  FunctionLoops found;

 private:
  void visit(Statement& s) override {
    std::vector<Statement*> list;
    flatten(&s, list);
    visit_in_order(list);
  }

  void visit(Expression& e) override {
    if (e.form == Form::Dereference && overruns(*e.a)) found.overruns.insert(e.a);
    parts(e);
  }

  // What the last loop directly in a list was like.
  struct Inner {
    std::size_t position = 0;
    bool has_start = false;
  };

  std::optional<Inner> visit_in_order(std::span<Statement* const> list) {
    std::optional<Inner> inner;
    for (std::size_t at = 0; at < list.size(); ++at) {
      Statement& s = *list[at];
      if (is_loop(s)) {
        inner = {at, visit_loop(s, at > 0 ? list[at - 1] : nullptr)};
      } else if (s.action == Action::Block) {
        std::vector<Statement*> items;
        for (Statement* item = s.body; item != nullptr; item = item->next) flatten(item, items);
        visit_in_order(items);
      } else {
        parts(s);
      }
    }
    return inner;
  }

  bool visit_loop(Statement& s, const Statement* previous) {
    Recognized outer = recognizer_.recognize(s, previous);
    const std::size_t earlier = found.nests.size();
    walk(s.expression);
    if (s.action == Action::Loop) walk(s.step);
    if (outer.fault.empty()) enter(outer.loop);
    const std::optional<Inner> inner = visit_in_order(outer.loop.before);
    if (outer.fault.empty()) values_.erase(outer.loop.index);

    if (found.nests.size() == earlier) {
      Nest& nest = found.nests.emplace_back(Nest{&s});
      if (outer.fault.empty()) {
        nest.loops.push_back(std::move(outer.loop));
      } else {
        nest.end = describe(s, outer.fault);
      }
    } else if (found.nests.size() == earlier + 1 && inner) {
      wrap(found.nests.back(), outer, *inner);
    } else {
      for (Nest& nest : std::span(found.nests).subspan(earlier)) {
        if (nest.end.empty())
          nest.end = describe(s, "holds several loops, or one under a condition");
      }
    }
    return outer.has_start;
  }

  void wrap(Nest& nest, Recognized& outer, Inner inner) const {
    if (!nest.end.empty()) return;
    CountedLoop& loop = outer.loop;
    loop.after.assign(loop.before.begin() + inner.position + 1, loop.before.end());
    loop.before.resize(inner.position - inner.has_start);
    if (outer.fault.empty() &&
        (effects_of(loop.before).continues || effects_of(loop.after).continues))
      outer.fault = "may skip part of its body";
    if (outer.fault.empty() && nest.loops.size() == rtl::kMaxNestDepth)
      outer.fault = "is too far out";
    if (outer.fault.empty()) {
      nest.loops.insert(nest.loops.begin(), std::move(loop));
    } else {
      nest.end = describe(*loop.statement, outer.fault);
    }
  }

  std::string describe(const Statement& loop, std::string_view fault) const {
    return fmt::format("the loop at line {} {}", unit_.diagnostics.origin(loop.at).line, fault);
  }

  void enter(const CountedLoop& loop) {
    const auto first = values_of(*loop.range.first);
    const auto limit = values_of(*loop.range.limit);
    if (!first || !limit) return;
    const int strict = loop.range.is_strict();
    Interval values = loop.step > 0 ? Interval{first->least, limit->most - strict}
                                    : Interval{limit->least + strict, first->most};
    if (values.least > values.most) return;
    if (first->least == first->most) {
      const std::int64_t unreached = (values.most - values.least) % loop.step;
      loop.step > 0 ? values.most -= unreached : values.least += unreached;
    }
    values_[loop.index] = values;
  }

  // Only while everything fits in 32 bits, so that nothing here overflows.
  std::optional<Interval> values_of(const Expression& e) const {
    const auto small = [](std::initializer_list<std::int64_t> ends) -> std::optional<Interval> {
      const auto [least, most] = std::minmax(ends);
      if (least < INT32_MIN || most > INT32_MAX) return std::nullopt;
      return Interval{least, most};
    };
    if (e.is_integer()) return small({e.integer});
    if (e.form == Form::Convert) return values_of(*e.a);
    if (e.form == Form::Entity && e.entity->constant) return values_of(*e.entity->constant);
    if (e.form == Form::Entity && values_.contains(e.entity)) return values_.at(e.entity);
    if (e.form != Form::Binary || e.op > Operator::Mul) return std::nullopt;
    const auto b = values_of(*e.b);
    const auto a = b ? values_of(*e.a) : std::nullopt;
    if (!a) return std::nullopt;
    if (e.op == Operator::Add) return small({a->least + b->least, a->most + b->most});
    if (e.op == Operator::Sub) return small({a->least - b->most, a->most - b->least});
    return small({a->least * b->least, a->least * b->most, a->most * b->least, a->most * b->most});
  }

  bool overruns(const Expression& pointer) const {
    Interval offset;
    const Expression* start = &pointer;
    for (; start->form == Form::Binary; start = start->a) {
      const auto more = values_of(*start->b);
      if (!more) return false;
      const bool adds = start->op == Operator::Add;
      offset.least += adds ? more->least : -more->most;
      offset.most += adds ? more->most : -more->least;
    }
    if (!is_decay(*start) || start->a->type->length == Type::kUnknownLength) return false;
    return offset.least < 0 || offset.most >= start->a->type->length;
  }

  TranslationUnit& unit_;
  Recognizer recognizer_;
  std::unordered_map<const Entity*, Interval> values_;  // Of the indices in scope.
};

}  // namespace

FunctionLoops find_loops(const Entity& function, TranslationUnit& unit) {
  LoopFinder finder(function, unit);
  finder.walk(function.body->statement);
  return std::move(finder.found);
}

bool is_decay(const Expression& e) {
  return e.form == Form::AddressOf && e.a->type->is_array() &&
         e.type->base->unqualified == e.a->type->base->unqualified;
}

}  // namespace rtlcc::frontend
