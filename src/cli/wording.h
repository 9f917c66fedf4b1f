#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "cli/style.h"
#include "plan/action.h"

namespace consul_sync::cli {

/// A note for when a service may be registered although the agent does not list it.
inline constexpr std::string_view hidden_by_acls =
    "if ACLs are on, the agent shows only what the token (CONSUL_HTTP_TOKEN) may read";

/// The sign, colour and words that the output uses for one kind of action.
struct Wording {
  std::string_view sign;
  Colour colour;
  std::string_view verb;  ///< Also the word in JSON.
  std::string_view past;
};

const Wording& wording_of(const Action& action);

/// The fields that an action sets or changes. A new service's have no value before.
std::vector<FieldChange> changes_of(const Action& action);

struct Tally {
  std::size_t added{};
  std::size_t changed{};
  std::size_t removed{};
  std::size_t evicting{};  ///< Critical already, and waiting for Consul to reap them.
  std::size_t conflicts{};

  void count(const Action& action);
  [[nodiscard]] bool any_change() const { return added + changed + removed > 0; }
};

/// Returns a further part of a summary, such as `, 2 failed`, or "" if the count is zero.
std::string and_also(std::size_t count, std::string_view what);

/// `1 service`, `2 services`
std::string counted(std::size_t count, std::string_view noun);

}  // namespace consul_sync::cli
