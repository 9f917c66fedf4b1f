#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "config/jobspec/runtime.h"
#include "consul_sync/jobspec.h"

namespace consul_sync::jobspec {

/// Returns the host's number for a dynamic port, if it is known. `task` is empty for a port of the group.
using PortSource = std::function<std::optional<int>(const std::string& task, const std::string& label)>;

struct PlacedGroup {
  Workload workload{};
  std::vector<std::pair<std::string, int>> ports{};  ///< Each port's label, and its number on the host.
  /// Where each service of the workload was written. Null for a service that could not be rendered in full.
  std::vector<const fields::ServiceRanges*> ranges{};
  std::vector<Task> tasks{};  ///< Only for a caller that runs the tasks.
};

/// Renders the services of one allocation of a group. They are valid unless `context` has errors afterwards.
/// The ports and the node come from `ports` and `context`, and not from `allocation`. The allocation's
/// `NOMAD_*` variables are added to `environment`.
PlacedGroup place(const JobSpec& job, const GroupSpec& group, const Allocation& allocation,
                  const PortSource& ports, PlacementContext& context,
                  std::map<std::string, std::string>* environment = nullptr);

/// Returns the first constraint of the job, the group or its tasks that the node does not meet. Failing that,
/// returns one that takes a guess.
std::optional<Mismatch> first_mismatch(const JobSpec& job, const GroupSpec& group, const Node& node);

/// Says which fact of the node would decide the constraint.
hcl::Diagnostic explain_guess(const Mismatch& mismatch, const PlacementContext& context);

/// Says which constraint rules the group out, and what the node has instead.
hcl::Diagnostic explain(const Mismatch& mismatch, const GroupSpec& group, PlacementContext& context);

/// The result is hashed into every service's ID, which Consul stores, so its format must never change.
WorkloadId workload_id(const JobSpec& job, const GroupSpec& group, const Allocation& allocation);

/// Escapes `%` and the separators of workload IDs and owners, so that joined parts can be told apart.
std::string escaped_part(std::string_view part);

}  // namespace consul_sync::jobspec
