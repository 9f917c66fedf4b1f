#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "base/text.h"
#include "consul_sync/mocks/fake_agent.h"

// The words for the harness's enumerations, in control routes and scenario files. Each list is in the order
// of its enumeration.

namespace consul_sync::mocks {

template <std::size_t size>
using Words = std::array<std::string_view, size>;

constexpr Words<21> words_of(Operation /*tag*/) {
  return {"list-services",
          "list-checks",
          "read-service",
          "read-self",
          "read-catalog",
          "watch",
          "read-key",
          "other",
          "register-service",
          "deregister-service",
          "register-check",
          "deregister-check",
          "update-check",
          "set-maintenance",
          "register-in-catalog",
          "deregister-in-catalog",
          "transaction",
          "create-session",
          "renew-session",
          "destroy-session",
          "write-key"};
}
constexpr Words<7> words_of(Fault::Kind /*tag*/) {
  return {"status", "delay", "drop-before", "drop-after", "half-apply", "garbage", "drip"};
}
constexpr Words<2> words_of(Profile /*tag*/) { return {"1.7", "current"}; }
constexpr Words<2> words_of(FakeAgent::Data /*tag*/) { return {"kept", "wiped"}; }
constexpr Words<3> words_of(FakeAgent::Servers /*tag*/) { return {"in-step", "lagging", "absent"}; }
constexpr Words<3> words_of(Policy::Access /*tag*/) { return {"deny", "read", "write"}; }
constexpr Words<4> words_of(MeshGatewayMode /*tag*/) { return {"unset", "none", "local", "remote"}; }
constexpr Words<3> words_of(Health /*tag*/) { return {"passing", "warning", "critical"}; }

template <class Enum>
std::string_view word_for(Enum value) {
  return words_of(value).at(static_cast<std::size_t>(value));
}

/// An error lists the valid words.
template <class Enum>
Result<Enum> parse_word(std::string_view word) {
  const auto words = words_of(Enum{});
  const auto found = std::ranges::find(words, word);
  if (found != words.end()) return static_cast<Enum>(found - words.begin());
  return fail(Error::Kind::invalid,
              fmt::format("{} is not one of: {}", in_quotes(word), fmt::join(words, ", ")));
}

/// Returns why the fault could never take effect, or null if it can.
inline const char* flaw_in(const Fault& fault) {
  if (fault.status < 201 || fault.status > 599) return "status must be from 201 to 599";
  if (fault.times < 1 && fault.times != Fault::until_cleared)
    return "times must be at least 1, or -1 for until cleared";
  if ((fault.kind == Fault::Kind::delay) != (fault.delay > Duration::zero())) {
    return "a fault of kind delay needs a delay such as 3s, and no other kind takes one";
  }
  return nullptr;
}

/// Adds the operation with this name, or all the `reads` or `writes`.
inline Result<> add_operations(std::set<Operation>& operations, std::string_view word) {
  if (word != "reads" && word != "writes") {
    return parse_word<Operation>(word).map([&](Operation named) { operations.insert(named); });
  }
  for (std::size_t i = 0; i < words_of(Operation{}).size(); ++i) {
    if (is_write(static_cast<Operation>(i)) == (word == "writes"))
      operations.insert(static_cast<Operation>(i));
  }
  return {};
}

}  // namespace consul_sync::mocks
