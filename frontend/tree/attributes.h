// The GNU attributes that change what a declaration means.
#pragma once

#include <optional>
#include <string_view>

#include "rtl/module.h"

namespace rtlcc::frontend {

struct Entity;

struct Attributes {
  enum Flag : std::uint32_t {
    kPacked = 1 << 0,
    kMayAlias = 1 << 1,
    kTransparentUnion = 1 << 2,
    kWeak = 1 << 3,
    kWeakReference = 1 << 4,
    kUsed = 1 << 5,
    kCommon = 1 << 6,
    kNoCommon = 1 << 7,
    kNoReturn = 1 << 8,
    kReturnsTwice = 1 << 9,
    kConstFunction = 1 << 10,
    kPureFunction = 1 << 11,
    kAlwaysInline = 1 << 12,
    kNoInline = 1 << 13,
    kGnuInline = 1 << 14,
    kWraps = 1 << 15,          // optimize("wrapv")
    kAliasesFreely = 1 << 16,  // optimize("no-strict-aliasing")
    kInitialExec = 1 << 17,    // tls_model("initial-exec") or ("local-exec")
    kRealMode = 1 << 18,       // `mode_bytes` is that of a floating type.
  };

  std::uint32_t flags = 0;
  int align = 0;
  int mode_bytes = 0;
  std::optional<rtl::Visibility> visibility;
  std::optional<int> constructor;
  std::optional<int> destructor;
  std::string_view section;
  std::string_view alias;
  Entity* cleanup = nullptr;

  bool has(std::uint32_t any) const { return (flags & any) != 0; }

  void merge(const Attributes& other) {
    flags |= other.flags;
    if (other.align > align) align = other.align;
    if (other.mode_bytes != 0) mode_bytes = other.mode_bytes;
    if (other.visibility) visibility = other.visibility;
    if (other.constructor) constructor = other.constructor;
    if (other.destructor) destructor = other.destructor;
    if (!other.section.empty()) section = other.section;
    if (!other.alias.empty()) alias = other.alias;
    if (other.cleanup != nullptr) cleanup = other.cleanup;
  }
};

}  // namespace rtlcc::frontend
