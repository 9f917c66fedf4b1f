#include <algorithm>
#include <set>
#include <utility>

#include "base/collections.h"
#include "base/free_ports.h"
#include "base/text.h"
#include "config/fields/file.h"
#include "config/jobspec/job_file.h"
#include "config/jobspec/messages.h"
#include "config/jobspec/place.h"
#include "config/jobspec/render.h"
#include "consul_sync/jobspec.h"

namespace consul_sync::jobspec {

struct Job::Parsed {
  JobSpec spec;
  std::vector<std::string> warnings;

  static Result<Job> from(const hcl::SourcePtr& source, const std::filesystem::path& folder,
                          const Variables& variables);
};

namespace {

hcl::Outcome<std::optional<JobFile>> parse_job_file(const hcl::SourcePtr& source) {
  if (hcl::looks_like_json(*source)) {
    return hcl::parse_json_data(source).and_then(
        [&](hcl::DataDocument json) { return JobFile::from_json(source, std::move(json)); });
  }
  return hcl::parse_native(source).map(
      [&](hcl::Document document) { return JobFile::from_native(source, std::move(document)); });
}

GroupOutline outline_of(const GroupSpec& group) {
  GroupOutline outline{group.name.value, group.count};
  std::set<std::string> labels;
  const auto add_port = [&](const std::string& label, bool is_dynamic) {
    if (labels.insert(label).second && is_dynamic) outline.dynamic_ports.push_back(label);
  };
  const auto add_unit = [&](const UnitSpec* unit, bool keeps_running) {
    for (const auto& port : unit->network.value_or(NetworkSpec{}).ports)
      add_port(port.label.value, port.fixed == 0);
    for (const auto& service : unit->services) {
      if (service.in_consul && keeps_running) outline.services.push_back(service.name.value);
      for (const auto& label : implied_ports(service, service.name.value)) add_port(label, true);
    }
  };
  add_unit(&group, true);
  for (const auto& task : group.tasks) add_unit(&task, task.lifecycle != Lifecycle::short_lived);
  return outline;
}

}  // namespace

Result<Job> Job::Parsed::from(const hcl::SourcePtr& source, const std::filesystem::path& folder,
                              const Variables& variables) {
  const auto file = parse_job_file(source);
  if (!file) return refuse(file.error());
  if (!*file) return refuse(hcl::error(fields::start_of(*source), "this file has no job"));
  hcl::Diagnostics diagnostics;
  auto job = (*file)->read(
      {.files = read_variable_files(variables.files, fields::Streams::allowed), .values = variables.values},
      folder, {}, diagnostics);
  if (diagnostics.has_errors()) return refuse(diagnostics);
  return Job{std::make_shared<Parsed>(Parsed{std::move(job), rendered_warnings(diagnostics)})};
}

Job::Job(std::shared_ptr<const Parsed> parsed) : parsed_(std::move(parsed)) {}

Result<Job> Job::load(const std::filesystem::path& file, const Variables& variables) {
  const auto source = fields::read_source(file);
  if (!source) return refuse(source.error());
  return Parsed::from(*source, file.parent_path(), variables);
}

Result<Job> Job::parse(std::string text, const std::filesystem::path& name, const Variables& variables) {
  return Parsed::from(fields::make_source(name, std::move(text)), name.parent_path(), variables);
}

const std::string& Job::id() const { return parsed_->spec.id.value; }

const std::vector<std::string>& Job::warnings() const { return parsed_->warnings; }

std::vector<GroupOutline> Job::groups() const { return transformed(parsed_->spec.groups, outline_of); }

Result<Placement> Job::place(const std::string& group, const Allocation& allocation) const {
  const auto& job = parsed_->spec;
  const auto spec =
      std::ranges::find(job.groups, group, [](const GroupSpec& each) { return each.name.value; });
  if (spec == job.groups.end())
    return refuse(hcl::error(job.id.range, "this job has no group " + in_quotes(group)));

  auto node = Node::with_defaults();
  for (const auto& [name, value] : allocation.node) node.facts[name] = {value, Fact::From::flag};
  node.host_networks = {allocation.host_networks.begin(), allocation.host_networks.end()};
  node.has_all_facts = true;
  hcl::Diagnostics diagnostics;
  PlacementContext context{
      .node = node, .diagnostics = diagnostics, .guesses = fields::Guesses::refuse, .runs_tasks = true};
  if (const auto mismatch = first_mismatch(job, *spec, node)) {
    return Placement{{workload_id(job, *spec, allocation)}, hcl::render(explain(*mismatch, *spec, context))};
  }
  Placement placement;
  FreePorts free_ports;
  const auto port_for = [&](const std::string& task, const std::string& label) -> std::optional<int> {
    const auto key = task.empty() ? label : task + "/" + label;
    for (const auto& name : {key, label}) {
      if (const auto given = allocation.ports.find(name); given != allocation.ports.end())
        return placement.ports[key] = given->second;
    }
    if (!allocation.pick_free_ports) return {};
    const auto picked = free_ports.pick(group, key);
    if (picked) return placement.ports[key] = *picked;
    context.error({}, picked.error().message);
    return {};
  };
  auto placed = jobspec::place(job, *spec, allocation, port_for, context, &placement.script_environment);
  if (diagnostics.has_errors()) return refuse(diagnostics);
  placement.workload = std::move(placed.workload);
  placement.warnings = rendered_warnings(diagnostics);
  placement.tasks = std::move(placed.tasks);
  return placement;
}

}  // namespace consul_sync::jobspec
