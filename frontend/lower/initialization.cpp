// Gives automatic objects their first values.
#include <algorithm>

#include "frontend/limits.h"
#include "frontend/lower/function.h"
#include "frontend/tree/image.h"

namespace rtlcc::frontend {
namespace {

bool is_bit_field(const Initializer& item) {
  return item.part.member != nullptr && item.part.member->is_bit_field;
}

}  // namespace

void FunctionLowering::initialize(const Entity& object) {
  const Place whole = place_of(object).part({0, object.type});
  if (copy_from_template(whole, object)) return;
  zero_uninitialized(whole, object);
  std::unordered_map<const Expression*, Operand> evaluated;  // A range's value is evaluated once.
  for (const Initializer& item : object.initializers) {
    const Type* type = item.part.type;
    const Place part = item.in_union ? whole.part(item.part).raw() : whole.part(item.part);
    if (item.value == nullptr) {
      memory_.zero_bytes(part, type->size());
    } else if (type->is_array()) {
      initialize_array(part, type, *item.value);
    } else if (type->is_record() && object.initializers.size() == 1) {
      store_aggregate(part, *item.value, !object.address_taken);
    } else {
      const Expression* source = item.value;
      if (source->has_effects && !evaluated.contains(source)) evaluated[source] = operand(*source);
      const Operand given = source->has_effects ? evaluated[source] : operand(*source);
      if (type->is_record()) {
        memory_.copy(part, given.place, type);
      } else {
        memory_.store(part, type, given.value);
      }
    }
  }
}

// Many constants are cheaper to copy than to store one by one.
bool FunctionLowering::copy_from_template(const Place& place, const Entity& object) {
  constexpr std::int64_t kFewestItems = 16;
  constexpr std::int64_t kMostBytesPerItem = 32;
  const std::int64_t size = object.type->size();
  const std::int64_t items = std::ssize(object.initializers);
  if (items < kFewestItems || size > std::min(kMostBytesPerItem * items, kMaxInitializedBytes))
    return false;
  const Expression* culprit = nullptr;
  const Image* image = make_image(object.type, object.initializers, unit_, culprit);
  if (image == nullptr) return false;
  if (image->bytes.empty() && image->addresses.empty()) {
    memory_.zero(place, object.type);
  } else {
    memory_.copy(place, memory_.of_static(symbols_.add_constant(object.type, image)), object.type);
  }
  return true;
}

void FunctionLowering::zero_uninitialized(const Place& place, const Entity& object) {
  const std::span<const Initializer> items = object.initializers;
  std::int64_t covered = 0;  // The initializers fill this much from the start.
  for (const Initializer& item : items) {
    if (item.part.offset != covered || is_bit_field(item)) break;
    covered += item.part.type->size();
  }
  if (covered >= object.type->size()) return;
  const auto leaves = memory_.small_leaves(object.type);
  if (!leaves) {
    covered -= covered % std::min(place.align(), out_.word_bytes());
    return memory_.zero_bytes(place.plus(covered), object.type->size() - covered);
  }
  for (const Leaf& leaf : *leaves) {
    const auto covers = [&](const Initializer& item) {
      return item.part.offset <= leaf.offset &&
             leaf.offset < item.part.offset + item.part.type->size();
    };
    if (std::ranges::none_of(items, covers)) memory_.zero(place.part(leaf), leaf.type);
  }
}

// From a string or a compound literal, which may be longer or shorter.
void FunctionLowering::initialize_array(const Place& to, const Type* type,
                                        const Expression& source) {
  const std::int64_t copied = std::min(type->size(), source.type->size());
  memory_.copy_bytes(to, place(source), copied);
  memory_.zero_bytes(to.plus(copied), type->size() - copied);
}

}  // namespace rtlcc::frontend
