#pragma once

#include <array>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "base/backoff.h"
#include "base/failure_history.h"
#include "consul_sync/agent.h"
#include "target/target.h"

namespace consul_sync {

/// Keeps two blocking queries open on the node's part of the catalog, each with its own thread and
/// connection. Both are needed: the one on services misses a removed check, and the one on checks misses a
/// removed service that has no check. A watch only triggers a new list, and the list decides what to do.
class DriftWatch final : public Follower {
 public:
  DriftWatch(const Agent& agent, TargetListener& listener, std::uint32_t seed);

 private:
  struct Query {
    Watch::Topic topic{};
    std::unique_ptr<Agent> agent;
    std::optional<Result<>> state;  // It is unknown until the first answer.
    FailureHistory failures;        // Only an answered blocking query ends them.
    bool blocking_query_fails{};    // A proxy may pass quick queries and cut off every one that blocks.

    [[nodiscard]] bool works() const { return state && state->has_value(); }
  };

  void run(Query& query, Jitter jitter, const std::stop_token& stop);
  /// Follows the topic until that fails.
  Error follow(Query& query, const NodeName& node, const std::stop_token& stop);
  /// Repeats a blocking query until the topic may have changed, and returns the new index.
  Result<std::uint64_t> await_change(Query& query, const NodeName& node, std::uint64_t known);
  Result<NodeName> find_node(Query& query, const std::stop_token& stop);
  void set_visible_node(const NodeName& node);
  void publish(Query& query, Result<> state);

  TargetListener& listener_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  // This is set while the watch on services works. Only that watch can tell that ACLs hide the node.
  NodeName visible_node_;
  std::array<Query, 2> queries_;
  std::vector<std::jthread> threads_;
};

}  // namespace consul_sync
