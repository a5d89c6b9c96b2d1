// RISC-V's 16-bit encodings.
#pragma once

#include <string_view>

namespace rtlcc::targets::riscv {

// Whether the assembler gives this line a 16-bit encoding. A branch is taken to be in reach.
bool compresses(std::string_view instruction);

}  // namespace rtlcc::targets::riscv
