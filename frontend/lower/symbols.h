// The names and relocations of static entities, and which of them the program reaches.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "frontend/tree/tree.h"
#include "rtl/expr.h"

namespace rtlcc::frontend {

class Symbols {
 public:
  explicit Symbols(TranslationUnit& unit) : unit_(unit) {}

  std::string_view name(const Entity& entity);
  rtl::Expr address(const Entity& entity);
  rtl::Relocation routine_relocation() const;  // Of what the compiler calls by itself.
  std::uint32_t alias_object(const Entity& object);

  void require(const Entity& entity);
  bool is_required(const Entity& entity) const { return required_.contains(&entity); }
  const Entity* next_required();  // Each once; null when there are no more.

  // A new read-only object.
  const Entity& add_constant(const Type* type, const Image* image);

 private:
  rtl::Relocation relocation(const Entity& entity) const;

  TranslationUnit& unit_;
  std::unordered_map<const Entity*, std::string_view> constant_names_;
  std::unordered_set<std::string_view> taken_;
  std::unordered_set<const Entity*> required_;
  std::vector<const Entity*> pending_;
};

// Whether a function's body is only offered for inlining, and makes no symbol.
bool is_inline_only(const Entity& function);

bool is_defined_here(const Entity& entity);
rtl::Visibility visibility_of(const Entity& entity, const Options& options);
bool is_read_only(const Entity& object);
std::int64_t storage_size(const Entity& object);

// At least what C asks for. Aggregates get more, so that they can be copied by words.
int storage_alignment(const Entity& object, int word_bytes);

}  // namespace rtlcc::frontend
