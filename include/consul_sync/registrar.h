#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "consul_sync/result.h"
#include "consul_sync/workload.h"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}

namespace consul_sync {

/// Something that happened. The IDs and the name are empty where it concerns the agent as a whole.
struct Event {
  enum class Kind {
    registered,
    updated,
    repaired,  ///< Written again, because the agent had lost or changed it.
    removed,
    evicted,
    failed,     ///< A service could not be written, or a workload was refused.
    contested,  ///< Another process with the same owner keeps undoing our writes.
    health_changed,
    restart_requested,  ///< A check with a `CheckRestart` has failed for long enough.
    agent_failed,
    agent_recovered,
    watch_failed,  ///< Drift is now found by the periodic pass alone.
    watch_recovered,
  };

  Kind kind{};
  WorkloadId workload{};
  ServiceId service{};
  std::string service_name{};
  std::string message{};  ///< A whole sentence, with the reason.
  int repeats{};          ///< How often this same failure came just before.
  /// For `health_changed` and `restart_requested`: the check, with its health and output.
  std::optional<CheckState> check{};
  Remedy remedy{};
};

enum class SyncState { pending, synced, failing };

struct ServiceStatus {
  WorkloadId workload{};
  ServiceId id{};
  std::string name{};
  SyncState state{};
  bool leaving{};                    ///< No longer declared, and not yet gone from the agent.
  std::optional<Error> error{};      ///< Set while failing.
  std::vector<CheckState> checks{};  ///< As last seen, with maintenance and other parties' checks.
  Health health{Health::critical};   ///< The worst of the checks; critical while unregistered.
};

struct SyncOptions {
  Owner owner{};
  /// Take over a service that has no owner and holds an ID that we declare.
  bool adopt{};
  /// Treat these former owners' services as ours: replace those we declare and remove the rest.
  std::vector<Owner> adopt_from{};
  /// Unless zero, services turn critical this long after the process dies, and Consul then reaps them.
  Duration lease{};
  /// The time between full passes. By default 2 minutes while the watches work, and 30 seconds otherwise.
  std::optional<Duration> resync_interval{};
  /// Whether a `Syncer` keeps two blocking queries open, to learn of drift at once.
  bool watch{true};
  /// May call back into the registrar. A `Syncer` calls it from a thread that does nothing else.
  std::function<void(const Event&)> on_event{};
  std::shared_ptr<spdlog::logger> logger{};
  /// Seeds the jitter. By default it is random.
  std::optional<std::uint32_t> seed{};
  /// If set, leases are renewed only while this returns true, so that a program that hangs loses its traffic.
  /// It is called with the registrar's lock held: it must return at once, and must not call the registrar.
  std::function<bool()> is_alive{};
  /// Set this to text that no other process has, such as a random number, where a new process with the same
  /// owner may start before the old one has drained. The old one then leaves the new one's services alone.
  std::string instance{};
};

/// What a node agent tells consul-sync. No call waits on the network. `Syncer` is the implementation for
/// production, and `Reconciler` the one for tests that hold the clock.
class Registrar {
 public:
  Registrar() = default;
  Registrar(const Registrar&) = delete;
  Registrar& operator=(const Registrar&) = delete;
  virtual ~Registrar() = default;

  /// Declares a workload, or replaces the one with its ID. An invalid workload changes nothing; its error
  /// is returned, and also raised as an event.
  virtual Result<> set(Workload workload) = 0;
  virtual void remove(const WorkloadId& workload) = 0;

  /// Everything is declared: what an earlier run left on the agent may now be removed. That still waits while
  /// a workload has only ever been refused, until it is accepted or removed, since its services would go too.
  virtual void restored() = 0;

  /// Removes no service for this long, so that services can move between workloads without a gap.
  /// A later call replaces the wait.
  virtual void hold_removals(Duration duration) = 0;

  /// Swaps a canary's tags and meta for the usual ones, in place.
  virtual Result<> promote(const WorkloadId& workload) = 0;

  /// Reports on the workload's TTL checks that have this name or ID.
  virtual Result<> update_ttl(const WorkloadId& workload, const std::string& check, Health health,
                              std::string output) = 0;

  virtual Result<> enable_maintenance(const WorkloadId& workload, std::string reason) = 0;
  virtual Result<> disable_maintenance(const WorkloadId& workload) = 0;

  /// Asks for a full pass soon. Calls in quick succession are merged.
  virtual void resync() = 0;

  /// The services that are declared or leaving, in order of ID.
  [[nodiscard]] virtual std::vector<ServiceStatus> status() const = 0;
  [[nodiscard]] virtual std::vector<ServiceStatus> status(const WorkloadId& workload) const = 0;

  /// Why the agent cannot be read just now, if it cannot.
  [[nodiscard]] virtual std::optional<Error> agent_error() const = 0;
};

}  // namespace consul_sync
