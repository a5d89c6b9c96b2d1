// Rewrites that need the source's view, and that no phase could make from the RTL. They apply only
// when optimizing, and each gives its argument back if it has nothing better.
#pragma once

#include "frontend/check/checker.h"

namespace rtlcc::frontend {

// For an expression whose value is not used: `printf("text\n")` is `puts("text")`, and the like.
Expression* simplify_unused(Checker& checker, Expression* e);

// For `&&` and `||`: two bounds on one integer are one unsigned comparison.
Expression* merge_range_tests(Checker& checker, Expression* e);

// Whether two expressions without effects surely have one value.
bool same_value(const Expression* a, const Expression* b);

// The text of a narrow string literal, if `e` points to the start of one.
std::optional<std::string_view> literal_text(const Expression* e);

}  // namespace rtlcc::frontend
