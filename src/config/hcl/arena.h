#pragma once

#include <cstddef>
#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace consul_sync::hcl {

/// The memory of one parsed tree, which is freed all at once. The arena also keeps `viewed` alive, because
/// the tree's string views point into it.
class Arena {
 public:
  explicit Arena(std::shared_ptr<const void> viewed) : viewed_(std::move(viewed)) {}

  template <class T>
  const T* keep(const T& part) {
    return copy(std::span<const T>{&part, 1}).data();
  }

  template <class T>
  std::span<const T> keep_all(const std::vector<T>& parts, std::size_t first = 0) {
    return copy(std::span<const T>{parts}.subspan(first));
  }

  std::string_view keep_text(std::string_view text) {
    return {copy(std::span<const char>{text}).data(), text.size()};
  }

 private:
  template <class T>
  std::span<const T> copy(std::span<const T> parts) {
    static_assert(std::is_trivially_destructible_v<T>);
    if (parts.empty()) return {};
    auto* first = static_cast<T*>(memory_.allocate(parts.size_bytes(), alignof(T)));
    std::uninitialized_copy(parts.begin(), parts.end(), first);
    return {first, parts.size()};
  }

  std::shared_ptr<const void> viewed_;
  std::pmr::monotonic_buffer_resource memory_;
};

}  // namespace consul_sync::hcl
