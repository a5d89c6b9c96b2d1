// Memory for the tree, which is all freed at once.
#pragma once

#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace rtlcc::frontend {

class Arena {
 public:
  template <class T>
  T* make(const T& value) {
    return std::construct_at(allocate<T>(1), value);
  }

  template <class T>
  std::span<T> copy(std::span<const T> values) {
    T* first = allocate<T>(values.size());
    std::uninitialized_copy(values.begin(), values.end(), first);
    return {first, values.size()};
  }
  template <class T>
  std::span<T> copy(const std::vector<T>& values) {
    return copy(std::span<const T>(values));
  }
  std::string_view copy(std::string_view text) {
    return {copy(std::span<const char>(text)).data(), text.size()};
  }

 private:
  template <class T>
  T* allocate(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    return static_cast<T*>(memory_.allocate(count * sizeof(T), alignof(T)));
  }

  std::pmr::monotonic_buffer_resource memory_{std::size_t{1} << 16};
};

}  // namespace rtlcc::frontend
