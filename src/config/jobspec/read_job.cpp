#include <algorithm>
#include <cctype>
#include <utility>

#include <fmt/format.h>

#include "config/jobspec/read.h"
#include "config/jobspec/scanning.h"

namespace consul_sync::jobspec {
namespace {

using fields::Fields;
using fields::Layout;

// A job, group or task holds much that is no concern of ours, and more with each release of Nomad.

const Layout group_layout{
    .values = {"count", "shutdown_delay"},
    .maps = {"meta"},
    .blocks = {"constraint", "network", "service", "consul"},
    .labelled_blocks = {"task"},
    .others = Layout::Others::refuse_typos,
    .misplaced = {"group", "port", "check", "connect", "tags"},
    .spellings = {{"constraint", "Constraints"},
                  {"network", "Networks"},
                  {"service", "Services"},
                  {"task", "Tasks"}},
};
const Layout task_layout{
    .values = {"driver", "shutdown_delay"},
    .maps = {"meta", "env"},
    .blocks = {"constraint", "service", "resources", "config", "consul"},
    .others = Layout::Others::refuse_typos,
    .misplaced = {"group", "task", "network", "port", "check", "connect", "tags"},
    .spellings = {{"constraint", "Constraints"}, {"service", "Services"}},
};
const Layout resources_layout{
    .values = {"cpu", "memory"},
    .blocks = {"network"},
    .others = Layout::Others::refuse_typos,
    .misplaced = {"service", "port"},
    .spellings = {{"memory", "MemoryMB"}, {"network", "Networks"}},
};
const Layout network_layout{
    .values = {"mode"},
    .labelled_blocks = {"port"},
    .others = Layout::Others::refuse_typos,
    .misplaced = {"service", "task"},
    .spellings = {{"port", "ReservedPorts"}, {"port", "DynamicPorts"}},
};
const Layout port_layout{
    .values = {"static", "to"},
    .ignored = {"host_network", "ignore_collision"},
    .spellings = {{"static", "Value"}},
    .label_key = "Label",
};
const Layout consul_layout{.values = {"namespace"}, .others = Layout::Others::refuse_typos};
const Layout driver_config_layout{.maps = {"port_map"}, .others = Layout::Others::skip};

/// Sets the variable that each entry of a map stands for.
void add_settings(Settings& settings, const Fields& block, std::string_view map, std::string_view prefix) {
  const auto tree = block.map_tree(map);
  if (tree.fault) settings.fault = *tree.fault;
  for (const auto& entry : tree.children) {
    auto name = variable_name(prefix, entry.key.value);
    const auto value = block.reading().to_text(entry);
    settings.values.insert_or_assign(name, value);
    if (prefix.empty()) continue;
    std::ranges::transform(name, name.begin(),
                           [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
    settings.values.emplace(name, value);
  }
}

Settings read_meta(const Fields& block) {
  Settings meta;
  add_settings(meta, block, "meta", "NOMAD_META_");
  return meta;
}

int read_port_number(const Fields& port, std::string_view key, int lowest) {
  const auto number = port.integer(key).value_or(0);
  if (number < lowest || number > highest_port) {
    port.error(port.range_of(key), fmt::format("port {} is outside 0 to {}", number, highest_port));
  }
  return std::max(number, 0);
}

std::optional<NetworkSpec> read_network(const Fields& parent) {
  const auto block = parent.block("network", network_layout);
  if (!block) return {};
  NetworkSpec network{block->text("mode").value};
  for (const auto& port : block->blocks("port", port_layout)) {
    // `to = -1` is Nomad's way to say "the same as on the host".
    network.ports.push_back(
        {port.label(), read_port_number(port, "static", 0), read_port_number(port, "to", -1)});
  }
  return network;
}

void read_unit(const Fields& block, const NameParts& parts, UnitSpec& unit) {
  unit.name = block.label();
  unit.constraints = read_constraints(block);
  unit.meta = read_meta(block);
  unit.services = read_services(block, parts);
  unit.shutdown_delay = block.duration("shutdown_delay");
  if (const auto consul = block.block("consul", consul_layout))
    unit.consul_namespace = consul->text("namespace").value;
}

void read_resources(const Fields& block, TaskSpec& task) {
  const auto resources = block.block("resources", resources_layout);
  const auto add_limit = [&](const char* variable, std::string_view key, const char* by_default) {
    auto limit = resources ? resources->value_tree(key) : fields::Tree{};
    if (limit.kind == fields::Tree::Kind::null && !limit.fault) limit.text = by_default;
    task.env.values.emplace(variable, limit.fault ? hcl::Outcome<Text>{tl::unexpect, *limit.fault}
                                                  : hcl::Outcome<Text>{Text{limit.text, limit.range}});
  };
  add_limit("NOMAD_CPU_LIMIT", "cpu", "100");
  add_limit("NOMAD_MEMORY_LIMIT", "memory", "300");
  if (resources) task.network = read_network(*resources);
}

std::map<std::string, int> read_port_map(const Fields& task) {
  std::map<std::string, int> ports;
  for (const auto& config : task.blocks("config", driver_config_layout)) {
    for (const auto& entry : config.map_tree("port_map").children) {
      if (const auto number = parse_number<int>(entry.text)) {
        ports[entry.key.value] = *number;
      } else {
        task.warn(entry.range, "this entry of port_map is not a port number, and is left out");
      }
    }
  }
  return ports;
}

TaskSpec read_task(const Fields& block, NameParts parts) {
  TaskSpec task;
  parts.task = block.label().value;
  read_unit(block, parts, task);
  // The API writes 0 for a task that declares no delay.
  if (block.reading().dialect() == fields::Dialect::nomad_api && task.shutdown_delay == Duration::zero()) {
    task.shutdown_delay.reset();
  }
  const auto driver = block.value_tree("driver");
  task.driver = {driver.text, driver.range};
  add_settings(task.env, block, "env", "");
  read_resources(block, task);
  if (task.driver.value == "docker" || task.driver.value == "podman") task.port_map = read_port_map(block);
  return task;
}

GroupSpec read_group(const Fields& block, const std::string& job_name) {
  const NameParts parts{job_name, block.label().value, {}};
  GroupSpec group;
  read_unit(block, parts, group);
  group.network = read_network(block);
  group.count = block.integer("count").value_or(1);
  if (group.count < 0) block.error(block.range_of("count"), "count cannot be negative");
  for (const auto& task : block.blocks("task", task_layout)) group.tasks.push_back(read_task(task, parts));
  return group;
}

}  // namespace

const Layout& job_layout() {
  static const Layout layout{
      .values = {"id", "name", "namespace", "datacenters", "node_pool", "consul_namespace", "stop"},
      .maps = {"meta"},
      .blocks = {"constraint"},
      .labelled_blocks = {"group", "task"},
      .others = Layout::Others::refuse_typos,
      .misplaced = {"network", "service", "check"},
      .spellings = {{"constraint", "Constraints"}, {"group", "TaskGroups"}},
  };
  return layout;
}

JobSpec read_job(const Fields& block) {
  JobSpec job{.id = block.text("id"),
              .name = block.text("name").value,
              .nomad_namespace = block.text("namespace").value,
              .consul_namespace = block.text("consul_namespace").value,
              .datacenters = block.texts("datacenters"),
              .node_pool = block.text("node_pool"),
              .constraints = read_constraints(block),
              .meta = read_meta(block)};
  if (job.id.empty()) job.id = block.label();
  if (job.name.empty()) job.name = job.id.value;
  if (job.nomad_namespace.empty()) job.nomad_namespace = "default";

  for (const auto& group : block.blocks("group", group_layout))
    job.groups.push_back(read_group(group, job.name));
  for (const auto& task : block.blocks("task", task_layout)) {
    auto& group = job.groups.emplace_back();
    group.name = task.label();
    group.tasks.push_back(read_task(task, {job.name, group.name.value, {}}));
  }
  if (block.flag("stop").value_or(false)) {
    for (auto& group : job.groups) group.count = 0;
  }
  return job;
}

}  // namespace consul_sync::jobspec
