// An array can be padded if each use of it goes down to one element, and takes no address there.
// `sizeof` was folded as the file was parsed, so it still gives the size that was declared.
#include "frontend/nests/padding.h"

#include <algorithm>

#include "frontend/limits.h"
#include "frontend/tree/image.h"

namespace rtlcc::frontend {
namespace {

bool names_array(const Expression& e) { return e.form == Form::Entity && e.type->is_array(); }

const Type* row_of(const Type* array) {
  while (array->base->is_array()) array = array->base;
  return array;
}

const Type* padded(const Type* array, int elements, const Types& types) {
  return array->base->is_array()
             ? types.array_of(padded(array->base, elements, types), array->length)
             : types.array_of(array->base, array->length + elements);
}

// Brings the types on the way from an array to an element into line with the array's new type.
void retype(Expression& e, const Types& types) {
  if (e.form == Form::Entity) {
    e.type = e.entity->type;
    return;
  }
  retype(*e.a, types);
  const Type* inner = e.a->type;
  e.type = e.form == Form::Dereference ? inner->base
           : e.form == Form::AddressOf ? types.pointer_to(inner->base)
                                       : inner;
}

class ArrayFinder final : public Walker {
 public:
  std::vector<const Entity*> found;

 private:
  void visit(Expression& e) override {
    if (names_array(e) && !e.is_string() && std::ranges::count(found, e.entity) == 0)
      found.push_back(e.entity);
    parts(e);
  }
};

}  // namespace

class Arrays::UseFinder final : public Walker {
 public:
  UseFinder(Arrays& arrays, const Entity& function, const FunctionLoops& loops)
      : arrays_(arrays), function_(function), loops_(loops) {}

 private:
  void visit(Statement& s) override {
    const bool outer = std::exchange(in_assembly_, in_assembly_ || s.action == Action::Asm);
    parts(s);
    in_assembly_ = outer;
  }

  void visit(Expression& e) override {
    if (names_array(e)) return refuse(e, "its address, or that of a row, is used");
    if (e.form == Form::AddressOf) {
      Expression* whole = e.a;
      while (whole->form == Form::Member) whole = whole->a;
      if (const Expression* array = array_of_element(*whole))
        refuse(*array, "the address of an element is taken");
    }
    const Expression* array = array_of_element(e);
    if (array == nullptr) return parts(e);
    arrays_.entry(array->entity, &function_).elements.push_back(&e);
    if (in_assembly_) refuse(*array, "inline assembly uses it");
    for (Expression* step = &e; step != array; step = step->a) {
      if (loops_.overruns.contains(step)) refuse(*array, "a subscript may leave its bounds");
      walk(step->b);
    }
  }

  // The array, if `e` is an element of a named one, reached by subscripts alone.
  static const Expression* array_of_element(const Expression& e) {
    if (e.form != Form::Dereference || e.type->is_array()) return nullptr;
    const Expression* at = &e;
    while (at->form == Form::Dereference) {
      for (at = at->a; at->form == Form::Binary;) at = at->a;
      if (!is_decay(*at)) return nullptr;
      at = at->a;
    }
    return names_array(*at) ? at : nullptr;
  }

  void refuse(const Expression& use, std::string_view why) {
    std::string& reason = arrays_.entry(use.entity, &function_).no_pad;
    if (reason.empty())
      reason = fmt::format("{} (line {})", why, arrays_.unit_.diagnostics.origin(use.at).line);
  }

  Arrays& arrays_;
  const Entity& function_;
  const FunctionLoops& loops_;
  bool in_assembly_ = false;
};

Arrays::Arrays(TranslationUnit& unit) : unit_(unit) {
  for (const Entity* object : unit.statics) {
    if (object->image == nullptr) continue;
    for (const StoredAddress& address : object->image->addresses) stored_.insert(address.base);
  }
}

void Arrays::add_function(const Entity& function, const FunctionLoops& loops) {
  UseFinder(*this, function, loops).walk(function.body->statement);
}

Arrays::Array& Arrays::entry(Entity* entity, const Entity* function) {
  const auto [at, is_new] = arrays_.try_emplace(entity);
  if (!is_new) return at->second;
  const bool is_local = entity->linkage == Entity::Linkage::None;
  at->second = {entity,
                is_local ? fmt::format("{}.{}", function->spelling(), entity->spelling())
                         : std::string(entity->spelling()),
                why_not_padded(*entity)};
  in_order_.push_back(&at->second);
  return at->second;
}

std::string Arrays::why_not_padded(const Entity& array) const {
  const Type* type = array.type;
  if (!type->base->is_array()) return "it has one dimension";
  if (array.linkage == Entity::Linkage::External) return "it is not static, so other files see it";
  if (type->size() == 0) return "its size is not a positive constant";
  if (type->has(kVolatile)) return "it is volatile";
  if (array.address_taken || stored_.contains(&array)) return "its address is taken";
  const auto names_it = [&](const std::string& text) {
    return array.is_static && text.find(array.symbol) != std::string::npos;
  };
  if (array.is_aliased || array.has_asm_label || !array.attributes.section.empty() ||
      array.attributes.has(Attributes::kUsed) || std::ranges::any_of(unit_.assembly, names_it)) {
    return "assembly code or the linker may reach it";
  }
  for (const Type* level = type; level->is_array(); level = level->base) {
    if (level->typedef_align != 0) return "its type has an alignment of its own";
  }
  const std::int64_t row = row_of(type)->size();
  const auto spans_rows = [&](const Initializer& item) { return item.part.type->size() > row; };
  return std::ranges::any_of(array.initializers, spans_rows) ? "its initializer spans rows" : "";
}

std::vector<const Arrays::Array*> Arrays::used_in(Statement& code) const {
  ArrayFinder finder;
  finder.walk(&code);
  std::vector<const Array*> used;
  for (const Entity* entity : finder.found) used.push_back(&arrays_.at(entity));
  return used;
}

std::vector<const Arrays::Array*> Arrays::named(std::string_view name) const {
  std::vector<const Array*> found = in_order_;
  std::erase_if(found, [&](const Array* array) { return array->name != name; });
  return found;
}

std::string Arrays::pad(const Array& array, int elements) {
  if (!array.no_pad.empty()) return array.no_pad;
  Entity& entity = *array.entity;
  const Type* row = row_of(entity.type);
  const std::int64_t gap = elements * row->base->size();
  const std::int64_t most = entity.is_initialized ? kMaxInitializedBytes : kMaxFrameBytes;
  if (entity.type->size() / row->size() > most / (row->size() + gap))
    return "it would be too large";

  const std::span<Initializer> initializers = unit_.arena.copy(entity.initializers);
  for (Initializer& item : initializers) item.part.offset += item.part.offset / row->size() * gap;
  entity.initializers = initializers;
  entity.type = padded(entity.type, elements, unit_.types);
  if (entity.image != nullptr) {
    const Expression* culprit = nullptr;
    entity.image = make_image(entity.type, initializers, unit_, culprit);
  }
  for (Expression* element : array.elements) retype(*element, unit_.types);
  return "";
}

}  // namespace rtlcc::frontend
