#pragma once

#include <cstddef>
#include <string_view>

namespace consul_sync {

/// The ways in which targets differ, for the code that serves them all. The defaults describe a Consul agent.
struct Traits {
  std::string_view name{"agent"};          ///< For messages, as in "the agent had lost it".
  std::string_view place{"on the agent"};  ///< For messages, as in "its port had changed on the agent".
  std::size_t batch_size{1};               ///< How many writes or reports the target can use at once.
  bool writes_conditionally{};  ///< A write fails if someone else has changed its service since the list.
  bool elects_writer{};         ///< A long-running process may write only while its `Follower` says so.
  bool reaps{true};  ///< The target itself removes a service that has been critical for long enough.
  bool holds_external_services{};  ///< Every service must have a `node`. Otherwise none may.
};

}  // namespace consul_sync
