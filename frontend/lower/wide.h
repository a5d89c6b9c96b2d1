// Arithmetic on integers of two words.
#pragma once

#include "frontend/lower/emitter.h"

namespace rtlcc::frontend::wide {

Value extend(Emitter& out, Expr low, bool is_signed);
Value add(Emitter& out, const Value& a, const Value& b);
Value subtract(Emitter& out, const Value& a, const Value& b);
Value multiply(Emitter& out, const Value& a, const Value& b);
// Div, DivU, Rem or RemU, by a multiplication. The divisor is from 3 to 2^63 - 1.
Value divide(Emitter& out, Op op, const Value& a, std::uint64_t divisor);
Value bitwise(Emitter& out, Op op, const Value& a, const Value& b);
Value shift(Emitter& out, Op op, const Value& a, Expr count);
Expr count_bits(Emitter& out, Op op, const Value& a);  // Clz, Ctz or Popcount.
void branch(Emitter& out, Op op, const Value& a, const Value& b, Label to);

}  // namespace rtlcc::frontend::wide
