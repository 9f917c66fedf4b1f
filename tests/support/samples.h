#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <type_traits>
#include <utility>

#include <doctest/doctest.h>

#include "consul_sync/result.h"
#include "consul_sync/workload.h"

namespace consul_sync {

// So that doctest can show them.
template <class Tag>
std::ostream& operator<<(std::ostream& out, const Id<Tag>& id) {
  return out << id.str();
}

namespace testing {

inline Check ttl_check(std::string name, std::optional<Health> initial_status = {}) {
  return {
      .name = std::move(name), .probe = TtlProbe{std::chrono::hours{1}}, .initial_status = initial_status};
}

inline Check tcp_check(std::string name, std::string target = "127.0.0.1:1") {
  return {.name = std::move(name), .probe = TcpProbe{std::move(target)}, .interval = std::chrono::seconds{1}};
}

/// The error's message, or "" after a success.
template <class T>
std::string error_of(const Result<T>& result) {
  return result ? "" : result.error().message;
}

/// `CHECK(text == containing("words"))`, which shows the whole text when it fails.
struct Containing {
  std::string words;

  friend bool operator==(const std::string& text, const Containing& part) {
    return text.find(part.words) != std::string::npos;
  }
  friend std::ostream& operator<<(std::ostream& out, const Containing& part) {
    return out << "..." << part.words << "...";
  }
};

inline Containing containing(std::string words) { return {std::move(words)}; }

/// The value, or the end of the test.
template <class T>
T must(Result<T> result) {
  REQUIRE_MESSAGE(result.has_value(), error_of(result));
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

}  // namespace testing
}  // namespace consul_sync
