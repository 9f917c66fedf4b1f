#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/log.h"
#include "consul_sync/syncer.h"
#include "daemon/declarations.h"
#include "daemon/listener.h"
#include "daemon/liveness.h"
#include "daemon/recent_causes.h"
#include "daemon/report.h"
#include "daemon/signals.h"
#include "daemon/systemd.h"
#include "source/source.h"

namespace consul_sync::daemon {

using Clock = TimePoint::clock;

struct DaemonSettings {
  std::variant<AgentConfig, CatalogConfig> target{};
  SyncOptions
      sync{};  ///< Its logger and callback get the events. They must not block, and neither must `log`.
  source::Sources sources{};
  /// Fails for a workload that this process cannot keep in sync with the settings that it was given.
  std::function<Result<>(const Workload&)> admit{};
  std::optional<Listener> listener{};
  SystemdSettings systemd{};
  Descriptor presence{};      ///< From `announce_presence`.
  bool ready_needs_health{};  ///< Whether readiness also requires every service to be passing.
  bool notice_loss_soon{};    ///< Whether a wiped agent must be noticed within seconds, even without watches.

  Log log{};
  std::function<std::uint64_t()> dropped_log_lines{};
  /// Returns the message with advice on how the user applies the remedy.
  std::function<std::string(std::string message, Remedy)> with_advice{};
  std::string denial_note{};  ///< This is logged if the first service that fails was denied by ACLs.
};

/// What `run` and `exec` share: the sources, the syncer and the listener. The main thread owns it, and calls
/// `wait` in a loop.
class Daemon {
 public:
  Daemon(Signals signals, DaemonSettings settings);
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;
  ~Daemon();

  struct Happenings {
    std::vector<Signal> signals;  ///< Without SIGCHLD.
    std::vector<ProcessChange> processes;
  };

  /// Blocks until the deadline, a signal, a `restart_requested` event, or work for the sources.
  /// It then does that work.
  Happenings wait(TimePoint deadline);

  // These must not be called after `remove_all`.
  [[nodiscard]] Syncer& syncer();
  /// Reads every source again.
  void reload();
  /// Compares the services with the agent's soon.
  void resync();
  /// The longest delay that an input declares.
  [[nodiscard]] std::optional<Duration> declared_shutdown_delay() const;

  /// Tells systemd that the process is about to end.
  void report_stopping() { systemd_.report_stopping(); }
  /// Stops following the sources, and begins to remove every service. Each removal is logged with the reason.
  void remove_all(std::string reason);
  /// Succeeds if the agent has confirmed every removal, and otherwise says what is left. After a success the
  /// daemon never contacts the agent again, so it cannot disturb a process that takes its place.
  Result<> confirm_removals();

  /// Ends the syncing, and leaves the services as they are. No request starts after this call.
  void stop_syncing();

  // Any thread may call these.
  [[nodiscard]] Report report() const;
  [[nodiscard]] std::uint64_t count_of(Event::Kind kind) const;
  void log(LogLevel level, const std::string& message) const { settings_.log(level, message); }

  /// Whether someone may be waiting for the services to pass: a client of `/readyz`, or systemd.
  [[nodiscard]] bool is_awaited() const { return listener_.has_value() || systemd_.is_starting(); }

 private:
  struct Syncing;

  SyncOptions sync_options();
  void poll_sources();
  void follow_up_events();
  void explain(Event& event) const;
  void on_event(Event event);
  void log_denial_note(const Event& event);

  DaemonSettings settings_;
  Signals signals_;
  Notifier event_needs_attention_;
  Liveness liveness_;
  SystemdNotifier systemd_;
  std::set<WorkloadId> unconfirmed_;  ///< After `remove_all`, the workloads that may still be on the agent.

  mutable std::mutex mutex_;  ///< The main thread changes the next three only under this lock.
  Report state_;              ///< The parts of a report that do not come from the syncer.
  std::string reason_for_drain_;
  RecentCauses causes_;
  std::unique_ptr<Syncing> syncing_;
  // The event thread adds to these under the lock, and the main thread empties them.
  std::set<WorkloadId> repaired_;
  std::set<std::pair<WorkloadId, CheckId>> changed_checks_;

  std::optional<Listener> listener_;
};

}  // namespace consul_sync::daemon
