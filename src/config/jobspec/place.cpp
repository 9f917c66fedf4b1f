#include "config/jobspec/place.h"

#include <deque>

#include <fmt/format.h>

#include "base/host_port.h"
#include "base/text.h"
#include "config/jobspec/render.h"
#include "config/jobspec/scanning.h"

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
              const PortSource& ports, Placing& placing)
      : port_source_(ports),
        of_group_{.builtins = allocation_variables(job, group, allocation, placing.node)},
        site_{job, group, allocation, of_group_, Runtime{placing, of_group_.builtins, job, group}},
        placed_{.workload = {.id = workload_id(job, group, allocation), .canary = allocation.canary}} {
    bind_group();
    for (const auto& task : group.tasks) bind_task(task);
  }

  PlacedGroup render() && {
    std::size_t services = 0;
    for (const auto* unit : units_of(site_.group)) services += unit->services.size();
    placed_.workload.services.reserve(services);
    render_services(site_.group, site_);
    for (const auto& task : site_.group.tasks) render_services(task, task_sites_.at(task.name.value));
    auto& diagnostics = site_.runtime.placing().diagnostics;
    if (!diagnostics.has_errors()) fields::report_violations(placed_.workload, places_, diagnostics);
    return std::move(placed_);
  }

  /// One process stands for the whole group, so it gets what the first task would, and the others' ports.
  void export_to(std::map<std::string, std::string>& environment) const {
    const auto& tasks = site_.group.tasks;
    (tasks.empty() ? site_ : task_sites_.at(tasks.front().name.value)).runtime.export_to(environment);
    for (const auto& bindings : of_tasks_) export_builtins(bindings.builtins, environment);
  }

 private:
  void bind(Bindings& bindings, const std::string& task, const PortSpec& port) {
    const auto& label = port.label.value;
    const auto host = port.fixed > 0 ? port.fixed : port_source_(task, label);
    bindings.bind(label, {host, port.to}, site_.allocation.host_address);
    if (host) placed_.ports.emplace_back(label, *host);
  }

  void bind_group() {
    const auto& group = site_.group;
    if (!group.network) return;
    for (const auto& port : group.network->ports) bind(of_group_, "", port);
    for (const auto& service : group.services) {
      if (!service.sidecar && !service.gateway) continue;
      for (auto& label : implied_ports(service, site_.runtime.expand(service.name))) {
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
    if (const auto& placing = site_.runtime.placing(); placing.node.has_turned_off(task.driver.value)) {
      placing.warn(
          task.driver.range,
          fmt::format("the node's configuration leaves the driver {} off, so Nomad would not run this task",
                      in_quotes(task.driver.value)),
          "its services are declared all the same");
    }
  }

  void render_services(const UnitSpec& unit, const Site& site) {
    const RuntimeOfTask runtime_of_task = [this](const std::string& name) -> const Runtime& {
      return task_sites_.at(name).runtime;
    };
    for (const auto& service : unit.services) {
      if (!service.in_consul) continue;
      placed_.workload.services.push_back(render_service(service, site, runtime_of_task));
      places_.push_back(&service.places);
    }
  }

  const PortSource& port_source_;
  Bindings of_group_;
  Site site_;
  std::deque<Bindings> of_tasks_;
  std::map<std::string_view, Site> task_sites_;
  PlacedGroup placed_;
  std::vector<const fields::Places*> places_;
};

}  // namespace

PlacedGroup place(const JobSpec& job, const GroupSpec& group, const Allocation& allocation,
                  const PortSource& ports, Placing& placing,
                  std::map<std::string, std::string>* environment) {
  GroupPlacer placer{job, group, allocation, ports, placing};
  if (environment != nullptr) placer.export_to(*environment);
  return std::move(placer).render();
}

WorkloadId workload_id(const JobSpec& job, const GroupSpec& group, const Allocation& allocation) {
  return fmt::format("job:{}/{}/{}/{}", escaped_part(job.nomad_namespace), escaped_part(job.id.value),
                     escaped_part(group.name.value), escaped_part(allocation.id));
}

std::string escaped_part(std::string_view part) {
  std::string text;
  for (const char c : part)
    text += c == '%' || c == '/' || c == ',' ? fmt::format("%{:02X}", int{c}) : std::string{c};
  return text;
}

}  // namespace consul_sync::jobspec
