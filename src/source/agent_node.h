#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>

#include "base/log.h"
#include "consul_sync/connect.h"
#include "source/source.h"

namespace consul_sync::source {

/// The node of the agent that services go to. Clients get its address for every service that has none, so the
/// checks that consul-sync generates must probe that address. The agent is first asked when an answer is
/// needed. Any thread may call any method, and a call may block for as long as one question takes.
class AgentNode {
 public:
  AgentNode(AgentConfig agent, Log log);

  /// Returns the address that the agent last told. If it has told none, this is a guess: the host at which a
  /// remote agent is reached, or else the address of this host's default route.
  [[nodiscard]] std::string address();
  /// Whether the agent runs on another host, or in another network namespace.
  [[nodiscard]] bool is_remote();

  /// Asks again if that is due, because the agent may have come up or moved.
  void refresh(TimePoint now);
  [[nodiscard]] TimePoint next_refresh() const;
  /// How often the address has changed since it was first needed.
  [[nodiscard]] std::size_t changes() const;

 private:
  void ask(TimePoint now);
  [[nodiscard]] std::string guess() const;
  [[nodiscard]] bool is_reached_on_this_host() const;

  AgentConfig agent_;
  Log log_;
  mutable std::mutex mutex_;
  std::string address_;  ///< Empty until the first question.
  bool is_told_{};
  bool has_warned_{};
  TimePoint next_refresh_{TimePoint::max()};
  std::size_t changes_{};
};

/// Returns a source that is reloaded whenever the node's address changes. Its `poll` can block.
std::unique_ptr<Source> following_address(std::unique_ptr<Source> source, std::shared_ptr<AgentNode> node);

}  // namespace consul_sync::source
