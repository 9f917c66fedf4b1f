#pragma once

#include <string>
#include <utility>

#include <tl/expected.hpp>

namespace consul_sync {

/// A setting that would solve a failure. The library does not know how a program names its settings, so it
/// attaches this code, and the program words the advice.
enum class Remedy {
  none,
  adopt,             ///< Take the service over with `SyncOptions::adopt`.
  adopt_from,        ///< Take the service over with `SyncOptions::adopt_from`.
  run_scripts,       ///< Declare the check with a `LocalScriptProbe`, and run the script in this process.
  longer_lease,      ///< Raise `SyncOptions::lease` to the length that the message gives.
  acl_rule,          ///< Give the token the ACL rule that the message names.
  more_connections,  ///< Raise the agent's limit on connections, which the message names.
};

/// An expected failure. The message is for people and never holds a token; the kind is for programs.
struct Error {
  enum class Kind {
    invalid,      ///< The input or the configuration is wrong.
    conflict,     ///< An ID belongs to someone else.
    unreachable,  ///< No connection was made, so nothing was sent.
    no_answer,    ///< The reply was lost or late. A write may have taken effect.
    garbled,      ///< The reply was too large, or not what an agent sends.
    redirected,   ///< 3xx. It was not followed.
    rejected,     ///< 400 and its like: the agent refuses this request as it stands.
    denied,       ///< 401 or 403.
    not_found,    ///< The agent has no such service or check.
    throttled,    ///< 429.
    agent_fault,  ///< 5xx. A write may have taken effect in part.
    timed_out,    ///< The caller's own wait ran out.
    cancelled,    ///< The caller is stopping.
  };

  Kind kind{Kind::invalid};
  std::string message{};
  Remedy remedy{};

  /// False when the same request will fail the same way until someone changes something.
  /// A denial counts as temporary, because an agent that is starting denies valid tokens.
  [[nodiscard]] bool retry_can_help() const {
    return kind != Kind::invalid && kind != Kind::conflict && kind != Kind::redirected &&
           kind != Kind::rejected && kind != Kind::cancelled;
  }

  bool operator==(const Error&) const = default;
};

template <class T = void>
using Result = tl::expected<T, Error>;

[[nodiscard]] inline tl::unexpected<Error> fail(Error error) { return tl::unexpected{std::move(error)}; }

[[nodiscard]] inline tl::unexpected<Error> fail(Error::Kind kind, std::string message) {
  return fail(Error{kind, std::move(message)});
}

}  // namespace consul_sync
