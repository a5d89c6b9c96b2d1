// Constant arguments of static functions.
#pragma once

#include "opt/interprocedural.h"

namespace rtlcc::opt {

// Where every use of a static function is a call that passes one number in some register, the
// function takes that number for the parameter, if the policy optimizes it. The calls stay as they
// are.
void propagate_arguments(rtl::Module& module, const InliningPolicy& policy);

}  // namespace rtlcc::opt
