#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <tl/expected.hpp>

namespace consul_sync::mocks {

/// An answer whose status is not 200.
struct Refusal {
  int status{};
  std::string body{};
};

template <class T = void>
using Answer = tl::expected<T, Refusal>;

inline tl::unexpected<Refusal> refuse(Refusal refusal) { return tl::unexpected{std::move(refusal)}; }

inline tl::unexpected<Refusal> refuse(int status, std::string body = {}) {
  return refuse(Refusal{status, std::move(body)});
}

/// The body of a 501 begins with this if the fake does not model the request.
inline constexpr std::string_view not_modelled_prefix = "the fake agent does not model ";

/// Refuses a request that Consul would serve. A made-up answer would let a test pass for the wrong reason.
inline tl::unexpected<Refusal> not_modelled(const std::string& what) {
  return refuse(501, std::string{not_modelled_prefix} + what);
}

}  // namespace consul_sync::mocks
