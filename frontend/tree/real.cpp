// Rounds, parses and encodes floating-point constants.
#include "frontend/tree/real.h"

#include <bit>
#include <cstdlib>

#if !__HAVE_FLOAT128  // glibc has the function, but hides it from clang.
extern "C" rtlcc::frontend::Real strtof128(const char* text, char** end);
#endif

namespace rtlcc::frontend {

static_assert(std::endian::native == std::endian::little);

Real round_to(Real value, std::int64_t bytes) {
  if (bytes == 4) return static_cast<float>(value);
  if (bytes == 8) return static_cast<double>(value);
  return value;
}

std::array<std::uint64_t, 2> bits_of(Real value, std::int64_t bytes) {
  if (bytes == 4) return {std::bit_cast<std::uint32_t>(static_cast<float>(value)), 0};
  if (bytes == 8) return {std::bit_cast<std::uint64_t>(static_cast<double>(value)), 0};
  return std::bit_cast<std::array<std::uint64_t, 2>>(value);
}

Real real_from_bits(const std::array<std::uint64_t, 2>& bits, std::int64_t bytes) {
  if (bytes == 4) return std::bit_cast<float>(static_cast<std::uint32_t>(bits[0]));
  if (bytes == 8) return std::bit_cast<double>(bits[0]);
  return std::bit_cast<Real>(bits);
}

Real parse_real(const std::string& text, std::int64_t bytes, std::size_t& length) {
  char* end = nullptr;
  const Real value = bytes == 4   ? static_cast<Real>(std::strtof(text.c_str(), &end))
                     : bytes == 8 ? static_cast<Real>(std::strtod(text.c_str(), &end))
                                  : strtof128(text.c_str(), &end);
  length = end - text.c_str();
  return value;
}

bool sign_bit(Real value) { return bits_of(value, sizeof value)[1] >> 63 != 0; }

}  // namespace rtlcc::frontend
