// Interprets #pragma pack, weak, GCC visibility and GCC optimize.
#include "frontend/lex/pragmas.h"

#include <algorithm>
#include <bit>
#include <charconv>

namespace rtlcc::frontend {

std::optional<rtl::Visibility> visibility_named(std::string_view name) {
  if (name == "default") return rtl::Visibility::Default;
  if (name == "hidden") return rtl::Visibility::Hidden;
  if (name == "protected") return rtl::Visibility::Protected;
  if (name == "internal") return rtl::Visibility::Internal;
  return std::nullopt;
}

bool Pragmas::knows(std::string_view name) {
  return name == "pack" || name == "weak" || name == "visibility" || name == "optimize" ||
         name == "redefine_extname" || name == "scalar_storage_order" || name == "target";
}

void Pragmas::add(std::string_view name, std::span<const std::string_view> words, Location at,
                  const Diagnostics& diagnostics) {
  State state = states_.back();
  state.from = at;
  bool valid = true;
  if (name == "pack") {
    valid = pack(words, state);
  } else if (name == "visibility") {
    valid = visibility(words, state);
  } else if (name == "weak") {
    valid = words.size() == 1 || (words.size() == 3 && words[1] == "=");
    if (valid) weak_.push_back({words[0], words.size() == 3 ? words[2] : "", at});
  } else if (name == "optimize") {
    // Both only define more programs, so it does no harm that they are never undone.
    for (const std::string_view word : words) {
      state.wraps |= word.find("wrapv") != std::string_view::npos;
      state.aliases_freely |= word.find("no-strict-aliasing") != std::string_view::npos;
    }
  } else {
    diagnostics.error(at, "'#pragma {}' is not supported", name);
  }
  if (!valid) diagnostics.error(at, "malformed '#pragma {}'", name);
  states_.push_back(state);
}

// ( ) | ( N ) | ( push [, ID] [, N] ) | ( pop [, ID] )
bool Pragmas::pack(std::span<const std::string_view> words, State& state) {
  constexpr unsigned kLargestPack = 16;
  if (words.size() < 2 || words.front() != "(" || words.back() != ")") return false;
  std::string_view action;
  std::string_view id;
  std::optional<unsigned> value;
  for (const std::string_view word : words.subspan(1, words.size() - 2)) {
    unsigned number = 0;
    if (std::from_chars(word.begin(), word.end(), number).ptr == word.end()) {
      value = number;
    } else if (word != ",") {
      (action.empty() ? action : id) = word;
    }
  }
  if (value && (*value > kLargestPack || std::popcount(*value) > 1)) return false;
  if (action == "push") {
    packs_.emplace_back(id, state.pack);
  } else if (action == "pop") {
    while (!id.empty() && packs_.size() > 1 && packs_.back().first != id) packs_.pop_back();
    if (packs_.empty()) return true;
    state.pack = packs_.back().second;
    packs_.pop_back();
  } else if (action.empty()) {
    state.pack = 0;
  } else {
    return action == "show";
  }
  if (value) state.pack = static_cast<int>(*value);
  return true;
}

// push ( VISIBILITY ) | pop
bool Pragmas::visibility(std::span<const std::string_view> words, State& state) {
  if (words.size() == 4 && words[0] == "push") {
    visibilities_.push_back(state.visibility);
    state.visibility = visibility_named(words[2]);
    return state.visibility.has_value();
  }
  if (words.size() != 1 || words[0] != "pop" || visibilities_.empty()) return false;
  state.visibility = visibilities_.back();
  visibilities_.pop_back();
  return true;
}

const Pragmas::State& Pragmas::at(Location at) const {
  return *std::prev(std::ranges::upper_bound(states_, at, {}, &State::from));
}

}  // namespace rtlcc::frontend
