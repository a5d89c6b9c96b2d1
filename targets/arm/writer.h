// Assembly text for A32 and Thumb-2.
#pragma once

#include "targets/arm/layout.h"

namespace rtlcc::targets::arm {

// See ElfBackend::emit_body.
void write_body(const InstructionSet& isa, const rtl::Function& fn, const rtl::EmitOptions& options,
                const CounterMap& counters, std::string_view heading, std::string& out);

}  // namespace rtlcc::targets::arm
