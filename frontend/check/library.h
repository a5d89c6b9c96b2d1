// What the compiler knows of the C library's functions.
#pragma once

#include "frontend/tree/tree.h"

namespace rtlcc::frontend {

struct LibraryFunction {
  std::string_view stem;  // The name, less the `f` or `l` of a mathematical function.
  const Type* type = nullptr;
  std::uint32_t attributes = 0;  // Attributes::Flag.
};

// Null if no function of the library has that name.
const LibraryFunction* find_library_function(std::string_view name, TranslationUnit& unit);

// Whether the options let a plain `name`, without `__builtin_`, mean the library's function.
bool is_assumed_standard(std::string_view name, const Options& options);

// Whether the compiler may add a call of `name`: the program has made nothing else of it so far.
bool may_call(std::string_view name, TranslationUnit& unit);

std::vector<std::string> library_function_names();

// Whether a call of `name` may return twice, as setjmp does. The headers do not say so.
bool returns_twice(std::string_view name);

}  // namespace rtlcc::frontend
