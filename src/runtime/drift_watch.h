#pragma once

#include <array>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "base/backoff.h"
#include "base/failure_history.h"
#include "consul_sync/agent.h"

namespace consul_sync {

/// Keeps two blocking queries open on the node's part of the catalog, each with its own thread and
/// connection. Both are needed: the one on services misses a removed check, and the one on checks misses a
/// removed service that has no check. A watch only triggers a new list, and the list decides what to do.
class DriftWatch {
 public:
  /// These are called from the watches' threads.
  struct Listener {
    std::function<NodeName()> known_node;
    std::function<void()> request_list;
    std::function<void(const Result<>&)> state;
  };

  DriftWatch(const Agent& agent, Listener listener, std::uint32_t seed);
  DriftWatch(const DriftWatch&) = delete;
  DriftWatch& operator=(const DriftWatch&) = delete;
  ~DriftWatch();

 private:
  struct Query {
    Watch::Topic topic{};
    std::unique_ptr<Agent> agent;
    std::optional<Result<>> state;  // It is unknown until the first answer.
    FailureHistory failures;        // Only an answered blocking query ends them.
    bool blocking_query_fails{};    // A proxy may pass quick queries and cut off every one that blocks.
    std::thread thread;

    [[nodiscard]] bool works() const { return state && state->has_value(); }
  };

  void run(Query& query, Jitter jitter);
  /// Follows the topic until that fails.
  Error follow(Query& query, const NodeName& node);
  /// Repeats a blocking query until the topic may have changed, and returns the new index.
  Result<std::uint64_t> await_change(Query& query, const NodeName& node, std::uint64_t known);
  Result<NodeName> find_node(Query& query);
  void set_visible_node(const NodeName& node);
  void publish(Query& query, Result<> state);
  /// Returns false if the watch is stopping.
  bool pause_until(TimePoint until);

  Listener listener_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool stopping_{};
  // This is set while the watch on services works. Only that watch can tell that ACLs hide the node.
  NodeName visible_node_;
  std::array<Query, 2> queries_;
};

}  // namespace consul_sync
