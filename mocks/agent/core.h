#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "agent/api.h"

namespace consul_sync::mocks {

/// One request, from the HTTP server or from an in-process connection.
struct Call {
  Operation operation{};
  std::string_view id{};
  std::string_view name{};  ///< The service's name, if the request holds it.
  Secret token{};
  bool through_backdoor{};
  Answer<> routed{};  ///< The refusal, if the router or the decoder has refused it.
  /// For a blocking query: whether to answer now.
  std::function<bool(const Api&)> is_ready{};
  Duration wait{};
  std::stop_token stopping{};
  std::vector<std::string> subjects{};  ///< Further IDs and names, since a transaction has many.
  LoggedRequest sent{};                 ///< What the log keeps of a request that came over HTTP.
};

/// The result of a call. The transport delivers it, late or damaged if a fault says so.
struct Exchange {
  enum class Delivery { whole, refused_connection, dropped, garbled, dripped };

  Answer<> answer{};
  Delivery delivery{};
  Duration delay{};
};

/// Guards the node with a lock. It applies the injected faults to each request, and logs the request.
class Core {
 public:
  using Work = std::function<Answer<>(Api&)>;

  explicit Core(FakeOptions options);
  static const std::shared_ptr<Core>& of(const FakeAgent& agent) { return agent.core_; }

  [[nodiscard]] const FakeOptions& options() const { return options_; }
  ManualClock& clock() { return clock_; }

  /// Runs `work` under the lock, unless a fault or a refusal comes first.
  Exchange perform(const Call& call, const Work& work);
  /// The same for a call that another agent serves. `forward` runs without the lock.
  Exchange relay(const Call& call, const std::function<Answer<>()>& forward);

  /// Brings the node up to the clock's time, and then calls `visit` under the lock.
  void with_node(const std::function<void(Node&)>& visit);
  /// The node without the lock, for a simulation that has one thread. `catch_up` brings it up to the clock's
  /// time.
  [[nodiscard]] const Node& unlocked_node() const { return *node_; }
  void catch_up();

  void stop();
  void restart(FakeAgent::Data data);
  void reset();

  void inject(Fault fault);
  std::vector<Fault> faults();
  void clear_faults();
  std::vector<LoggedRequest> requests();
  void clear_requests();

  /// Called under the lock as each request is answered. If set, it takes the place of the log.
  std::function<void(const Call&, int status, const std::optional<Fault>&)> on_request;
  /// If set, an in-process connection calls this to let the delay of a reply pass, and does not move the
  /// clock.
  std::function<void(Duration)> on_delay;

 private:
  using Lock = std::unique_lock<std::mutex>;

  /// Serves a call that no fault has stopped. It returns nothing if the agent stopped meanwhile.
  using Serve = std::function<std::optional<Answer<>>(bool half_apply, Lock& lock)>;

  Exchange exchange(const Call& call, const Serve& serve);
  [[nodiscard]] Answer<> check_not_blocked(const Call& call) const;
  Answer<> answer(const Call& call, const Work& work, bool half_apply);
  /// Returns false if the agent stopped meanwhile.
  bool block(const Call& call, Lock& lock);
  std::optional<Fault> take_fault(const Call& call);
  [[nodiscard]] bool matches(const Fault& fault, const Call& call) const;
  void record(const Call& call, const Exchange& outcome, const std::optional<Fault>& fault);
  void publish();

  std::mutex mutex_;
  std::condition_variable changed_;
  const FakeOptions options_;
  ManualClock clock_;
  std::unique_ptr<Node> node_;  // `reset` replaces it.
  TimePoint next_full_sync_;
  bool running_{true};
  int stops_{};
  std::uint64_t changes_{};  // Grows whenever the answer to a blocking query may have changed.
  std::vector<Fault> faults_;
  std::deque<LoggedRequest> log_;
};

std::unique_ptr<Agent> connect_in_process(std::shared_ptr<Core> core, Secret token, bool through_backdoor);

}  // namespace consul_sync::mocks
