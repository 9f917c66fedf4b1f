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

/// The host's port for a dynamic one, if it is known. `task` is empty for a port of the group.
using PortSource = std::function<std::optional<int>(const std::string& task, const std::string& label)>;

struct PlacedGroup {
  Workload workload{};
  std::vector<std::pair<std::string, int>> ports{};  ///< On the host, by label.
};

/// The services of one allocation of a group, which are valid unless `placing` is told of an error. Of
/// `allocation`, the ports and the node are not looked at. Its `NOMAD_*` variables are added to
/// `environment`.
PlacedGroup place(const JobSpec& job, const GroupSpec& group, const Allocation& allocation,
                  const PortSource& ports, Placing& placing,
                  std::map<std::string, std::string>* environment = nullptr);

/// The first of the job's, the group's and its tasks' demands that the node does not meet.
std::optional<Mismatch> first_mismatch(const JobSpec& job, const GroupSpec& group, const Node& node);

/// Says which constraint rules the group out, and what the node has instead.
hcl::Diagnostic explain(const Mismatch& mismatch, const GroupSpec& group, Placing& placing);

/// Part of every service's ID, and so a stored format.
WorkloadId workload_id(const JobSpec& job, const GroupSpec& group, const Allocation& allocation);

/// Escapes `%` and the separators of workload IDs and owners, so that joined parts can be told apart.
std::string escaped_part(std::string_view part);

}  // namespace consul_sync::jobspec
