#include "config/jobspec/place.h"

#include <algorithm>
#include <deque>
#include <set>

#include <fmt/format.h>

#include "base/encodings.h"
#include "base/host_port.h"
#include "base/text.h"
#include "config/jobspec/render.h"
#include "config/jobspec/scanning.h"
#include "config/jobspec/task.h"

namespace consul_sync::jobspec {
namespace {

Builtins allocation_variables(const JobSpec& job, const GroupSpec& group, const Allocation& allocation,
                              const Node& node) {
  constexpr std::size_t short_id_length = 8;
  return {
      {"NOMAD_ALLOC_ID", {allocation.id}},
      {"NOMAD_SHORT_ALLOC_ID", {allocation.id.substr(0, short_id_length)}},
      {"NOMAD_ALLOC_INDEX", {std::to_string(allocation.index)}},
      {"NOMAD_ALLOC_NAME", {fmt::format("{}.{}[{}]", job.id.value, group.name.value, allocation.index)}},
      {"NOMAD_JOB_ID", {job.id.value}},
      {"NOMAD_JOB_NAME", {job.name}},
      {"NOMAD_GROUP_NAME", {group.name.value}},
      {"NOMAD_NAMESPACE", {job.nomad_namespace}},
      {"NOMAD_DC", {node.facts.at("node.datacenter").value}},
      {"NOMAD_REGION", {node.facts.at("node.region").value}},
  };
}

void add_upstream_variables(const SidecarSpec& sidecar, Builtins& builtins) {
  for (const auto& [upstream, where] : sidecar.upstreams) {
    const auto& name = upstream.destination_name;
    const auto ip = upstream.local_bind_address.empty() ? loopback : upstream.local_bind_address;
    builtins[variable_name("NOMAD_UPSTREAM_IP_", name)] = {ip};
    builtins[variable_name("NOMAD_UPSTREAM_PORT_", name)] = {std::to_string(upstream.local_bind_port)};
    builtins[variable_name("NOMAD_UPSTREAM_ADDR_", name)] = {host_and_port(ip, upstream.local_bind_port)};
  }
}

/// Binds a group's ports, then renders its services.
class GroupPlacer {
 public:
  GroupPlacer(const JobSpec& job, const GroupSpec& group, const Allocation& allocation,
              const PortSource& ports, PlacementContext& context)
      : port_source_(ports),
        of_group_{.builtins = allocation_variables(job, group, allocation, context.node)},
        site_{job, group, allocation, of_group_, Runtime{context, of_group_.builtins, job, group}},
        placed_{.workload = {.id = workload_id(job, group, allocation), .canary = allocation.canary}} {
    bind_group();
    for (const auto& task : group.tasks) bind_task(task);
  }

  PlacedGroup render() && {
    std::size_t services = 0;
    for (const auto* unit : units_of(site_.group)) services += unit->services.size();
    placed_.workload.services.reserve(services);
    render_services(site_.group, site_);
    for (const auto& task : site_.group.tasks) render_task(task);
    fields::report_violations(placed_.workload, placed_.ranges, context().diagnostics);
    return std::move(placed_);
  }

  /// One process stands for the whole group. It gets the main task's variables, and the other tasks' ports.
  void export_to(std::map<std::string, std::string>& environment) const {
    const auto* task = main_task(site_.group);
    (task == nullptr ? site_ : task_sites_.at(task->name.value)).runtime.export_to(environment);
    for (const auto& bindings : of_tasks_) export_builtins(bindings.builtins, environment);
  }

 private:
  [[nodiscard]] PlacementContext& context() const { return site_.runtime.context(); }

  void bind(Bindings& bindings, const std::string& task, const PortSpec& port) {
    const auto& label = port.label.value;
    BoundPort bound{port.fixed > 0 ? port.fixed : port_source_(task, label), port.to,
                    site_.allocation.host_address};
    bound.is_for_sidecar = task.empty() && sidecar_ports_.contains(label);
    if (!context().on_any_node) move_to_host_network(bound, port.host_network);
    bindings.bind(label, bound, context().node);
    if (bound.host) placed_.ports.emplace_back(label, *bound.host);
  }

  void move_to_host_network(BoundPort& port, const Text& network) const {
    const auto name = site_.runtime.expand_quietly(network);
    if (name.empty()) return;
    const auto& known = context().node.host_networks;
    const auto found = known.find(name);
    if (found != known.end() && !found->second.empty()) {
      port.address = found->second;
    } else if (found != known.end()) {
      port.problem = hcl::error(
          network.range, fmt::format("this host has no address in the host network {}", in_quotes(name)),
          "check that network's cidr and interface in the node's configuration");
    } else if (name != "default") {
      port.problem =
          context().guess(network.range,
                          fmt::format("the node has no host network {}, so this port's address is not known",
                                      in_quotes(name)),
                          context().advice(Hint::describe_host_network, name));
    }
  }

  void find_sidecar_ports() {
    for (const auto& service : site_.group.services) {
      if (!service.sidecar) continue;
      sidecar_ports_.insert(site_.runtime.expand_quietly(service.port));
      for (auto& label : implied_ports(service, site_.runtime.expand_quietly(service.name)))
        sidecar_ports_.insert(std::move(label));
    }
  }

  void bind_group() {
    const auto& group = site_.group;
    if (!group.network) return;
    find_sidecar_ports();
    for (const auto& port : group.network->ports) bind(of_group_, "", port);
    for (const auto& service : group.services) {
      if (!service.sidecar && !service.gateway) continue;
      for (auto& label : implied_ports(service, site_.runtime.expand_quietly(service.name))) {
        if (!of_group_.ports.contains(label)) bind(of_group_, "", {{std::move(label)}});
      }
      if (service.sidecar) add_upstream_variables(*service.sidecar, of_group_.builtins);
    }
  }

  void bind_task(const TaskSpec& task) {
    auto& bindings = of_tasks_.emplace_back();
    bindings.builtins["NOMAD_TASK_NAME"] = {task.name.value};
    if (task.network) {
      for (auto port : task.network->ports) {
        if (const auto mapped = task.port_map.find(port.label.value); mapped != task.port_map.end())
          port.to = mapped->second;
        bind(bindings, task.name.value, port);
      }
    }
    task_sites_.emplace(task.name.value,
                        Site{site_.job, site_.group, site_.allocation, of_group_,
                             site_.runtime.for_task(bindings.builtins, task), &task, &bindings});
    if (context().node.has_turned_off(task.driver.value)) {
      context().warn(
          task.driver.range,
          fmt::format("the node's configuration leaves the driver {} off, so Nomad would not run this task",
                      in_quotes(task.driver.value)),
          "its services are declared all the same");
    }
  }

  void render_task(const TaskSpec& task) {
    if (context().runs_tasks) placed_.tasks.push_back(render_task_launch(task_sites_.at(task.name.value)));
    if (task.lifecycle != Lifecycle::short_lived)
      return render_services(task, task_sites_.at(task.name.value));
    if (task.services.empty()) return;
    context().warn(task.lifecycle_range,
                   fmt::format("the task {} does not keep running, so its services are not registered",
                               in_quotes(task.name.value)),
                   "a prestart or poststart task keeps running if it has sidecar = true");
  }

  void report_unsupported_keys(const UnitSpec& unit) const {
    for (const auto* warnings : {&site_.job.warnings, &site_.group.warnings, &unit.warnings}) {
      for (const auto& warning : *warnings) context().diagnostics.add(warning);
    }
    for (const auto* when : {&site_.job.runs_only, &unit.runs_only}) {
      if (when->empty() || context().runs_tasks) continue;
      context().diagnostics.add(context().guess(
          when->range,
          fmt::format("Nomad registers these services only {}, and nothing here tells when that is",
                      when->value),
          context().advice(Hint::run_the_task)));
    }
  }

  void report_container_address(const ServiceSpec& service, const TaskSpec& task) const {
    if (!task.advertises_container || service.address_mode != AddressMode::automatic ||
        !service.address.empty())
      return;
    context().diagnostics.add(
        context().guess(*task.advertises_container,
                        "with this setting Nomad advertises the container's address, and not the host's",
                        R"(set the service's address_mode to "host", or set it to "driver" and )" +
                            context().advice(Hint::give_alloc_address)));
  }

  /// A count that rises whenever a value cannot be rendered.
  [[nodiscard]] std::size_t failures() const {
    return context().diagnostics.errors_added() + context().skipped_values;
  }

  void render_services(const UnitSpec& unit, const Site& site) {
    const RuntimeOfTask runtime_of_task = [this](const std::string& name) -> const Runtime& {
      return task_sites_.at(name).runtime;
    };
    if (std::ranges::any_of(unit.services, &ServiceSpec::in_consul)) report_unsupported_keys(unit);
    for (const auto& service : unit.services) {
      for (const auto& warning : service.warnings) context().diagnostics.add(warning);
      if (!service.in_consul) continue;
      if (site.task != nullptr) report_container_address(service, *site.task);
      const auto failures_before = failures();
      placed_.workload.services.push_back(render_service(service, site, runtime_of_task));
      placed_.ranges.push_back(failures() == failures_before ? &service.ranges : nullptr);
    }
  }

  const PortSource& port_source_;
  std::set<std::string> sidecar_ports_;
  Bindings of_group_;
  Site site_;
  std::deque<Bindings> of_tasks_;
  std::map<std::string_view, Site> task_sites_;
  PlacedGroup placed_;
};

}  // namespace

PlacedGroup place(const JobSpec& job, const GroupSpec& group, const Allocation& allocation,
                  const PortSource& ports, PlacementContext& context,
                  std::map<std::string, std::string>* environment) {
  GroupPlacer placer{job, group, allocation, ports, context};
  if (environment != nullptr) placer.export_to(*environment);
  return std::move(placer).render();
}

WorkloadId workload_id(const JobSpec& job, const GroupSpec& group, const Allocation& allocation) {
  auto id = fmt::format("job:{}/{}/{}/{}", escaped_part(job.nomad_namespace), escaped_part(job.id.value),
                        escaped_part(group.name.value), escaped_part(allocation.id));
  if (allocation.id.empty() && allocation.index != 0) id += fmt::format(",index={}", allocation.index);
  return id;
}

std::string escaped_part(std::string_view part) {
  return percent_encoded(part, [](char c) { return c != '%' && c != '/' && c != ','; });
}

}  // namespace consul_sync::jobspec
