#include "opt/phases/c/bytes.h"

#include <algorithm>

namespace rtlcc::opt {
namespace {

struct Byte {
  ValueId source;  // No id: the byte is zero.
  int index = 0;
};
using Bytes = std::array<Byte, 4>;  // From the least significant.

Bytes bytes_of_value(const Values& values, ValueId id, int depth);

std::optional<Bytes> rearranged(const Values& values, const Values::Value& v, int depth) {
  if (v.op == Op::ZExt && values[v.a].mode == Mode::I8) return Bytes{Byte{v.a}};
  Bytes result{};
  if (v.op == Op::Or || v.op == Op::Add || v.op == Op::Xor) {
    const Bytes a = bytes_of_value(values, v.a, depth);
    const Bytes b = bytes_of_value(values, v.b, depth);
    for (std::size_t i = 0; i < result.size(); ++i) {
      if (a[i].source.valid() && b[i].source.valid()) return std::nullopt;
      result[i] = a[i].source.valid() ? a[i] : b[i];
    }
    return result;
  }
  if ((v.op != Op::And && v.op != Op::Shl && v.op != Op::ShrU && v.op != Op::Rotr) ||
      values[v.b].op != Op::Const)
    return std::nullopt;
  const std::uint64_t operand = values[v.b].leaf->bits();
  if (v.op != Op::And && (operand % 8 != 0 || operand >= 32)) return std::nullopt;
  const Bytes a = bytes_of_value(values, v.a, depth);
  for (std::uint64_t i = 0; i < result.size(); ++i) {
    const std::uint64_t mask = v.op == Op::And ? operand >> 8 * i & 0xff : 0xff;
    if (mask != 0 && mask != 0xff) return std::nullopt;
    std::uint64_t from = v.op == Op::And ? i : v.op == Op::Shl ? i - operand / 8 : i + operand / 8;
    if (v.op == Op::Rotr) from %= result.size();
    if (mask != 0 && from < result.size()) result[i] = a[from];
  }
  return result;
}

Bytes bytes_of_value(const Values& values, ValueId id, int depth) {
  const std::optional<Bytes> parts =
      depth > 0 ? rearranged(values, values[id], depth - 1) : std::nullopt;
  return parts.value_or(Bytes{{{id, 0}, {id, 1}, {id, 2}, {id, 3}}});
}

}  // namespace

// Every target is little-endian.
std::optional<WholeWord> find_whole_word(const Values& values, ValueId value) {
  constexpr int kDepth = 7;
  if (values[value].op != Op::Or || values[value].mode != Mode::I32) return std::nullopt;
  Bytes bytes = bytes_of_value(values, value, kDepth);
  if (bytes[0].source == value || !std::ranges::all_of(bytes, &ValueId::valid, &Byte::source))
    return std::nullopt;
  const auto is_load = [&](const Byte& byte) {
    return values[byte.source].op == Op::Mem && values[byte.source].mode == Mode::I8;
  };
  const bool in_memory = std::ranges::all_of(bytes, is_load);
  // Where a byte is: in which word or at which base, and how far in.
  const auto place = [&](const Byte& byte) {
    return in_memory ? values.as_sum(values[byte.source].a) : Values::Sum{byte.source, byte.index};
  };

  WholeWord whole{.swapped = place(bytes[0]).offset > place(bytes[1]).offset};
  if (whole.swapped) std::ranges::reverse(bytes);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const auto distance =
        static_cast<std::uint64_t>(place(bytes[i]).offset) - place(bytes[0]).offset;
    if (place(bytes[i]).base != place(bytes[0]).base || distance != i) return std::nullopt;
    whole.loads[i] = bytes[i].source;
  }
  if (!in_memory) whole.word = bytes[0].source;
  return whole;
}

}  // namespace rtlcc::opt
