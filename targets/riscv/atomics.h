// The __sync routines that RISC-V's libgcc lacks, because GCC expands them in line.
#pragma once

#include <string>

#include "rtl/module.h"

namespace rtlcc::targets::riscv {

// Writes a local copy of each that the module calls.
void write_atomic_routines(const rtl::Module& module, std::string& out);

}  // namespace rtlcc::targets::riscv
