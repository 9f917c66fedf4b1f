#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "base/host_port.h"
#include "config/jobspec/read.h"
#include "config/jobspec/scanning.h"
#include "config/jobspec/stop.h"

namespace consul_sync::jobspec {
namespace {

using fields::Fields;
using fields::Layout;

// The `ignored` lists hold the keys of Nomad 1.11 that change neither what an allocation registers nor how
// its tasks stop. A key that is in no list is skipped too, so that a job for a later release can be read.

const Layout group_layout{
    .values = {"count", "shutdown_delay"},
    .maps = {"meta"},
    .blocks = {"constraint", "network", "service", "consul", "scaling"},
    .labelled_blocks = {"task"},
    .ignored = {"affinity", "disconnect", "ephemeral_disk", "max_client_disconnect", "migrate",
                "prevent_reschedule_on_lost", "reschedule", "restart", "secret", "spread",
                "stop_after_client_disconnect", "update", "vault", "volume"},
    .others = Layout::Others::refuse_typos,
    .misplaced = {"group", "port", "check", "connect", "tags"},
    .spellings = {{"constraint", "Constraints"},
                  {"network", "Networks"},
                  {"service", "Services"},
                  {"task", "Tasks"}},
};
const Layout task_layout{
    .values = {"driver", "shutdown_delay", "kill_signal", "kill_timeout", "leader"},
    .maps = {"meta", "env"},
    .blocks = {"constraint", "service", "resources", "config", "consul", "lifecycle", "schedule"},
    .ignored = {"action", "affinity", "artifact", "csi_plugin", "dispatch_payload", "identity", "kind",
                "logs", "restart", "scaling", "secret", "template", "user", "vault", "volume_mount"},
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
    .values = {"static", "to", "host_network"},
    .ignored = {"ignore_collision"},
    .spellings = {{"static", "Value"}},
    .label_key = "Label",
};
const Layout consul_layout{.values = {"namespace", "cluster", "partition"},
                           .others = Layout::Others::refuse_typos};
const Layout scaling_layout{.values = {"min"}, .others = Layout::Others::skip};
const Layout lifecycle_layout{.values = {"hook", "sidecar"}, .others = Layout::Others::refuse_typos};
const Layout driver_config_layout{
    .values = {"network_mode", "advertise_ipv6_address"},
    .maps = {"port_map"},
    .others = Layout::Others::skip,
    // Nomad's API passes a driver's keys on as they are written in HCL.
    .spellings = {{"network_mode", "network_mode"},
                  {"advertise_ipv6_address", "advertise_ipv6_address"},
                  {"port_map", "port_map"}},
};

/// Adds the environment variable that each entry of a map sets. With a prefix, each is also set in upper
/// case.
void add_variables(VariableMap& variables, const Fields& block, std::string_view map,
                   std::string_view prefix) {
  const auto tree = block.map_tree(map);
  if (tree.fault) variables.fault = *tree.fault;
  for (const auto& entry : tree.children) {
    auto name = variable_name(prefix, entry.key.value);
    const auto value = block.reader().to_text(entry);
    variables.values.insert_or_assign(name, value);
    if (prefix.empty()) continue;
    std::ranges::transform(name, name.begin(),
                           [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
    variables.values.emplace(name, value);
  }
}

VariableMap read_meta(const Fields& block) {
  VariableMap meta;
  add_variables(meta, block, "meta", "NOMAD_META_");
  return meta;
}

int read_port_number(const Fields& port, std::string_view key, int lowest) {
  const auto number = port.integer(key).value_or(0);
  if (number < lowest || number > highest_port) {
    port.error(port.range_of(key), fmt::format("port {} is outside 0 to {}", number, highest_port));
  }
  return std::max(number, 0);
}

std::optional<Duration> read_wait(const Fields& block, std::string_view key) {
  const auto wait = block.duration(key);
  if (!wait || *wait >= Duration::zero()) return wait;
  block.error(block.range_of(key), fmt::format("{} cannot be negative", key));
  return {};
}

void read_network(const Fields& parent, UnitSpec& unit) {
  const auto block = parent.block("network", network_layout);
  if (!block) return;
  unit.network = NetworkSpec{block->keyword("mode").value_or(Text{}).value};
  if (block->error_count() > 0) unit.is_complete = false;
  for (const auto& port : block->blocks("port", port_layout)) {
    // `to = -1` is Nomad's way to say "the same as on the host".
    unit.network->ports.push_back({port.label(), read_port_number(port, "static", 0),
                                   read_port_number(port, "to", -1), port.text("host_network")});
  }
}

void read_unit(const Fields& block, const NameParts& parts, UnitSpec& unit) {
  unit.is_complete = block.error_count() == 0;
  unit.name = block.label();
  unit.constraints = read_constraints(block);
  unit.meta = read_meta(block);
  unit.services = read_services(block, parts);
  unit.shutdown_delay = read_wait(block, "shutdown_delay");
  if (const auto consul = block.block("consul", consul_layout)) {
    unit.consul_namespace = consul->text("namespace").value;
    unit.warnings = unsupported_choice_of_consul(*consul);
  }
}

void read_resources(const Fields& block, TaskSpec& task) {
  const auto resources = block.block("resources", resources_layout);
  if (resources && resources->error_count() > 0) task.is_complete = false;
  const auto add_limit = [&](const char* variable, std::string_view key, const char* by_default) {
    auto limit = resources ? resources->value_tree(key) : fields::Tree{};
    if (limit.kind == fields::Tree::Kind::null && !limit.fault) limit.text = by_default;
    task.env.values.emplace(variable, limit.fault ? hcl::Outcome<Text>{tl::unexpect, *limit.fault}
                                                  : hcl::Outcome<Text>{Text{limit.text, limit.range}});
  };
  add_limit("NOMAD_CPU_LIMIT", "cpu", "100");
  add_limit("NOMAD_MEMORY_LIMIT", "memory", "300");
  if (resources) read_network(*resources, task);
}

/// Docker advertises a container's own address on a network that the user created, and when asked for IPv6.
std::optional<hcl::Range> key_that_advertises_container(const Fields& config) {
  if (config.value_tree("advertise_ipv6_address").text == "true")
    return config.range_of("advertise_ipv6_address");
  const auto mode = config.value_tree("network_mode").text;
  for (const auto* built_in : {"", "default", "bridge", "nat", "host", "none"}) {
    if (mode == built_in) return {};
  }
  if (mode.starts_with("container:")) return {};
  return config.range_of("network_mode");
}

void read_container_config(const Fields& block, TaskSpec& task) {
  for (const auto& config : block.blocks("config", driver_config_layout)) {
    if (task.driver.value == "docker") task.advertises_container = key_that_advertises_container(config);
    for (const auto& entry : config.map_tree("port_map").children) {
      if (const auto number = parse_number<int>(entry.text)) {
        task.port_map[entry.key.value] = *number;
      } else if (!block.reader().is_unset(entry)) {
        task.port_map[entry.key.value] = 0;
        block.warn(entry.range, "this entry of port_map is not a port number, and is left out");
      }
    }
  }
}

/// No service depends on the command, so a fault in it is not an error of the job.
std::vector<Text> read_command(const Fields& task) {
  const auto config = task.map_tree("config");
  const auto find = [&](std::string_view key) {
    return std::ranges::find_if(config.children, [&](const auto& entry) { return entry.key.value == key; });
  };
  const auto program = find("command");
  if (program == config.children.end()) return {};
  std::vector words{task.reader().to_text(*program)};
  if (const auto args = find("args"); args != config.children.end()) {
    if (args->fault) return {};
    for (const auto& arg : args->children) words.push_back(task.reader().to_text(arg));
  }
  std::vector<Text> command;
  for (const auto& word : words) {
    if (!word) return {};
    command.push_back(*word);
  }
  return command;
}

Lifecycle read_lifecycle(const Fields& task) {
  const auto block = task.block("lifecycle", lifecycle_layout);
  if (!block) return Lifecycle::main;
  const auto may_be_sidecar =
      block->one_of<bool>("hook", {{"prestart", true}, {"poststart", true}, {"poststop", false}});
  const bool is_sidecar = block->flag("sidecar").value_or(false);
  if (!may_be_sidecar || block->error_count() > 0) return Lifecycle::main;
  return *may_be_sidecar && is_sidecar ? Lifecycle::sidecar : Lifecycle::short_lived;
}

void read_start_and_stop(const Fields& block, TaskSpec& task) {
  task.lifecycle = read_lifecycle(block);
  task.lifecycle_range = block.range_of("lifecycle");
  task.is_leader = block.flag("leader").value_or(false);
  task.kill_signal = read_kill_signal(block);
  task.kill_signal_range = block.range_of("kill_signal");
  task.kill_timeout = read_wait(block, "kill_timeout");
  task.kill_timeout_range = block.range_of("kill_timeout");
}

TaskSpec read_task(const Fields& block, NameParts parts) {
  TaskSpec task;
  parts.task = block.label().value;
  read_unit(block, parts, task);
  read_start_and_stop(block, task);
  task.runs_only = when_task_runs(block);
  // The API writes 0 for a task that declares no delay.
  if (block.reader().dialect() == fields::Dialect::nomad_api && task.shutdown_delay == Duration::zero()) {
    task.shutdown_delay.reset();
  }
  const auto driver = block.value_tree("driver");
  task.driver = {driver.text, driver.range};
  add_variables(task.env, block, "env", "");
  read_resources(block, task);
  if (task.driver.value == "docker" || task.driver.value == "podman") read_container_config(block, task);
  if (task.driver.value == "exec" || task.driver.value == "raw_exec") task.command = read_command(block);
  return task;
}

/// A group without a count starts with the minimum of its scaling policy, or else with 1.
int read_count(const Fields& group) {
  auto count = group.integer("count");
  if (!group.has("count")) {
    for (const auto& scaling : group.blocks("scaling", scaling_layout)) count = scaling.integer("min");
  }
  if (count.value_or(1) < 0) group.error(group.range_of("count"), "count cannot be negative");
  return count.value_or(1);
}

GroupSpec read_group(const Fields& block, const std::string& job_name) {
  const NameParts parts{job_name, block.label().value, {}};
  GroupSpec group;
  read_unit(block, parts, group);
  read_network(block, group);
  group.count = read_count(block);
  block.for_each_block("task", task_layout,
                       [&](const Fields& task) { group.tasks.push_back(read_task(task, parts)); });
  return group;
}

}  // namespace

const Layout& job_layout() {
  static const Layout layout{
      .values = {"id", "name", "namespace", "datacenters", "node_pool", "consul_namespace", "stop", "region",
                 "type"},
      .maps = {"meta"},
      .blocks = {"constraint", "periodic", "parameterized", "multiregion"},
      .labelled_blocks = {"group", "task"},
      .ignored = {"affinity", "all_at_once", "consul_token", "migrate", "priority", "reschedule", "secret",
                  "spread", "ui", "update", "vault", "vault_namespace", "vault_token", "version"},
      .others = Layout::Others::refuse_typos,
      .misplaced = {"network", "service", "check"},
      .spellings = {{"constraint", "Constraints"},
                    {"group", "TaskGroups"},
                    {"parameterized", "ParameterizedJob"}},
  };
  return layout;
}

JobSpec read_job(const Fields& block) {
  const bool is_complete = block.error_count() == 0;
  JobSpec job{.id = block.text("id"),
              .name = block.text("name").value,
              .nomad_namespace = block.text("namespace").value,
              .consul_namespace = block.text("consul_namespace").value,
              .datacenters = block.texts("datacenters"),
              .node_pool = block.text("node_pool"),
              .region = block.text("region"),
              .constraints = read_constraints(block),
              .meta = read_meta(block),
              .warnings = unsupported_in_job(block),
              .runs_only = when_job_runs(block),
              .is_complete = is_complete};
  if (job.id.empty()) job.id = block.label();
  if (job.name.empty()) job.name = job.id.value;
  if (job.nomad_namespace.empty()) job.nomad_namespace = "default";

  block.for_each_block("group", group_layout,
                       [&](const Fields& group) { job.groups.push_back(read_group(group, job.name)); });
  // A task outside any group gets a group of the same name.
  block.for_each_block("task", task_layout, [&](const Fields& task) {
    auto& group = job.groups.emplace_back();
    group.name = task.label();
    group.tasks.push_back(read_task(task, {job.name, group.name.value, {}}));
  });
  // In a multiregion job, a count of 0 means the count of the region.
  if (block.has("multiregion")) {
    for (auto& group : job.groups) group.count = std::max(group.count, 1);
  }
  if (block.flag("stop").value_or(false)) {
    for (auto& group : job.groups) group.count = 0;
  }
  return job;
}

}  // namespace consul_sync::jobspec
