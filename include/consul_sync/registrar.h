#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "consul_sync/result.h"
#include "consul_sync/workload.h"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}

namespace consul_sync {

/// Something that happened. The IDs and the name are empty if it concerns no single service.
struct Event {
  enum class Kind {
    registered,
    updated,
    repaired,  ///< A service was written again, because the agent had lost or changed it.
    removed,
    evicted,    ///< The agent cannot deregister a service's ID, so it was made critical for Consul to reap.
    failed,     ///< Something went wrong, such as a write, a lease renewal or a declaration.
    contested,  ///< Another process with the same owner keeps undoing our writes.
    health_changed,
    restart_requested,  ///< A check with a `CheckRestart` has failed for long enough.
    agent_failed,
    agent_recovered,
    watch_failed,  ///< Until the watches recover, only the periodic pass finds changes that others make.
    watch_recovered,
    role_changed,    ///< A role is to be granted or withdrawn, or its first probe has failed.
    writer_changed,  ///< This process or another has become the writer of the external services.
    warning,         ///< Nothing has failed, but an operator should know.
    drained,         ///< The services of a workload that was given to `begin_drain` are gone.
  };

  Kind kind{};
  WorkloadId workload{};
  ServiceId service{};
  std::string service_name{};
  std::string message{};  ///< A whole sentence, with the reason.
  int repeats{};          ///< How many times in a row the same failure has happened before.
  /// For `health_changed` and `restart_requested`: the check, with its health and output.
  std::optional<CheckState> check{};
  Remedy remedy{};     ///< For a failure: a setting that would solve it.
  std::string task{};  ///< The service's task. It is empty for a service of a whole group.
};

enum class SyncState { pending, synced, failing };

struct RoleStatus {
  std::string name{};
  bool held{};                            ///< Whether the agent has the service with this role.
  std::optional<bool> probe_succeeded{};  ///< The last result. It is unset before the first.
  std::string output{};
  bool flapping{};  ///< The role has been withdrawn so often that grants are delayed.
};

struct ServiceStatus {
  WorkloadId workload{};
  ServiceId id{};
  std::string name{};
  SyncState state{};
  bool leaving{};                    ///< It is no longer declared, and is not yet gone from the agent.
  std::optional<Error> error{};      ///< It is set while the state is `failing`.
  std::vector<CheckState> checks{};  ///< As last seen, with maintenance and other parties' checks.
  Health health{Health::critical};   ///< The worst of the checks; critical while unregistered.
  bool node_in_maintenance{};        ///< The agent shows this only to a token with `node:read`.
  std::vector<RoleStatus> roles{};
  std::string task{};
  std::optional<TimePoint> read_at{};  ///< When the agent was last read. It is unset before the first time.
};

/// A check of an external service that one process fails and another passes. It counts as passing.
struct DisputedCheck {
  ServiceId service{};
  CheckId check{};
  bool writer_fails{};  ///< Otherwise it is the standby that fails it.
};

/// The processes that sync one owner's external services elect one of them, the writer. The others stand by.
struct WriterStatus {
  bool is_this_process{};
  std::optional<std::string> writer{};   ///< Its process and host. It is unset if none is known to be alive.
  std::optional<Error> error{};          ///< Why this process cannot take part in the election just now.
  std::optional<std::string> standby{};  ///< The process that gives the writer a second opinion, if any.
  std::vector<DisputedCheck> disputed_checks{};
  /// The services that another writer has registered or removed against this process's declarations. This
  /// process leaves them as they are, until its declarations change or `resync` is called.
  std::vector<ServiceId> disputed_services{};
};

/// When a registered service of our owner is removed, once nothing declares it.
enum class Removal {
  now,
  after_maintenance,  ///< While it is in maintenance mode it stays registered, and gets no traffic.
  never,
};

struct SyncOptions {
  Owner owner{};
  /// Take over a service that has no owner and holds an ID that we declare.
  bool adopt{};
  /// Treat these former owners' services as ours: replace those that we declare, and remove the rest.
  std::vector<Owner> adopt_from{};
  /// Unless this is zero, each service gets a lease: a TTL check that this process keeps passing. Services
  /// then turn critical this long after the process dies, and Consul later reaps them.
  Duration lease{};
  /// The time between passes. A pass lists the agent and repairs what differs. By default there is one every
  /// 2 minutes while the watches work, and every 30 seconds otherwise.
  std::optional<Duration> resync_interval{};
  /// Whether a `Syncer` keeps two blocking queries open (the watches), to learn at once of changes by others.
  bool watch{true};
  /// This may call the registrar. A `Syncer` calls it from a thread that does nothing else, with the signal
  /// mask of the thread that made the syncer. It may also destroy a `Syncer`.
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
  /// If set, `hold_removals` delays no single removal for longer than this, however often it is called.
  std::optional<Duration> longest_removal_hold{};
  /// Like `adopt`, but only for a service that also has the declared name and port. A service with no owner
  /// and another ID, at the same name, address and port, hands on its health and maintenance mode, and stays.
  bool adopt_matching{};
  /// Remove every service `after_maintenance`. Otherwise that holds only for `remove_now`.
  bool keep_maintenance{};
  /// If set, this decides for each service as the agent lists it. It is called as `is_alive` is.
  std::function<Removal(const Service&)> removal_of{};
  /// Whether a `Syncer` runs each `LocalScriptProbe` itself. It waits only for the processes that it started.
  bool run_scripts{};
  /// Whether a `Syncer` also keeps each event for `take_events`.
  bool queue_events{};
};

/// The interface through which a program declares its services. No call waits on the network. `Syncer` is the
/// implementation for production, and `Reconciler` is the one for tests that control the clock.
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

  /// Says that everything is declared, so that the owner's other services on the agent may be removed. If a
  /// workload has only ever been refused, some of those may be its own, so they stay until it is accepted or
  /// removed.
  virtual void restored() = 0;
  /// Names the sources that exist and cannot be read. No other source may take the IDs of their registered
  /// services. A later call replaces the names.
  virtual void reserve_sources(std::set<std::string> sources) = 0;

  /// Removes no service for this long, so that services can move between workloads without a gap.
  /// A later call replaces the wait.
  virtual void hold_removals(Duration duration) = 0;
  /// Like `remove`, but `hold_removals` does not delay it. Use it for a workload that has stopped serving.
  /// A service that an operator has put into maintenance mode stays registered until the mode ends.
  /// If the workload is set again before its services are gone, they count as `restarted`.
  virtual void remove_now(const WorkloadId& workload) = 0;
  /// Like `remove_now`, and raises a `drained` event once the agent has confirmed that the services get no
  /// traffic. The error is `not_found` if this registrar was never given the workload.
  virtual Result<> begin_drain(const WorkloadId& workload) = 0;

  /// Says that a task has been started again, or every task if the name is empty. Its services keep their IDs
  /// and maintenance mode. Their checks are critical until they next pass, and each `CheckRestart` gets its
  /// grace period again.
  virtual Result<> restarted(const WorkloadId& workload, const std::string& task) = 0;

  /// Swaps a canary's tags and meta for the usual ones, in place. A later `set` does not undo that.
  virtual Result<> promote(const WorkloadId& workload) = 0;

  /// Reports on one TTL check. `check` is its ID, its name, or `SERVICE/NAME`; a check with no name goes by
  /// its service's. The error is `invalid` if that fits several checks.
  virtual Result<> update_ttl(const WorkloadId& workload, const std::string& check, Health health,
                              std::string output) = 0;

  /// Reports one result of a role's probe, for the workload's services that have this name or ID. If results
  /// stop coming, the service's lease is no longer renewed. From the first call on, a `Syncer` leaves that
  /// role's probe to the caller.
  virtual Result<> update_role(const WorkloadId& workload, const std::string& service,
                               const std::string& role, bool succeeded, const std::string& output) = 0;

  virtual Result<> enable_maintenance(const WorkloadId& workload, std::string reason) = 0;
  virtual Result<> disable_maintenance(const WorkloadId& workload) = 0;

  /// Asks for a full pass soon. Calls in quick succession are merged.
  virtual void resync() = 0;

  /// Returns the services that are declared or leaving, in order of ID.
  [[nodiscard]] virtual std::vector<ServiceStatus> status() const = 0;
  [[nodiscard]] virtual std::vector<ServiceStatus> status(const WorkloadId& workload) const = 0;

  /// Returns the workload's services as they are to be registered. They and their checks have their IDs.
  [[nodiscard]] virtual std::vector<Service> services(const WorkloadId& workload) const = 0;

  /// Returns why the agent cannot be read just now, if it cannot.
  [[nodiscard]] virtual std::optional<Error> agent_error() const = 0;
};

}  // namespace consul_sync
