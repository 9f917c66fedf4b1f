#include "config/input/job.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <xxhash.h>

#include "base/text.h"
#include "config/jobspec/place.h"
#include "config/jobspec/scanning.h"

namespace consul_sync::input {
namespace {

using jobspec::GroupSpec;
using jobspec::JobSpec;

// The default owner and the default allocation ID are stored in Consul, the second through each service's ID.

Owner default_owner_of(const JobSpec& job, const Options& options) {
  auto owner = fmt::format("job:{}/{}", jobspec::escaped_part(job.nomad_namespace),
                           jobspec::escaped_part(job.id.value));
  if (!options.group.empty()) owner += ",group=" + jobspec::escaped_part(options.group);
  if (!options.alloc_id.empty()) owner += ",alloc=" + jobspec::escaped_part(options.alloc_id);
  if (options.alloc_index) owner += fmt::format(",index={}", *options.alloc_index);
  return owner;
}

std::string uuid_from(const Owner& owner) {
  const auto hash = XXH3_128bits(owner.str().data(), owner.str().size());
  auto uuid = fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
  for (const std::size_t dash : {8U, 13U, 18U, 23U}) uuid.insert(dash, 1, '-');
  return uuid;
}

void lift_common_namespace(Loaded& job) {
  std::set<std::string> asked;
  for (const auto& workload : job.workloads) {
    for (const auto& service : workload.services) asked.insert(service.consul_namespace);
  }
  if (asked.contains("default")) asked.erase("");
  if (asked.size() != 1) return;
  job.consul_namespace = *asked.begin();
  for (auto& workload : job.workloads) {
    for (auto& service : workload.services) service.consul_namespace.clear();
  }
}

class JobPlacer {
 public:
  JobPlacer(const JobSpec& job, const Options& options, const Flags& flags, jobspec::Placing placing)
      : job_(job),
        options_(options),
        flags_(flags),
        placing_(placing),
        loaded_{
            .kind = Loaded::Kind::job, .name = job.id.value, .default_owner = default_owner_of(job, options)},
        allocation_{.id = options.alloc_id,
                    .index = options.alloc_index.value_or(0),
                    .host_address = options.address,
                    .address = options.alloc_address,
                    .canary = options.canary} {
    if (allocation_.id.empty())
      allocation_.id = uuid_from(options.owner.empty() ? loaded_.default_owner : options.owner);
  }

  Loaded run() && {
    for (const auto& group : job_.groups) {
      if (group.count == 0 || (!options_.group.empty() && group.name.value != options_.group)) continue;
      const auto mismatch =
          options_.ignore_constraints ? std::nullopt : first_mismatch(job_, group, placing_.node);
      if (mismatch) {
        rule_out(group, *mismatch);
      } else {
        place(group);
      }
    }
    lift_common_namespace(loaded_);
    return std::move(loaded_);
  }

 private:
  void rule_out(const GroupSpec& group, const jobspec::Mismatch& mismatch) {
    // Its services' names are worked out as for any other group; what that lacks is no fault here.
    hcl::Diagnostics unheard;
    jobspec::Placing aside{placing_.node, unheard, placing_.bytes_left, 0};
    const auto no_port = [](const std::string& /*task*/, const std::string& /*label*/) {
      return std::nullopt;
    };
    FilteredGroup filtered{.message = hcl::render(explain(mismatch, group, placing_))};
    auto placed = jobspec::place(job_, group, allocation_, no_port, aside);
    for (auto& service : placed.workload.services) filtered.services.push_back(std::move(service.name));
    placing_.bytes_left = std::max<std::size_t>(aside.bytes_left, 1);
    loaded_.filtered.push_back(std::move(filtered));
  }

  void place(const GroupSpec& group) {
    const auto port_for = [&](const std::string& task, const std::string& label) {
      return dynamic_port(group, task, label);
    };
    auto placed = jobspec::place(job_, group, allocation_, port_for, placing_, &loaded_.child_environment);
    for (auto& [label, number] : placed.ports)
      loaded_.ports.push_back({group.name.value, std::move(label), number});
    loaded_.workloads.push_back(std::move(placed.workload));

    for (const auto* unit : units_of(group)) {
      loaded_.shutdown_delay = std::max(loaded_.shutdown_delay, unit->shutdown_delay);
      warn_of_static_ports(group, *unit);
    }
  }

  /// What `--port` says of a label, where the narrowest scope wins.
  [[nodiscard]] std::optional<int> flag_for(const GroupSpec& group, const std::string& task,
                                            const std::string& label) const {
    const auto in = [&](const std::string& scope) { return scope + "/" + label; };
    for (const auto& key : {in(task), in(group.name.value), in(job_.id.value), in(job_.name), label}) {
      if (const auto found = flags_.ports.find(key); found != flags_.ports.end()) return found->second;
    }
    return {};
  }

  /// A task's name also scopes the ports of its group.
  [[nodiscard]] std::optional<int> flag_of_any_task(const GroupSpec& group, const std::string& label) const {
    for (const auto& [key, number] : flags_.ports) {
      if (!key.ends_with("/" + label)) continue;
      const auto scope = key.substr(0, key.size() - label.size() - 1);
      if (std::ranges::any_of(group.tasks, [&](const auto& task) { return task.name.value == scope; }))
        return number;
    }
    return {};
  }

  std::optional<int> dynamic_port(const GroupSpec& group, const std::string& task, const std::string& label) {
    if (const auto number = task.empty() ? flag_of_any_task(group, label) : std::nullopt) return number;
    if (const auto number = flag_for(group, task, label)) return number;
    const auto variable = jobspec::variable_name("NOMAD_HOST_PORT_", label);
    if (const auto found = options_.environment.find(variable); found != options_.environment.end()) {
      const auto number = parse_port(found->second);
      if (!number)
        placing_.error({}, fmt::format("{} is {}, which is not a port", variable, in_quotes(found->second)));
      return number;
    }
    if (!options_.pick_port) return {};
    const auto picked = options_.pick_port(group.name.value, task.empty() ? label : task + "/" + label);
    if (!picked) placing_.error({}, picked.error().message);
    return picked ? std::optional{*picked} : std::nullopt;
  }

  void warn_of_static_ports(const GroupSpec& group, const jobspec::UnitSpec& unit) const {
    if (!unit.network) return;
    for (const auto& port : unit.network->ports) {
      const auto given = flag_for(group, unit.name.value, port.label.value);
      if (port.fixed == 0 || !given || *given == port.fixed) continue;
      placing_.warn(port.label.range,
                    fmt::format("the port {} is static, so it stays {} whatever --port says",
                                in_quotes(port.label.value), port.fixed));
    }
  }

  const JobSpec& job_;
  const Options& options_;
  const Flags& flags_;
  jobspec::Placing placing_;
  Loaded loaded_;
  jobspec::Allocation allocation_;
};

}  // namespace

Loaded place_job(const JobSpec& job, const Options& options, const Flags& flags, const jobspec::Node& node,
                 hcl::Diagnostics& diagnostics) {
  return JobPlacer{job, options, flags, {node, diagnostics}}.run();
}

}  // namespace consul_sync::input
