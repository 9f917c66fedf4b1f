#include "config/input/job.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <xxhash.h>

#include "base/host_port.h"
#include "base/text.h"
#include "config/jobspec/messages.h"
#include "config/jobspec/place.h"
#include "config/jobspec/scanning.h"
#include "config/jobspec/stop.h"

namespace consul_sync::input {
namespace {

using jobspec::GroupSpec;
using jobspec::JobSpec;

// Consul stores the default owner, and each service's ID is derived from the default allocation ID. Neither
// of these two functions may therefore ever change its result.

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

/// If all of a job's services ask for one Consul namespace, moves it from the services to the job.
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

bool has_consul_services(const GroupSpec& group) {
  return std::ranges::any_of(units_of(group), [](const jobspec::UnitSpec* unit) {
    return std::ranges::any_of(unit->services, &jobspec::ServiceSpec::in_consul);
  });
}

class JobPlacer {
 public:
  JobPlacer(const JobSpec& job, const Options& options, const Settings& settings,
            jobspec::PlacementContext context, FileResult& result)
      : job_(job),
        options_(options),
        settings_(settings),
        context_(std::move(context)),
        result_(result),
        loaded_(result.loaded = {.kind = Loaded::Kind::job,
                                 .name = job.id.value,
                                 .default_owner = default_owner_of(job, options)}),
        allocation_{.id = options.alloc_id,
                    .index = options.alloc_index.value_or(0),
                    .host_address = options.address,
                    .address = options.alloc_address,
                    .canary = options.canary} {
    if (allocation_.id.empty())
      allocation_.id = uuid_from(options.owner.empty() ? loaded_.default_owner : options.owner);
  }

  void run() {
    for (const auto& group : job_.groups) {
      if (context_.on_any_node) {
        validate_group(group);
      } else if (group.count > 0 && (options_.group.empty() || group.name.value == options_.group)) {
        place_if_feasible(group);
      }
    }
    lift_common_namespace(loaded_);
    add_stop_settings();
    loaded_.probed_node_address = context_.probed_node_address;
  }

 private:
  /// Places the group with made-up ports. They differ from each other, since some rules compare ports.
  void validate_group(const GroupSpec& group) {
    int next_port = highest_port;
    const auto made_up = [&](const std::string& /*task*/, const std::string& /*label*/) {
      return std::max(next_port--, 1);
    };
    auto placed = jobspec::place(job_, group, allocation_, made_up, context_);
    for (const auto* ranges : placed.ranges)
      result_.ranges.push_back(ranges != nullptr ? std::optional{*ranges} : std::nullopt);
    loaded_.workloads.push_back(std::move(placed.workload));
  }

  void place_if_feasible(const GroupSpec& group) {
    const auto mismatch =
        options_.ignore_constraints ? std::nullopt : first_mismatch(job_, group, context_.node);
    // Without a refusal, the note on a group that is ruled out already says what the node lacks.
    if (mismatch && mismatch->is_guess && has_consul_services(group) &&
        (context_.guesses == fields::Guesses::refuse || !mismatch->rules_out))
      context_.diagnostics.add(explain_guess(*mismatch, context_));
    if (mismatch && mismatch->rules_out) {
      rule_out(group, *mismatch);
    } else {
      place(group);
    }
  }

  void add_stop_settings() {
    hcl::Diagnostics warnings;
    const auto stop = jobspec::stop_settings(placed_groups_, context_.node, warnings);
    loaded_.shutdown_delay = stop.shutdown_delay;
    loaded_.kill_signal = stop.kill_signal;
    loaded_.kill_timeout = stop.kill_timeout;
    loaded_.stop_warnings = jobspec::rendered_warnings(warnings);
  }

  void rule_out(const GroupSpec& group, const jobspec::Mismatch& mismatch) {
    // The group is rendered only to learn the names of its services, so a missing port is not an error.
    hcl::Diagnostics discarded;
    jobspec::PlacementContext quiet{
        .node = context_.node, .diagnostics = discarded, .bytes_left = context_.bytes_left, .hints_left = 0};
    const auto no_port = [](const std::string& /*task*/, const std::string& /*label*/) {
      return std::nullopt;
    };
    FilteredGroup filtered{.message = hcl::render(explain(mismatch, group, context_))};
    auto placed = jobspec::place(job_, group, allocation_, no_port, quiet);
    for (auto& service : placed.workload.services) filtered.services.push_back(std::move(service.name));
    context_.bytes_left = std::max<std::size_t>(quiet.bytes_left, 1);
    loaded_.filtered.push_back(std::move(filtered));
  }

  void place(const GroupSpec& group) {
    const auto port_for = [&](const std::string& task, const std::string& label) {
      return dynamic_port(group, task, label);
    };
    auto placed = jobspec::place(job_, group, allocation_, port_for, context_, &loaded_.child_environment);
    for (auto& service : placed.workload.services) {
      if (options_.agent_is_remote && service.address.empty()) service.address = options_.address;
    }
    for (auto& [label, number] : placed.ports)
      loaded_.ports.push_back({group.name.value, std::move(label), number});
    loaded_.workloads.push_back(std::move(placed.workload));
    for (auto& task : placed.tasks) loaded_.tasks.push_back(std::move(task));
    placed_groups_.push_back(&group);
    for (const auto* unit : units_of(group)) warn_of_static_ports(group, *unit);
  }

  /// Returns the number that the options give a port. The narrowest scope wins.
  [[nodiscard]] std::optional<int> port_given_for(const GroupSpec& group, const std::string& task,
                                                  const std::string& label) const {
    const auto in = [&](const std::string& scope) { return scope + "/" + label; };
    for (const auto& key : {in(task), in(group.name.value), in(job_.id.value), in(job_.name), label}) {
      if (const auto found = settings_.ports.find(key); found != settings_.ports.end()) return found->second;
    }
    return {};
  }

  /// A group's port may also be given with the name of any of the group's tasks as its scope.
  [[nodiscard]] std::optional<int> port_given_for_any_task(const GroupSpec& group,
                                                           const std::string& label) const {
    for (const auto& [key, number] : settings_.ports) {
      if (!key.ends_with("/" + label)) continue;
      const auto scope = key.substr(0, key.size() - label.size() - 1);
      if (std::ranges::any_of(group.tasks, [&](const auto& task) { return task.name.value == scope; }))
        return number;
    }
    return {};
  }

  std::optional<int> dynamic_port(const GroupSpec& group, const std::string& task, const std::string& label) {
    if (const auto number = task.empty() ? port_given_for_any_task(group, label) : std::nullopt)
      return number;
    if (const auto number = port_given_for(group, task, label)) return number;
    const auto variable = jobspec::variable_name("NOMAD_HOST_PORT_", label);
    if (const auto found = options_.environment.find(variable); found != options_.environment.end()) {
      const auto number = parse_port(found->second);
      if (!number)
        context_.error({}, fmt::format("{} is {}, which is not a port", variable, in_quotes(found->second)));
      return number;
    }
    if (!options_.pick_port) return {};
    const auto picked = options_.pick_port(group.name.value, task.empty() ? label : task + "/" + label);
    if (!picked) context_.error({}, picked.error().message);
    return picked ? std::optional{*picked} : std::nullopt;
  }

  void warn_of_static_ports(const GroupSpec& group, const jobspec::UnitSpec& unit) const {
    if (!unit.network) return;
    for (const auto& port : unit.network->ports) {
      const auto given = port_given_for(group, unit.name.value, port.label.value);
      if (port.fixed == 0 || !given || *given == port.fixed) continue;
      context_.warn(port.label.range, fmt::format("the port {} is static, so it stays {} whatever {} says",
                                                  in_quotes(port.label.value), port.fixed,
                                                  context_.wording.name(jobspec::Setting::port)));
    }
  }

  const JobSpec& job_;
  const Options& options_;
  const Settings& settings_;
  jobspec::PlacementContext context_;
  FileResult& result_;
  Loaded& loaded_;
  jobspec::Allocation allocation_;
  std::vector<const GroupSpec*> placed_groups_;
};

}  // namespace

void place_job(const JobSpec& job, const Options& options, const Settings& settings,
               const jobspec::Node& node, Purpose purpose, FileResult& result) {
  jobspec::PlacementContext context{node,
                                    result.diagnostics,
                                    *options.wording,
                                    purpose == Purpose::validate,
                                    options.guesses,
                                    options.runs_tasks};
  JobPlacer{job, options, settings, std::move(context), result}.run();
}

}  // namespace consul_sync::input
