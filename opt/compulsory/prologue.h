// Where the prologue and the epilogues go.
#pragma once

#include "opt/compulsory/finishing.h"

namespace rtlcc::opt {

// Whether an RTL can run only after the prologue. `scratch` is scratch_units().
bool needs_frame(rtl::Expr rtl, rtl::UnitMask scratch);

// Whether the prologue may come later than the function's entry.
bool may_shrink_wrap(const rtl::Function& fn, const Options& options);

void insert_prologue_and_epilogues(rtl::Editor& edit, const rtl::Frame& frame,
                                   const Options& options);

}  // namespace rtlcc::opt
