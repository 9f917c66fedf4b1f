#pragma once

#include <string>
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

}  // namespace consul_sync::mocks
