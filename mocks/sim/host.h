#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "consul_sync/reconciler.h"
#include "sim/referee.h"

namespace consul_sync::mocks {

/// The node agent that embeds one owner's reconciler. It can crash, and its tasks live on meanwhile.
class Host {
 public:
  Host(std::string owner, FakeAgent agent, Moment& moments, std::function<void()> after_call);

  [[nodiscard]] const Intent& intent() const { return intent_; }
  [[nodiscard]] Duration lease() const { return lease_; }
  [[nodiscard]] bool is_restored() const { return restored_; }
  /// Whether a reconciler died between a half-applied registration and its retry. No list shows that a check
  /// has kept its old settings, so the next cannot know.
  [[nodiscard]] bool lost_track_of(const ServiceId& id) const { return lost_track_of_.contains(id); }
  /// Null while it is down.
  [[nodiscard]] Reconciler* reconciler() const { return alive_ ? &process_->reconciler : nullptr; }
  [[nodiscard]] Referee* referee() const { return alive_ ? &process_->referee : nullptr; }

  /// With a new reconciler that has been told nothing.
  void start(Duration lease);
  void crash();
  void restore(const std::string& workload);
  /// Restores whatever is left, and says so.
  void restored();
  /// Gives up on the workloads that have never been accepted.
  void withdraw_refused();

  void declare(const std::string& workload, const std::vector<ServiceSpec>& services);
  void remove(const std::string& workload);
  void drain(const std::string& workload, bool on);

  /// Does the next third of a request: takes it, performs it, or completes it. False if none is due.
  bool tick();

 private:
  struct Process {
    Process(SyncOptions options, Host& host, const Secret& token)
        : reconciler(std::move(options)),
          referee(host.agent_, token, host.intent_, host.moments_, host.after_call_) {}

    Reconciler reconciler;
    Referee referee;
    std::set<std::string> told{};
    std::set<std::string> refused{};
    std::optional<Reconciler::Request> request{};
    Reconciler::Completion completion{};
  };

  void tell(const std::string& workload, const std::vector<ServiceSpec>& services, bool should_accept);

  Intent intent_;
  FakeAgent agent_;
  Moment& moments_;
  std::function<void()> after_call_;
  Duration lease_{};
  std::unique_ptr<Process> process_;  // Kept after a crash, which may come in the middle of its request.
  bool alive_{};
  bool restored_{};
  std::set<ServiceId> lost_track_of_;
};

}  // namespace consul_sync::mocks
