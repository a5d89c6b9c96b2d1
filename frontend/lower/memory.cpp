// Loads and stores of scalars, and the facts that each Mem carries.
#include "frontend/lower/memory.h"

#include <bit>

#include "frontend/tree/constant.h"

namespace rtlcc::frontend {
namespace {

// The values of rtl::Alias::type. Integers of one size are one type, though C tells some apart.
enum AliasType : std::uint8_t {
  kAny,
  kBool,
  kShort,
  kInt,
  kLongLong,
  kPointer,
  kFloat,
  kDouble,
  kQuad,
  kBitField,
  kByteVariable,  // By its own name. Only a pointer to characters can reach it too.
};

int common_alignment(int align, std::int64_t offset) {
  return 1 << std::countr_zero(static_cast<std::uint64_t>(align | offset));
}

// Programs keep objects of other types in arrays of characters, and run past the ends of arrays
// that are too short to be meant literally.
bool keeps_to_itself(const Type* member) {
  for (; member->is_array(); member = member->base) {
    if (member->length <= 1 || member->base->is_character()) return false;
  }
  return true;
}

}  // namespace

int Place::align() const { return common_alignment(base_align, offset); }

Place Place::plus(std::int64_t bytes) const {
  Place moved = *this;
  moved.offset = rtl::wrap(base->mode, static_cast<std::uint64_t>(offset) + bytes);
  return moved;
}

Place Place::part(const Leaf& leaf) const {
  Place inner = plus(leaf.offset);
  inner.is_volatile |= leaf.type->has(kVolatile);
  inner.untyped |= leaf.type->may_alias;
  if (const Member* member = leaf.member) {
    inner.field = keeps_to_itself(member->type) ? member->alias_field : 0;
    inner.bit_field = member->is_bit_field ? member : nullptr;
  }
  return inner;
}

Place Place::raw() const {
  Place same = *this;
  same.untyped = true;
  return same;
}

Place Memory::of_static(const Entity& entity) {
  Place place{.base = symbols_.address(entity), .variable = &entity};
  if (entity.role != Entity::Role::Object) return place;
  place.base_align = storage_alignment(entity, out_.word_bytes());
  if (is_replaceable(entity, unit_.options))
    place.base_align = std::max(entity.type->align(), entity.attributes.align);
  place.extent = entity.is_weak() ? 0 : storage_size(entity);
  place.object = symbols_.alias_object(entity);
  place.read_only = is_read_only(entity) && !entity.is_aliased;
  return place;
}

Place Memory::anchored(Place place) {
  if (place.base->op != Op::Symbol) return place;
  if (out_.reachable()) symbols_.require(*place.variable);
  place.base = out_.copy(place.base);
  return place;
}

Expr Memory::address(const Place& place) {
  if (place.base->op == Op::Slot) return out_.copy(rtl::plus(place.base, place.offset));
  return out_.binary(Op::Add, anchored(place).base, place.offset);
}

Place Memory::indexed(Place place, Op add_or_sub, Expr bytes, std::int64_t multiple_of) {
  if (bytes->is_const())
    return place.plus(add_or_sub == Op::Add ? bytes->value
                                            : static_cast<std::int64_t>(-bytes->bits()));
  place.base = out_.binary(add_or_sub, address(place.plus(-place.offset)), bytes);
  place.base_align = common_alignment(place.base_align, multiple_of);
  place.extent = 0;
  place.variable = nullptr;
  return place;
}

std::uint16_t Memory::alias_type(const Place& place, const Type* type) const {
  if (place.untyped || !strict_aliasing_) return kAny;
  if (place.bit_field != nullptr) return kBitField;
  if (type->is_pointer()) return kPointer;
  if (type->is_real()) return type->size() == 4 ? kFloat : type->size() == 8 ? kDouble : kQuad;
  if (type->kind == Kind::Bool) return kBool;
  if (type->size() == 1) return place.extent == 1 && place.offset == 0 ? kByteVariable : kAny;
  return type->size() == 2 ? kShort : type->size() == 4 ? kInt : kLongLong;
}

Expr Memory::reference(const Place& place, Mode mode, std::uint16_t alias_type) {
  const int size = rtl::bytes_of(mode);
  const bool in_bounds = place.offset >= 0 && place.offset <= place.extent - size;
  Expr base = anchored(place).base;
  // A slot is only ever named together with an offset that lies within it.
  if (base->op == Op::Slot && !in_bounds) base = out_.copy(base);
  const Expr at = base->is_const() ? out_.copy(address(place)) : rtl::plus(base, place.offset);
  const rtl::Flags flags = (place.is_volatile ? rtl::kVolatile : 0) |
                           (place.read_only && !place.is_volatile ? rtl::kReadOnly : 0) |
                           (place.align() < size ? rtl::kUnaligned : 0) |
                           (in_bounds && base->op != Op::Slot ? rtl::kInBounds : 0);
  const std::uint16_t field = place.untyped || !strict_aliasing_ ? 0 : place.field;
  return rtl::memory(mode, at, {alias_type, field, place.object}, flags);
}

std::optional<Value> Memory::known_value(const Place& place, const Type* type) {
  if (place.variable == nullptr || !place.read_only || place.is_volatile) return std::nullopt;
  const std::optional<Constant> known =
      read_constant(*place.variable, place.offset, type, unit_.options);
  if (!known || known->minus != nullptr) return std::nullopt;
  if (known->base != nullptr) return Value{address(of_static(*known->base).plus(known->integer))};
  return type->is_real() ? arithmetic_.real(type, known->real)
                         : arithmetic_.integer(type, known->integer);
}

Value Memory::load_scalar(const Place& place, const Type* type) {
  if (const std::optional<Value> known = known_value(place, type)) return *known;
  const Mode mode = mode_of(type, out_.word());
  const std::uint16_t alias = alias_type(place, type);
  if (type->size() < 4) {
    const Expr narrow = reference(place, rtl::integer_mode(static_cast<int>(type->size())), alias);
    return {out_.copy(rtl::convert(type->is_signed ? Op::SExt : Op::ZExt, mode, narrow))};
  }
  const Place at = anchored(place);
  Value value{out_.copy(reference(at, mode, alias))};
  if (is_pair(type, out_.word()))
    value.high = out_.copy(reference(at.plus(out_.word_bytes()), mode, alias));
  return value;
}

void Memory::store_scalar(const Place& place, const Type* type, const Value& value) {
  Place at = anchored(place);
  at.read_only = false;
  const std::uint16_t alias = alias_type(at, type);
  if (type->size() < 4) {
    const Mode narrow = rtl::integer_mode(static_cast<int>(type->size()));
    const Expr low_part = rtl::convert(Op::Trunc, narrow, out_.in_register(value.low));
    return out_.set(reference(at, narrow, alias), low_part);
  }
  out_.set(reference(at, value.low->mode, alias), value.low);
  if (value.is_pair())
    out_.set(reference(at.plus(out_.word_bytes()), value.high->mode, alias), value.high);
}

Value Memory::load(const Place& place, const Type* type) {
  return place.bit_field != nullptr ? load_bit_field(place, type) : load_scalar(place, type);
}

void Memory::store(const Place& place, const Type* type, const Value& value) {
  if (place.bit_field != nullptr) return store_bit_field(place, type, value);
  store_scalar(place, type, value);
}

// The widest unsigned type that fits both in a register and in that many bytes.
const Type* Memory::bytes_type(std::int64_t at_most) const {
  const auto size = std::bit_floor(
      static_cast<std::uint64_t>(std::min<std::int64_t>(at_most, out_.word_bytes())));
  return unit_.types.integer(static_cast<std::int64_t>(size), false);
}

Expr Memory::load_bytes(const Place& place, std::int64_t size, Mode mode) {
  if (rtl::is_float(mode))
    return load_scalar(place.raw(), unit_.types[size == 4 ? Kind::Float : Kind::Double]).low;
  const Type* first = bytes_type(size);
  const Expr low = out_.resize(load_scalar(place.raw(), first).low, mode, Op::ZExt);
  if (first->size() == size) return low;
  const Expr rest = load_bytes(place.plus(first->size()), size - first->size(), mode);
  return out_.binary(Op::Or, out_.binary(Op::Shl, rest, first->precision), low);
}

void Memory::store_bytes(const Place& place, std::int64_t size, Expr operand) {
  if (rtl::is_float(operand->mode))
    return store_scalar(place.raw(), unit_.types[size == 4 ? Kind::Float : Kind::Double],
                        {operand});
  const Type* first = bytes_type(size);
  store_scalar(place.raw(), first, {out_.resize(operand, mode_of(first, out_.word()), Op::ZExt)});
  if (first->size() == size) return;
  store_bytes(place.plus(first->size()), size - first->size(),
              out_.binary(Op::ShrU, operand, first->precision));
}

}  // namespace rtlcc::frontend
