// Floating-point constants. They are held in IEEE quadruple precision, which is the widest
// `long double`, and wide enough that rounding a result to float or double afterwards is exact.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace rtlcc::frontend {

#ifdef __SIZEOF_FLOAT128__
using Real = __float128;
#else
using Real = long double;
static_assert(__LDBL_MANT_DIG__ == 113, "the host needs a quadruple-precision type");
#endif

// In each of these, `bytes` is 4, 8 or 16.
Real round_to(Real value, std::int64_t bytes);
std::array<std::uint64_t, 2> bits_of(Real value, std::int64_t bytes);  // The low word first.
Real real_from_bits(const std::array<std::uint64_t, 2>& bits, std::int64_t bytes);

// Reads the number at the start of `text`, and sets `length` to the characters that it takes.
Real parse_real(const std::string& text, std::int64_t bytes, std::size_t& length);

bool sign_bit(Real value);

}  // namespace rtlcc::frontend
