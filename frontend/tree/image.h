// The first values of static objects.
#pragma once

#include "frontend/tree/tree.h"

namespace rtlcc::frontend {

// The bytes of an object with these initializers. If one is not constant, the result is null and
// `culprit` is that expression.
const Image* make_image(const Type* type, std::span<const Initializer> initializers,
                        TranslationUnit& unit, const Expression*& culprit);

}  // namespace rtlcc::frontend
