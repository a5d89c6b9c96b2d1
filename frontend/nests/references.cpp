// Follows each lvalue down to its object or pointer, and turns its subscripts into polynomials.
#include "frontend/nests/references.h"

#include <algorithm>
#include <stdexcept>

#include "frontend/check/idioms.h"

namespace rtlcc::frontend {
namespace {

using Role = Reference::Role;

void forget_path(Reference& reference) {
  reference.path.clear();
  reference.path_is_whole = false;
}

std::string_view name_under(const Expression* e) {
  while (e->form != Form::Entity && e->a != nullptr) e = e->a;
  return e->form == Form::Entity ? e->entity->spelling() : "";
}

std::optional<Subscript> combined(Operator op, const std::optional<Subscript>& a,
                                  const std::optional<Subscript>& b, bool may_wrap) {
  if (!a || !b) return std::nullopt;
  try {
    return Subscript{op == Operator::Add   ? a->value + b->value
                     : op == Operator::Sub ? a->value - b->value
                                           : a->value * b->value,
                     may_wrap || a->may_wrap || b->may_wrap};
  } catch (const std::overflow_error&) {
    return std::nullopt;
  }
}

std::optional<Subscript> number(std::int64_t value) {
  if (value != static_cast<std::int32_t>(value)) return std::nullopt;
  return Subscript{constant_polynomial(value)};
}

class ReferenceFinder final : public Walker {
 public:
  ReferenceFinder(std::span<const CountedLoop> loops, const FunctionLoops& context, bool wraps)
      : loops_(loops), context_(context), wraps_(wraps) {}

  References find() && {
    scan_loop();
    return std::move(found_);
  }

 private:
  void scan_loop() {
    const CountedLoop& loop = loops_[depth_];
    role_ = Role::Bound;
    if (depth_ > 0) walk(loop.range.first);  // The outermost has been set before the loops begin.
    walk(loop.range.limit);
    role_ = Role::Data;
    found_.bounds.push_back({exactly(loop.range.first), exactly(loop.range.limit)});
    ++depth_;
    ++position_;
    for (Statement* s : loop.before) walk(s);
    if (depth_ < std::ssize(loops_)) scan_loop();
    for (Statement* s : loop.after) walk(s);
    --depth_;
    ++position_;
  }

  void visit(Statement& s) override {
    may_have_continued_ |= s.action == Action::Continue;
    if (s.action == Action::Declare) return declare(s);
    if (s.action != Action::If) return parts(s);
    walk(s.expression);
    ++conditions_;
    walk(s.body);
    walk(s.otherwise);
    --conditions_;
  }

  // A plain variable that keeps its first value stands for it, as in `int row = i * n`.
  void declare(Statement& s) {
    Entity* variable = s.entity;
    if (!is_plain_variable(*variable)) {
      parts(s);
      return add(named(variable), true);
    }
    if (level_of(variable) >= 0) note_stray(*variable);
    Expression* value = variable->initializers.empty() ? nullptr : variable->initializers[0].value;
    if (value == nullptr || !keeps_first_value(variable)) return parts(s);
    if (variable->type->is_pointer()) {
      pointers_.emplace(variable, pointee(*value));
    } else if (!variable->type->is_integer()) {
      walk(value);
    } else if (const auto known = scan_subscript(value)) {
      integers_.emplace(variable, *known);
    }
  }

  bool keeps_first_value(const Entity* variable) const {
    return std::ranges::count(loops_[0].effects.changed, variable) == 0;
  }

  void visit(Expression& e) override {
    switch (e.form) {
      case Form::Entity:
      case Form::Dereference:
      case Form::Member: return access(e, false);
      case Form::AddressOf: place(*e.a); return;
      case Form::Assign:
      case Form::Update: walk(e.b); return access(*e.a, true);
      case Form::And:
      case Form::Or:
      case Form::Conditional:
        walk(e.a);
        ++conditions_;
        walk(e.b);
        if (e.form == Form::Conditional) walk(e.c);
        --conditions_;
        return;
      case Form::Call: note_call(e); return parts(e);
      case Form::Machine:
        if (e.machine != MachineBuiltin::Prefetch) found_.opaque = "the nest holds a trap or fence";
        return parts(e);
      default: return parts(e);
    }
  }

  void note_call(const Expression& call) {
    const Entity* callee = call.callee();
    if (callee == nullptr) {
      found_.opaque = "the nest calls through a pointer";
    } else if (!callee->attributes.has(Attributes::kConstFunction) ||
               callee->attributes.has(Attributes::kNoReturn)) {
      found_.opaque = fmt::format("the nest calls '{}'", callee->spelling());
    }
  }

  void note_stray(const Entity& index) {
    found_.fixed_order = fmt::format("the index '{}' is used outside its loop", index.spelling());
  }

  void access(Expression& e, bool writes) {
    if (const Entity* variable = plain_variable(e)) {
      if (level_of(variable) >= depth_) note_stray(*variable);
      return;
    }
    const Type* type = e.type;
    if (type->has(kVolatile) || (type->is_record() && type->tag->has_volatile_member))
      found_.fixed_order = fmt::format("'{}' is volatile", name_under(&e));
    if (const std::optional<Reference> reference = place(e)) add(*reference, writes);
  }

  void add(Reference reference, bool writes) {
    reference.writes = writes;
    reference.is_conditional = conditions_ > 0 || may_have_continued_;
    reference.role = role_;
    reference.level = depth_ - 1;
    reference.position = position_;
    found_.all.push_back(std::move(reference));
  }

  static Reference named(const Entity* object) {
    return {.base = object,
            .through_pointer = false,
            .name = object->spelling(),
            .path_is_whole = true};
  }

  // This and `pointee` visit whatever the address is computed from. Nothing is in memory for a
  // value such as a call's.
  std::optional<Reference> place(Expression& e) {
    if (e.form == Form::Entity) return named(e.entity);
    if (e.form == Form::Dereference) return pointee(*e.a);
    if (e.form != Form::Member) {
      walk(&e);
      return std::nullopt;
    }
    std::optional<Reference> record = place(*e.a);
    if (!record) return record;
    record->path_is_whole &= e.a->type->kind == Kind::Struct && !e.is_bit_field();
    if (record->path_is_whole) record->path.push_back({.member = e.member});
    return record;
  }

  Reference pointee(Expression& pointer) {
    const Selector first{.element = pointer.type->base, .subscript = Subscript{}};
    Reference result{.name = name_under(&pointer)};
    const Entity* variable = plain_variable(pointer);
    if (pointer.form == Form::AddressOf) {
      result = place(*pointer.a).value_or(result);
      if (!is_decay(pointer)) forget_path(result);
      if (result.path_is_whole) result.path.push_back(first);
    } else if (pointer.form == Form::Binary) {
      result = pointee(*pointer.a);
      const std::optional<Subscript> offset = scan_subscript(pointer.b);
      if (context_.overruns.contains(&pointer)) forget_path(result);
      if (result.path_is_whole) {
        std::optional<Subscript>& last = result.path.back().subscript;
        last = combined(pointer.op, last, offset, false);
      }
    } else if (pointer.form == Form::Convert && pointer.a->type->is_pointer()) {
      result = pointee(*pointer.a);
      if (pointer.a->type->base->unqualified != first.element->unqualified) forget_path(result);
    } else if (variable != nullptr && !changes(variable)) {
      result = {.base = variable, .name = result.name, .path = {first}, .path_is_whole = true};
    } else if (pointers_.contains(variable)) {
      result = pointers_.at(variable);
    } else {
      walk(&pointer);
    }
    return result;
  }

  std::optional<Subscript> scan_subscript(Expression* e) {
    std::optional<Subscript> subscript = polynomial(*e);
    const Role outer = std::exchange(role_, subscript ? std::max(role_, Role::Subscript) : role_);
    walk(e);
    role_ = outer;
    return subscript;
  }

  std::optional<Polynomial> exactly(Expression* e) {
    std::optional<Subscript> found = polynomial(*e);
    if (found && found->may_wrap) found = symbol(*e);
    return found ? std::optional(found->value) : std::nullopt;
  }

  std::optional<Subscript> polynomial(Expression& e) {
    std::optional<Subscript> found = e.type->is_integer() ? taken_apart(e) : std::nullopt;
    return found ? found : symbol(e);
  }

  std::optional<Subscript> taken_apart(Expression& e) {
    const bool may_wrap = !e.type->is_signed || wraps_;
    if (e.type->has_odd_precision()) return std::nullopt;
    switch (e.form) {
      case Form::Integer:
        return e.type->is_signed || e.integer >= 0 ? number(e.integer) : std::nullopt;
      case Form::Entity: {
        if (e.entity->constant != nullptr) return taken_apart(*e.entity->constant);
        if (integers_.contains(e.entity)) return integers_.at(e.entity);
        const int level = level_of(e.entity);
        if (level < 0 || level >= depth_) return std::nullopt;
        return Subscript{variable_polynomial(level)};
      }
      case Form::Convert: return e.a->type->is_integer() ? converted(e) : std::nullopt;
      case Form::Unary:
        if (e.op != Operator::Neg) return std::nullopt;
        return combined(Operator::Sub, number(0), polynomial(*e.a), may_wrap);
      case Form::Binary:
        if (e.op <= Operator::Mul)
          return combined(e.op, polynomial(*e.a), polynomial(*e.b), may_wrap);
        if (e.op != Operator::Shl || !e.b->is_integer() || e.b->integer < 0 || e.b->integer > 30)
          return std::nullopt;
        return combined(Operator::Mul, polynomial(*e.a), number(1 << e.b->integer), true);
      default: return std::nullopt;
    }
  }

  // An `int n` that bounds an unsigned index must be the same symbol there as in a subscript.
  std::optional<Subscript> converted(Expression& e) {
    if (preserves_value(e.a->type, e.type)) return polynomial(*e.a);
    if (e.type->kind < Kind::Int) return std::nullopt;
    const Expression* constant = e.a->form == Form::Entity ? e.a->entity->constant : nullptr;
    if (constant != nullptr && constant->is_integer() && constant->integer >= 0)
      return number(constant->integer);
    if (std::optional<Subscript> whole = symbol(e)) return whole;
    return combined(Operator::Add, polynomial(*e.a), number(0), true);
  }

  // If it reads memory, the dependence test makes sure that this does not change.
  std::optional<Subscript> symbol(Expression& e) {
    if (e.has_effects || mentions(&e, [&](const Entity* variable) { return changes(variable); }))
      return std::nullopt;
    auto known = std::ranges::find_if(symbols_, [&](auto* other) { return same_value(&e, other); });
    if (known == symbols_.end()) known = symbols_.insert(known, &e);
    return Subscript{variable_polynomial(kFirstSymbol + (known - symbols_.begin()))};
  }

  bool changes(const Entity* variable) const {
    return variable == loops_[0].index || loops_[0].effects.assigns(variable);
  }

  int level_of(const Entity* variable) const {
    const auto found = std::ranges::find(loops_, variable, &CountedLoop::index);
    return found == loops_.end() ? -1 : static_cast<int>(found - loops_.begin());
  }

  std::span<const CountedLoop> loops_;
  const FunctionLoops& context_;
  bool wraps_;
  References found_;
  std::vector<const Expression*> symbols_;
  std::unordered_map<const Entity*, Subscript> integers_;
  std::unordered_map<const Entity*, Reference> pointers_;

  int depth_ = 0;  // How many of the loops are around the code being scanned.
  int position_ = 0;
  int conditions_ = 0;
  bool may_have_continued_ = false;
  Role role_ = Role::Data;
};

}  // namespace

References find_references(std::span<const CountedLoop> loops, const FunctionLoops& context,
                           bool signed_overflow_wraps) {
  return ReferenceFinder(loops, context, signed_overflow_wraps).find();
}

}  // namespace rtlcc::frontend
