// Assembly text for RISC-V.
#pragma once

#include "targets/common/assembly.h"
#include "targets/riscv/instructions.h"

namespace rtlcc::targets::riscv {

// See ElfBackend::emit_body.
void write_body(const InstructionSet& isa, const rtl::Function& fn, const rtl::EmitOptions& options,
                const CounterMap& counters, std::string_view heading, std::string& out);

}  // namespace rtlcc::targets::riscv
