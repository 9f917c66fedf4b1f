#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "consul_sync/result.h"
#include "consul_sync/workload.h"

namespace consul_sync {

/// What must happen to one service for the agent to equal what is declared.
struct Change {
  enum class Kind {
    add,
    update,
    remove,
    conflict,  ///< The service cannot be written, because one of its IDs belongs to someone else.
  };

  /// One field that differs, such as `port` or `meta.version`. An absent value is `std::monostate`.
  struct Field {
    using Value = std::variant<std::monostate, bool, std::int64_t, std::string, std::vector<std::string>>;

    std::string name{};
    Value before{};
    Value after{};
    bool operator==(const Field&) const = default;
  };

  Kind kind{};
  ServiceId id{};
  std::string name{};
  WorkloadId workload{};  ///< It is empty for a removal.
  /// For an update, what differs. It is empty if only something that the agent does not report has changed,
  /// such as a check's interval.
  std::vector<Field> fields{};
  std::optional<Error> error{};  ///< For a conflict, the reason.
  bool operator==(const Change&) const = default;
};

/// `SyncOptions` explains the first three fields.
struct PlanOptions {
  Owner owner{};
  bool adopt{};
  std::vector<Owner> adopt_from{};
  bool prune{true};  ///< Removes the owner's services that no workload declares.
};

/// Compares workloads with what `Agent::services` and `Agent::checks` returned, as `consul-sync plan` does.
/// Removals come last. It sends no request, and fails only if a workload or the owner is invalid.
[[nodiscard]] Result<std::vector<Change>> plan_changes(const std::vector<Workload>& workloads,
                                                       std::vector<Service> services,
                                                       std::vector<CheckState> checks,
                                                       const PlanOptions& options);

}  // namespace consul_sync
