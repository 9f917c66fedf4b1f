#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "consul_sync/workload.h"
#include "plan/field_changes.h"

namespace consul_sync {

/// A check that keeps its ID and must still be made anew: the agent would keep its old probe running beside
/// one of another type, and its old status for a new address. Meanwhile it runs under a stand-in's ID.
struct CheckReset {
  CheckId check;
  CheckId stand_in;
  ServiceId holder;  ///< Where it is now, which may be another service of ours.
  /// Left in its place on another service, which must not look healthier until it is updated or removed.
  std::optional<Check> placeholder;
};

// In `Register` and `Update`, the service is what to send, with the status that each check starts in.

struct Register {
  Service service;
  std::vector<CheckReset> resets;
};

struct Update {
  Service service;
  /// Empty if only what the agent does not report has changed (a check's settings, a proxy's config),
  /// or if the write is forced.
  std::vector<FieldChange> changes;
  bool declaration_changed{};  ///< The digest differs. Otherwise this is drift, or forced.
  /// The service, its sidecar or both, where another tool may have set the tags.
  std::vector<ServiceId> keep_catalog_tags;
  std::vector<CheckReset> resets;
  std::vector<CheckId> stale_checks;
};

// In `Remove` and `Evict`, the service is as the agent has it.

struct Remove {
  Service service;
  /// Declared services at the same endpoint. Until one is registered, this one carries the traffic.
  std::vector<ServiceId> successors;
  /// A declared service whose ID differs in case alone. The catalog drops both, so it is written again.
  Boxed<Service> case_twin;
  /// The agent clears the catalog with the token that registered the service. Where it has lost the service,
  /// or that token may be revoked, the service is first registered once more, as critical.
  bool register_first{};
};

/// The removal of an ID that the agent may be unable to address.
struct Evict {
  Service service;
  bool under_way{};  ///< Already critical and waiting to be reaped: nothing is sent.
};

/// A declared service that cannot be written without touching someone else's.
struct Conflict {
  Service service;
  std::string reason;
};

using Action = std::variant<Register, Update, Remove, Evict, Conflict>;

const Service& service_of(const Action& action);

}  // namespace consul_sync
