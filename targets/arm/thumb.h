// Which Thumb-2 instructions fit in 16 bits.
#pragma once

#include "targets/arm/instructions.h"

namespace rtlcc::targets::arm {

enum class Width : std::uint8_t {
  Wide,
  Narrow,
  // The 16-bit encoding sets the flags, except within an IT block.
  NarrowWithFlags,
};

// Pseudos count as low registers, and slots as near.
Width thumb_width(const Instruction& instruction);

inline bool is_low(rtl::Expr e) { return e->is_reg() && (e->value < 8 || e->is_pseudo()); }

}  // namespace rtlcc::targets::arm
