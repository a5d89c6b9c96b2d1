// GCC's builtin functions. Most become ordinary expressions, so lowering knows only a few.
#pragma once

#include "frontend/check/checker.h"

namespace rtlcc::frontend {

// Whether a name is of the kind that only the compiler defines.
bool is_builtin_name(std::string_view name);

// The meaning of a call of `name`; null if that is not a builtin with rules of its own.
Expression* expand_builtin(Checker& checker, std::string_view name,
                           std::vector<Expression*> arguments, Location at);

// Something cheaper than this checked call of a library function, or null.
Expression* expand_library_call(Checker& checker, const Expression& call);

// The function that `__builtin_NAME` stands for, if NAME is the library's; else null.
Entity* library_alias(TranslationUnit& unit, std::string_view name, Location at);

std::vector<std::string> builtin_names();  // All that `__has_builtin` should admit to.

}  // namespace rtlcc::frontend
