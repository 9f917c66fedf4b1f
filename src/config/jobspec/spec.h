#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "config/fields/ranges.h"
#include "config/jobspec/constraint.h"
#include "config/jobspec/unsupported.h"
#include "consul_sync/workload.h"

// The parts of a job that affect its services or how its tasks stop. HCL's expressions have been evaluated,
// but the `${...}` references that only a node can resolve are still as written.

namespace consul_sync::jobspec {

using fields::Text;

/// A `meta` or `env` block, by the name of the environment variable that each entry sets.
/// An entry that could not be evaluated is an error only if a service refers to it.
struct VariableMap {
  std::map<std::string, hcl::Outcome<Text>, std::less<>> values{};
  std::optional<hcl::Diagnostic> fault{};  ///< Set if the whole map could not be evaluated.
};

struct PortSpec {
  Text label{};
  int fixed{};  ///< 0 for a dynamic port.
  int to{};     ///< The port inside the allocation, or 0 if it is the same as on the host.
  Text host_network{};
};

struct NetworkSpec {
  std::string mode{};
  std::vector<PortSpec> ports{};

  [[nodiscard]] bool is_isolated() const { return mode == "bridge" || mode.starts_with("cni/"); }
};

enum class AddressMode { automatic, host, driver, alloc };

struct CheckSpec {
  enum class Type { http, tcp, grpc, script };

  Type type{};
  /// The fields that are the same on every node. Rendering starts from a copy of this.
  std::shared_ptr<Check> fixed{};
  Text name{};
  Text initial_status{};
  Text port{};
  std::optional<AddressMode> address_mode{};
  bool expose{};

  Text protocol{};
  Text path{};
  Text method{};
  std::vector<fields::ListEntry> headers{};
  std::string body{};
  Text grpc_service{};
  bool grpc_use_tls{};
  ProbeTls tls{};
  Text command{};
  std::vector<Text> args{};
  Text task{};

  hcl::Range range{};
};

struct ExposedPathSpec {
  ExposedPath path{};
  Text listener_port{};
};

struct SidecarSpec {
  Text port{};
  std::vector<Text> tags{};
  std::vector<fields::Pair> meta{};
  bool tcp_check{true};
  Text local_service_address{};
  int local_service_port{};
  std::vector<std::pair<Upstream, hcl::Range>> upstreams{};
  std::vector<ExposedPathSpec> exposed_paths{};
  bool transparent{};
  hcl::Value config{hcl::Value::object({})};
  hcl::Range range{};
};

struct GatewaySpec {
  Duration connect_timeout{std::chrono::seconds{5}};
  bool no_default_bind{};
  bool bind_tagged_addresses{};
  std::map<std::string, TaggedAddress> bind_addresses{};
  std::string dns_discovery_type{};
  hcl::Value config{hcl::Value::object({})};
  std::map<std::string, int> listeners{};  ///< An ingress gateway's port for each service.
  hcl::Range range{};
};

struct ServiceSpec {
  /// The fields that are the same on every node. Rendering starts from a copy of this.
  std::shared_ptr<Service> fixed{};
  Text name{};
  Text port{};
  Text address{};
  AddressMode address_mode{};
  std::vector<Text> tags{};
  std::vector<Text> canary_tags{};
  std::vector<fields::Pair> meta{};
  std::vector<fields::Pair> canary_meta{};
  std::vector<fields::Pair> tagged_addresses{};
  std::vector<CheckSpec> checks{};
  bool in_consul{true};  ///< False for `provider = "nomad"`.
  Text task{};

  Boxed<SidecarSpec> sidecar{};
  Boxed<GatewaySpec> gateway{};

  fields::ServiceRanges ranges{};
  Warnings warnings{};
};

/// What groups and tasks both have.
struct UnitSpec {
  Text name{};
  std::vector<Constraint> constraints{};
  VariableMap meta{};
  std::optional<NetworkSpec> network{};
  std::vector<ServiceSpec> services{};
  std::optional<Duration> shutdown_delay{};
  std::string consul_namespace{};
  Warnings warnings{};
  Text runs_only{};  ///< When it runs, in words, if that is not always.
  /// False if one of its blocks could not be read, so that it may lack a port or a task that it declares.
  bool is_complete{true};
};

enum class Lifecycle {
  main,         ///< The task has no `lifecycle` block.
  sidecar,      ///< The task runs for as long as the main tasks do.
  short_lived,  ///< The task runs to its end before the main tasks, once they have started, or after them.
};

struct TaskSpec : UnitSpec {
  Text driver{};
  std::vector<Text> command{};  ///< See `Task::command`.
  VariableMap env{};
  /// The Docker driver's older way to give a port's `to`. An entry that is not a number is 0.
  std::map<std::string, int> port_map{};
  /// The key, if there is one, that makes Docker advertise the container's address in place of the host's.
  std::optional<hcl::Range> advertises_container{};

  Lifecycle lifecycle{};
  hcl::Range lifecycle_range{};
  bool is_leader{};
  std::optional<int> kill_signal{};
  hcl::Range kill_signal_range{};
  std::optional<Duration> kill_timeout{};
  hcl::Range kill_timeout_range{};
};

struct GroupSpec : UnitSpec {
  int count{1};
  std::vector<TaskSpec> tasks{};
};

struct JobSpec {
  hcl::SourcePtr source{};  ///< Every range here points into it.
  Text id{};
  std::string name{};
  std::string nomad_namespace{};
  std::string consul_namespace{};
  std::vector<Text> datacenters{};
  Text node_pool{};
  Text region{};
  std::vector<Constraint> constraints{};
  VariableMap meta{};
  std::vector<GroupSpec> groups{};
  Warnings warnings{};
  Text runs_only{};        ///< When it runs, in words, if that is not always.
  bool is_complete{true};  ///< False if one of its blocks could not be read, so that it may lack a group.
};

/// Returns the group, and then each of its tasks.
inline std::vector<const UnitSpec*> units_of(const GroupSpec& group) {
  std::vector<const UnitSpec*> units{&group};
  for (const auto& task : group.tasks) units.push_back(&task);
  return units;
}

/// Returns the task that a single process stands for: the leader, or else the first main task, or else the
/// first task. Returns null if the group has no task.
inline const TaskSpec* main_task(const GroupSpec& group) {
  const auto best = std::ranges::min_element(
      group.tasks, {}, [](const TaskSpec& task) { return std::pair{!task.is_leader, task.lifecycle}; });
  return best == group.tasks.end() ? nullptr : &*best;
}

}  // namespace consul_sync::jobspec
