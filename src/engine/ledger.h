#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/failure_history.h"
#include "model/claims.h"

namespace consul_sync {

/// A wish to begin maintenance mode, with its reason, or without one to end it.
struct MaintenanceWish {
  std::optional<std::string> reason;
  bool operator==(const MaintenanceWish&) const = default;
};

/// One service that is declared or leaving, and how far it has got.
struct Entry : Registration {
  enum class Progress {
    declared,  ///< To be written, or removed, because of what was declared.
    drifted,   ///< To be written again, because the agent has lost or changed it.
    written,   ///< The agent has accepted it, and no list has shown it yet.
    listed,    ///< A list has shown it whole.
  };

  bool leaving{};
  Progress progress{};
  bool ever_listed{};
  bool force{};          ///< Write it even if it looks right.
  bool has_old_token{};  ///< The connection's token has changed since it was written.
  std::optional<MaintenanceWish> maintenance{};
  FailureHistory failures{};

  /// Rises with each change of what is wanted, so that the reply to an older write cannot settle it.
  std::uint64_t revision{};
  /// How many passes had begun at the last change, and at the last failed write. Only a later one is true.
  std::uint64_t passes_at_change{};
  std::uint64_t passes_at_failure{};

  /// Has it written again, though it looks right.
  void rewrite() {
    force = true;
    progress = Progress::declared;
    ++revision;
  }

  [[nodiscard]] bool is_written() const {
    return progress == Progress::written || progress == Progress::listed;
  }
  [[nodiscard]] bool is_synced() const { return !leaving && is_written() && !maintenance; }
};

/// What has been declared, and what no longer is and has yet to leave the agent.
class Ledger {
 public:
  /// The entries that a call has changed, and that now need work.
  using Touched = std::vector<Entry*>;

  Ledger(Owner owner, Duration lease) : owner_(std::move(owner)), lease_(lease) {}

  Result<Touched> set(Workload workload);
  Touched remove(const WorkloadId& workload);
  Result<Touched> promote(const WorkloadId& workload);
  Result<Touched> set_maintenance(const WorkloadId& workload, const MaintenanceWish& wish);

  /// A service of ours that nothing in this run has declared.
  Entry& add_leftover(const Service& registered);
  /// A leaving service is gone.
  void forget(const ServiceId& id);

  [[nodiscard]] Entry* find(const ServiceId& id);
  [[nodiscard]] std::map<ServiceId, Entry>& entries() { return entries_; }
  [[nodiscard]] const std::map<ServiceId, Entry>& entries() const { return entries_; }
  [[nodiscard]] const std::set<ServiceId>& ids_of(const WorkloadId& workload) const;

  /// The declared entry whose service, or whose sidecar, has this ID.
  [[nodiscard]] const Entry* holder_of(const ServiceId& id) const;
  /// The declared entries with this service's name, address and port.
  [[nodiscard]] std::vector<const Entry*> declared_at_endpoint_of(const Service& service) const;
  [[nodiscard]] std::vector<Secret> tokens() const;

  /// Why the workload's last `set` was refused, if it was.
  [[nodiscard]] std::optional<Error> refusal_of(const WorkloadId& workload) const;
  /// Whether some workload has only ever been refused, so that its services cannot be told from leftovers.
  [[nodiscard]] bool has_unknown_workload() const;

 private:
  struct Record {
    std::set<ServiceId> ids;  // Declared and leaving.
    bool declared{};
    Boxed<Workload> canary;  // Kept for promotion.
    std::optional<std::string> maintenance;
  };

  Result<std::vector<Registration>> admit(Workload workload) const;
  Result<Record*> declared_record(const WorkloadId& workload);
  void claim(const Registration& registration);
  void release(const Entry& entry);
  void declare(Registration registration, Touched& touched);
  void retire(Entry& entry, Touched& touched);
  void retire_sidecar(const Entry& parent, Touched& touched);
  Entry& enter(Registration registration);
  void unlist(const Entry& entry);

  Owner owner_;
  Duration lease_;
  std::map<ServiceId, Entry> entries_;
  std::map<WorkloadId, Record> workloads_;
  std::map<WorkloadId, Error> refusals_;
  Claims claims_;
  std::set<std::pair<std::size_t, ServiceId>> by_endpoint_;  // The declared ones.
};

}  // namespace consul_sync
