// Small typed indices. Each reads as an array index, but one kind cannot be passed for another.
#pragma once

#include <cstddef>
#include <cstdint>

namespace rtlcc::rtl {

template <class Tag>
class Id {
 public:
  constexpr Id() = default;  // No id.
  constexpr explicit Id(std::size_t index) : index_(static_cast<std::uint32_t>(index)) {}
  constexpr operator std::uint32_t() const { return index_; }
  explicit operator bool() const = delete;  // Zero is a valid id: ask valid().
  constexpr bool valid() const { return index_ != kNone; }
  constexpr Id next() const { return Id(index_ + 1); }
  constexpr Id previous() const { return Id(index_ - 1); }

 private:
  static constexpr std::uint32_t kNone = 0xffffffff;
  std::uint32_t index_ = kNone;
};

using Label = Id<struct LabelTag>;  // A block, by its position in the function.
using InsnId = Id<struct InsnTag>;  // An instruction, by its position in the function.
using SlotId = Id<struct SlotTag>;  // A piece of the stack frame.
using LoopId = Id<struct LoopTag>;

// Consecutive ids, for range-based loops.
template <class T, int Step = 1>
class IdRange {
 public:
  struct Iterator {
    std::uint32_t at;
    T operator*() const { return T(at); }
    void operator++() { at += Step; }
    bool operator==(const Iterator&) const = default;
  };

  IdRange(std::uint32_t first, std::uint32_t stop) : first_(first), stop_(stop) {}
  Iterator begin() const { return {first_}; }
  Iterator end() const { return {stop_}; }
  IdRange<T, -Step> reversed() const { return {stop_ - Step, first_ - Step}; }

 private:
  std::uint32_t first_;
  std::uint32_t stop_;
};

// A register unit: the smallest piece of a register that can be written alone. Units below
// kFirstPseudo are the machine's. Those above are pseudos until registers are assigned, and after
// that the imaginary registers of -fregs=N.
using Unit = std::uint32_t;
using UnitMask = std::uint64_t;  // A set of the machine's units.
inline constexpr Unit kFirstPseudo = 64;

}  // namespace rtlcc::rtl
