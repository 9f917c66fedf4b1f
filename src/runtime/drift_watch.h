#pragma once

#include <array>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "base/backoff.h"
#include "consul_sync/agent.h"

namespace consul_sync {

/// Two blocking queries on the node's part of the catalog, each on a thread and a connection of its own. One
/// misses a removed check, and the other a removed service that has none. They only hint: the agent's lists
/// are the truth.
class DriftWatch {
 public:
  /// Called from the watches' threads.
  struct Listener {
    std::function<NodeName()> known_node;
    std::function<void()> hint;
    std::function<void(const Result<>&)> state;
  };

  DriftWatch(const Agent& agent, Listener listener, std::uint32_t seed);
  DriftWatch(const DriftWatch&) = delete;
  DriftWatch& operator=(const DriftWatch&) = delete;
  ~DriftWatch();

 private:
  struct Lane {
    Watch::Topic topic{};
    std::unique_ptr<Agent> agent;
    std::optional<Result<>> state;  // Unknown until the first answer.
    std::thread thread;

    [[nodiscard]] bool works() const { return state && state->has_value(); }
  };

  void run(Lane& lane, Jitter jitter);
  /// Follows the topic until that fails.
  Error follow(Lane& lane, const NodeName& node);
  Result<NodeName> find_node(Lane& lane);
  void set_visible_node(const NodeName& node);
  void publish(Lane& lane, Result<> state);
  /// False if the watch is stopping.
  bool pause_until(TimePoint until);

  Listener listener_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool stopping_{};
  NodeName visible_node_;  // Set while the watch on services works; only that one can tell a hidden node.
  std::array<Lane, 2> lanes_;
};

}  // namespace consul_sync
